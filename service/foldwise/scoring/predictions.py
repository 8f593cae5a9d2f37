"""Predictions beside the truth: what every metric is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Output = Literal["predictions", "ranking", "probabilities"]
OUTPUTS: tuple[Output, ...] = get_args(Output)
# How far a row's probabilities may be from adding up to 1. They are often rounded when saved.
SUM_TOLERANCE = 0.01


@dataclass(frozen=True)
class Truth:
    """Target values: numbers, or positions in the job's classes. `positive` is set if binary."""

    values: NDArray[Any]
    weights: Floats | None = None
    n_classes: int = 0
    positive: int | None = None

    def take(self, rows: NDArray[np.integer]) -> "Truth":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, values=self.values[rows], weights=weights)

    @property
    def total_weight(self) -> float:
        return len(self.values) if self.weights is None else float(self.weights.sum())

    def class_weights(self) -> Floats:
        return np.bincount(self.values, self.weights, self.n_classes).astype(float)

    def mean(self, per_row: NDArray[Any]) -> float:
        return float(np.average(per_row, weights=self.weights))


@dataclass(frozen=True)
class Predictions:
    """A model's answers. `probabilities` and decision `scores` have a column for each class."""

    predicted: NDArray[Any]
    probabilities: Floats | None = None
    scores: Floats | None = None

    @property
    def ranking(self) -> Floats | None:
        return self.scores if self.probabilities is None else self.probabilities

    def has(self, output: Output) -> bool:
        return output == "predictions" or getattr(self, output) is not None

    def take(self, rows: NDArray[np.integer]) -> "Predictions":
        by_class = (
            None if each is None else each[rows] for each in (self.probabilities, self.scores)
        )
        return Predictions(self.predicted[rows], *by_class)

    def at_threshold(self, threshold: float, positive: int) -> "Predictions":
        assert self.probabilities is not None
        is_positive = self.probabilities[:, positive] >= np.float64(threshold)
        return replace(self, predicted=np.where(is_positive, positive, 1 - positive))


def join(folds: Sequence[Predictions]) -> Predictions:
    """Put folds end to end. Tuned folds can differ in what they give; only what all give stays."""

    def joined(parts: list[Any]) -> Any:
        return None if any(part is None for part in parts) else np.concatenate(parts)

    probabilities = joined([fold.probabilities for fold in folds])
    scores = joined([fold.ranking for fold in folds]) if probabilities is None else None
    return Predictions(joined([fold.predicted for fold in folds]), probabilities, scores)


class Tally(NamedTuple):
    """The weight of right, true and predicted rows, with classes on the last axis.

    Leading axes are free, so that one call scores every candidate threshold.
    """

    hits: Floats
    actual: Floats
    predicted: Floats
    # How many classes occur or are predicted, even if only in rows that weigh nothing.
    classes: int | NDArray[np.intp]
    positive: int | None


class Curve(NamedTuple):
    """The weight of one class, and of the others, at or above each distinct score."""

    true_positives: Floats
    false_positives: Floats


@dataclass(frozen=True)
class Scored:
    """Predictions and truth for the same rows, with the summaries that metrics share."""

    truth: Truth
    predictions: Predictions

    @cached_property
    def tally(self) -> Tally:
        truth, predicted = self.truth, self.predictions.predicted
        right = truth.values == predicted
        right_weights = right if truth.weights is None else right * truth.weights
        occurs = sum(np.bincount(it, None, truth.n_classes) for it in (truth.values, predicted))
        return Tally(
            hits=np.bincount(truth.values, right_weights, truth.n_classes).astype(float),
            actual=truth.class_weights(),
            predicted=replace(truth, values=predicted).class_weights(),
            classes=int(np.count_nonzero(occurs)),
            positive=truth.positive,
        )

    @cached_property
    def curves(self) -> list[Curve]:
        """The positive class's curve, or one for each class against the rest."""
        positive = self.truth.positive
        labels = range(self.truth.n_classes) if positive is None else [positive]
        return [self._curve(label) for label in labels]

    @cached_property
    def errors(self) -> Floats:
        errors: Floats = self.truth.values - self.predictions.predicted
        return errors

    def _curve(self, label: int) -> Curve:
        assert self.predictions.ranking is not None
        scores = np.ascontiguousarray(self.predictions.ranking[:, label])
        order = np.argsort(scores)[::-1]
        scores, is_label = scores[order], self.truth.values[order] == label
        weights = 1.0 if self.truth.weights is None else self.truth.weights[order]
        last_of_tie = np.append(scores[1:] != scores[:-1], True)
        return Curve(
            np.cumsum(is_label * weights)[last_of_tie], np.cumsum(~is_label * weights)[last_of_tie]
        )
