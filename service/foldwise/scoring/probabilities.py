"""Metrics of rankings and probabilities. NaN means that the true values leave one undefined."""

from collections.abc import Callable
from math import nan

import numpy as np

from foldwise.scoring.decisions import ratio
from foldwise.scoring.predictions import Curve, Floats, Scored

EPSILON = np.finfo(float).eps


def roc_area(curve: Curve) -> float:
    hits, alarms = (np.append(0, weights) for weights in curve)
    if not (hits[-1] and alarms[-1]):
        return nan
    return float(np.trapezoid(hits / hits[-1], alarms / alarms[-1]))


def average_precision(curve: Curve) -> float:
    hits, alarms = curve
    if not hits[-1]:
        return nan
    return float(np.diff(hits, prepend=0) @ ratio(hits, hits + alarms) / hits[-1])


def over_classes(area: Callable[[Curve], float]) -> Callable[[Scored], float]:
    return lambda scored: sum(map(area, scored.curves)) / len(scored.curves)


def log_loss(scored: Scored) -> float:
    return scored.truth.mean(-np.log(np.clip(_of_true_class(scored), EPSILON, 1 - EPSILON)))


def brier(scored: Scored) -> float:
    truth, probabilities = scored.truth, scored.predictions.probabilities
    assert probabilities is not None
    if truth.positive is not None:
        misses = probabilities[:, truth.positive] - (truth.values == truth.positive)
        return truth.mean(misses**2)
    misses = probabilities - (truth.values[:, None] == np.arange(truth.n_classes))
    return truth.mean((misses**2).sum(axis=1))


def _of_true_class(scored: Scored) -> Floats:
    assert scored.predictions.probabilities is not None
    classes = scored.truth.values
    return np.take_along_axis(scored.predictions.probabilities, classes[:, None], axis=1).ravel()
