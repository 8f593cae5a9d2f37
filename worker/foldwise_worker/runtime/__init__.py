"""The worker: it leases units, runs each in a child that it can kill, and sends webhooks."""
