"""Metrics of rankings and probabilities. NaN means that the true values leave one undefined."""

from collections.abc import Callable
from math import nan

import numpy as np

from foldwise.scoring.decisions import ratio
from foldwise.scoring.predictions import Curve, Floats, Scored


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
    """As in scikit-learn, a certain mistake costs what the probabilities' own type can show."""
    given = _of_true_class(scored)
    epsilon = float(np.finfo(given.dtype).eps)
    return scored.truth.mean(-np.log(np.clip(given.astype(float), epsilon, 1 - epsilon)))


def brier(scored: Scored) -> float:
    assert scored.predictions.probabilities is not None
    truth, probabilities = scored.truth, scored.predictions.probabilities.astype(float, copy=False)
    if truth.positive is not None:
        misses = probabilities[:, truth.positive] - (truth.values == truth.positive)
        return truth.mean(misses**2)
    misses = probabilities - (truth.values[:, None] == np.arange(truth.n_classes))
    return truth.mean((misses**2).sum(axis=1))


def _of_true_class(scored: Scored) -> Floats:
    assert scored.predictions.probabilities is not None
    classes = scored.truth.values
    return np.take_along_axis(scored.predictions.probabilities, classes[:, None], axis=1).ravel()
