"""The outcomes of a job's pieces, put together as its result."""
