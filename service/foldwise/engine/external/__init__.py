"""Estimators that the caller brings: what they are, and what they do on their own."""
