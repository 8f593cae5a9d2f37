"""Bytes to a typed Arrow table. Pure: no HTTP, no Redis, no files."""
