"""One search for the most neighbours also finds the fewest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.engine.fitting import TrainingData, fit
from foldwise.engine.shortcuts.views import altered, are_counts
from foldwise.scoring.predictions import Floats


def nearest_neighbours(
    model: Any, counts: list[Any], data: TrainingData, test: Any
) -> list[Any] | None:
    # From half the rows on, scikit-learn changes its search algorithm.
    if not are_counts(counts) or max(counts) + 1 >= len(data.rows) // 2:
        return None
    if model.weights not in ("uniform", "distance"):
        return None
    fit(model.set_params(n_neighbors=max(counts)), data)
    distances, nearest = model.kneighbors(test, max(counts) + 1)
    targets = np.asarray(data.y)[nearest]
    by_distance, classes = model.weights == "distance", getattr(model, "classes_", None)
    return [
        # Which of two equally near rows counts depends on the search, so a tie gets its own.
        altered(model, n_neighbors=k)
        if np.isclose(distances[:, k - 1], distances[:, k], rtol=1e-12, atol=0).any()
        else _Found(targets[:, :k], distances[:, :k], by_distance, classes)
        for k in counts
    ]


@dataclass(frozen=True)
class _Found:
    """A neighbours model whose search of the test rows is already done."""

    targets: NDArray[Any]
    distances: Floats
    by_distance: bool
    classes_: NDArray[Any] | None

    def predict_proba(self, _: Any) -> Floats:
        return self._shares

    def predict(self, _: Any) -> Any:
        if self.classes_ is None:
            return np.average(self.targets, axis=1, weights=self._weights())
        return self.classes_[self._shares.argmax(axis=1)]

    @cached_property
    def _shares(self) -> Floats:
        assert self.classes_ is not None
        votes = np.zeros((len(self.targets), len(self.classes_)))
        for voters, weights in zip(self.targets.T, self._weights().T, strict=True):
            votes[np.arange(len(votes)), self.classes_.searchsorted(voters)] += weights
        shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def _weights(self) -> Floats:
        if not self.by_distance:
            return np.ones_like(self.distances)
        exact = self.distances == 0
        with np.errstate(divide="ignore"):
            return np.where(exact.any(axis=1, keepdims=True), exact, 1 / self.distances)
