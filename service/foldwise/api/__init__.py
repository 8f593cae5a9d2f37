"""The HTTP API. A route decodes its request, calls the pure packages or the store, and encodes."""
