"""Metrics, their aggregation over folds, comparisons and the gate. Pure."""

from foldwise.scoring.comparison import compare

__all__ = ["compare"]
