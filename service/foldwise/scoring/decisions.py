"""Metrics of hard decisions, from a tally. NaN means that the true values leave one undefined."""

from collections.abc import Callable

import numpy as np

from foldwise.scoring.predictions import Floats, Tally

TallyMetric = Callable[[Tally], Floats]


def ratio(part: Floats, whole: Floats) -> Floats:
    """Divide, with scikit-learn's 0 for an empty whole."""
    quotient: Floats = part / np.where(whole == 0, np.inf, whole)
    return quotient


def precisions(tally: Tally) -> Floats:
    return ratio(tally.hits, tally.predicted)


def recalls(tally: Tally) -> Floats:
    return ratio(tally.hits, tally.actual)


def f1s(tally: Tally) -> Floats:
    return ratio(2 * tally.hits, tally.actual + tally.predicted)


def accuracy(tally: Tally) -> Floats:
    return ratio(tally.hits.sum(-1), tally.actual.sum(-1))


def balanced_accuracy(tally: Tally) -> Floats:
    return np.where(tally.actual.all(-1), recalls(tally).mean(-1), np.nan)


def precision(tally: Tally) -> Floats:
    return precisions(tally)[..., tally.positive]


def of_positive_rows(per_class: TallyMetric) -> TallyMetric:
    def metric(tally: Tally) -> Floats:
        has_positives = tally.actual[..., tally.positive] > 0
        return np.where(has_positives, per_class(tally)[..., tally.positive], np.nan)

    return metric


def macro(per_class: TallyMetric) -> TallyMetric:
    """Average over the classes that occur or are predicted, as scikit-learn does."""
    return lambda t: per_class(t).sum(-1) / t.classes


def weighted(per_class: TallyMetric) -> TallyMetric:
    return lambda t: ratio((per_class(t) * t.actual).sum(-1), t.actual.sum(-1))


def matthews_corrcoef(tally: Tally) -> Floats:
    total = tally.actual.sum(-1)
    covariance = tally.hits.sum(-1) * total - (tally.actual * tally.predicted).sum(-1)
    actual_variance, predicted_variance = (
        weights.sum(-1) ** 2 - (weights**2).sum(-1) for weights in (tally.actual, tally.predicted)
    )
    correlation = ratio(covariance, np.sqrt(actual_variance * predicted_variance))
    return np.where((tally.actual > 0).sum(-1) > 1, correlation, np.nan)
