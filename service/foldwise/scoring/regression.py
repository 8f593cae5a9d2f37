"""Metrics of numeric predictions. NaN means that the true values leave one undefined."""

from math import nan, sqrt

import numpy as np

from foldwise.scoring.predictions import Scored


def mse(scored: Scored) -> float:
    return scored.truth.mean(scored.errors**2)


def rmse(scored: Scored) -> float:
    return sqrt(mse(scored))


def mae(scored: Scored) -> float:
    return scored.truth.mean(np.abs(scored.errors))


def mape(scored: Scored) -> float:
    values = scored.truth.values
    return scored.truth.mean(np.abs(scored.errors / values)) if values.all() else nan


def r2(scored: Scored) -> float:
    return 1 - mse(scored) / _target_variance(scored)


def explained_variance(scored: Scored) -> float:
    centered = scored.errors - scored.truth.mean(scored.errors)
    return 1 - scored.truth.mean(centered**2) / _target_variance(scored)


def _target_variance(scored: Scored) -> float:
    truth = scored.truth
    counted = truth.values if truth.weights is None else truth.values[truth.weights > 0]
    # Rounding leaves equal values a tiny variance, which would give a huge, meaningless score.
    if counted.min() == counted.max():
        return nan
    return truth.mean((truth.values - truth.mean(truth.values)) ** 2) or nan
