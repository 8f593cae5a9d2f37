"""Checking a request against its dataset and plan, and settling its defaults."""
