"""Choosing the probability at which a binary model says "positive"."""

import numpy as np

from foldwise.scoring.decisions import TallyMetric
from foldwise.scoring.predictions import Floats, Tally, Truth

# Scores this close are one score, reached by sums in a different order.
ROUNDING = 1e-12


def best_threshold(
    metric: TallyMetric, truth: Truth, probabilities: Floats
) -> tuple[float, float] | None:
    """Give the best threshold and its score, or None if these rows leave the metric undefined.

    Tries 0.5 and every midpoint between neighbouring probabilities; ties go to the nearest to 0.5.
    """
    order = np.argsort(probabilities)
    probabilities, truth = probabilities[order], truth.take(order)
    distinct = np.unique(probabilities)
    thresholds = np.append((distinct[:-1] + distinct[1:]) / 2, 0.5)
    scores = metric(_tallies(truth, np.searchsorted(probabilities, thresholds)))
    if np.isnan(scores).any():
        return None
    tied = np.flatnonzero(scores >= scores.max() - ROUNDING)
    best = tied[np.argmin(np.abs(thresholds[tied] - 0.5))]
    return float(thresholds[best]), float(scores[best])


def _tallies(truth: Truth, cuts: np.typing.NDArray[np.intp]) -> Tally:
    """Tally each way to call the first `cut` rows negative and the rest positive."""
    weights = 1.0 if truth.weights is None else truth.weights
    is_positive = truth.values == truth.positive
    running = np.zeros((len(is_positive) + 1, 2))
    running[1:, 0], running[1:, 1] = (
        np.cumsum(rows * weights) for rows in (~is_positive, is_positive)
    )
    below, above = running[cuts], running[-1] - running[cuts]
    has_negative = (cuts > 0) | (not is_positive.all())
    has_positive = (cuts < len(is_positive)) | is_positive.any()
    return Tally(
        hits=np.column_stack([below[:, 0], above[:, 1]]),
        actual=np.broadcast_to(running[-1], below.shape),
        predicted=np.column_stack([below.sum(axis=1), above.sum(axis=1)]),
        classes=has_negative.astype(np.intp) + has_positive,
        positive=1,
    )
