"""All state: records, the queue and signals in Redis, and blobs in a folder or on S3.

Each change to Redis is one Lua command (see `lua/`), so a process may die between any two.
"""
