"""Faster ways to the same predictions.

Each has a precondition, and a test holds it equal to the plain path: a fit of the whole estimator.
"""
