"""From fold scores to a mean, a spread and an honest interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from scipy.special import stdtr, stdtrit

from foldwise.contract.results import Aggregate, FoldResult, Interval

LEVEL = 0.95


def aggregate(
    values: Sequence[float | None], weights: Sequence[float], pooled: float | None
) -> Aggregate:
    """Summarise one metric. The folds that survive are no fair sample, so they get no mean."""
    valid = [value for value in values if value is not None]
    whole = len(valid) == len(values)
    return Aggregate(
        mean=float(np.mean(valid)) if whole else None,
        std=float(np.std(valid, ddof=1)) if whole and len(valid) > 1 else None,
        min=min(valid) if whole else None,
        max=max(valid) if whole else None,
        weighted_mean=float(np.average(valid, weights=weights)) if whole else None,
        pooled=pooled,
        valid_folds=len(valid),
        total_folds=len(values),
    )


@dataclass(frozen=True)
class Estimate:
    """A mean over folds, with Nadeau and Bengio's standard error for overlapping training rows."""

    mean: float
    error: float
    degrees_of_freedom: int

    def interval(self, low: float = -inf, high: float = inf) -> Interval:
        margin = float(stdtrit(self.degrees_of_freedom, (1 + LEVEL) / 2)) * self.error
        return Interval(
            method="corrected_t",
            level=LEVEL,
            low=max(low, self.mean - margin),
            high=min(high, self.mean + margin),
        )

    @property
    def t(self) -> float:
        return self.mean / self.error

    @property
    def p_value(self) -> float:
        return 2 * float(stdtr(self.degrees_of_freedom, -abs(self.t)))


def estimate(values: Sequence[float], folds: Sequence[FoldResult]) -> Estimate:
    """Estimate from a value for each fold. A duplicate fold is no new evidence."""
    counted = [value for value, fold in zip(values, folds, strict=True) if not fold.duplicate]
    test_rows = sum(fold.split.test_rows for fold in folds)
    train_rows = sum(fold.split.train_rows for fold in folds)
    variance = (1 / len(counted) + test_rows / train_rows) * np.var(counted, ddof=1)
    return Estimate(float(np.mean(values)), sqrt(variance), len(counted) - 1)


def values_of(metric: str, folds: Sequence[FoldResult]) -> list[float]:
    """The defined scores of the folds: all of them, wherever the mean is defined."""
    return [value for fold in folds if (value := fold.metrics[metric]) is not None]
