"""The worker: evaluates the units of queued jobs."""
