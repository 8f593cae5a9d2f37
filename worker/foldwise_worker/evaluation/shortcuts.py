"""Getting several candidates from one fit, only where that gives what separate fits would."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from foldwise.contract.recipes import Model
from foldwise_worker.evaluation.fitting import Training
from foldwise_worker.evaluation.matrices import Matrix


class Shortcut(NamedTuple):
    """`fit` gives a fitted model for each value of `parameter`, or None if it cannot here."""

    parameter: str
    fit: Callable[[Model, list[Any], Training, Matrix], list[Any] | None]


def _with(model: Model, **params: Any) -> Model:
    return Model(type=model.type, params=model.params | params)


def _altered(estimator: Any, **attributes: Any) -> Any:
    view = copy(estimator)
    vars(view).update(attributes)
    return view


def _prefixes(parameter: str, trees: str) -> Shortcut:
    """A seeded forest or booster is the first part of a longer one."""

    def fit(model: Model, lengths: list[Any], training: Training, _: Matrix) -> list[Any]:
        longest = training.fit(_with(model, **{parameter: max(lengths)}))
        return [
            _altered(longest, **{parameter: length, trees: getattr(longest, trees)[:length]})
            for length in lengths
        ]

    return Shortcut(parameter, fit)


def _ridges(model: Model, alphas: list[Any], training: Training, _: Matrix) -> list[Any] | None:
    """Ridge takes a penalty for each target, so copies of the target share one Gram matrix."""
    closed_form = model.params.get("solver", "auto") in ("auto", "cholesky")
    # Without a real penalty the system may be singular, which changes the solver for all alphas.
    penalised = all(isinstance(alpha, int | float) and alpha >= 1e-6 for alpha in alphas)
    dense = not sparse.issparse(training.matrix)
    if not (closed_form and penalised and dense) or model.params.get("positive"):
        return None
    # Each alpha is added to that matrix and taken off again, so a large one must not go first.
    ascending, places = np.unique(np.array(alphas, float), return_inverse=True)
    targets = np.repeat(np.asarray(training.context.y)[:, None], len(ascending), axis=1)
    together = replace(training, context=replace(training.context, y=targets))
    fitted = together.fit(_with(model, alpha=ascending))
    coefs = np.atleast_2d(fitted.coef_)
    intercepts = np.broadcast_to(fitted.intercept_, len(ascending))
    return [_altered(fitted, coef_=coefs[at], intercept_=intercepts[at]) for at in places]


@dataclass(frozen=True)
class _Neighbours:
    """A neighbours model whose search of the test rows is already done."""

    targets: NDArray[Any]
    distances: NDArray[np.float64]
    by_distance: bool
    classes_: NDArray[Any] | None

    def predict_proba(self, _: Matrix) -> NDArray[np.float64]:
        assert self.classes_ is not None
        votes = np.zeros((len(self.targets), len(self.classes_)))
        for voters, weights in zip(self.targets.T, self._weights().T, strict=True):
            votes[np.arange(len(votes)), self.classes_.searchsorted(voters)] += weights
        shares: NDArray[np.float64] = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def predict(self, matrix: Matrix) -> Any:
        if self.classes_ is None:
            return np.average(self.targets, axis=1, weights=self._weights())
        return self.classes_[self.predict_proba(matrix).argmax(axis=1)]

    def _weights(self) -> NDArray[np.float64]:
        if not self.by_distance:
            return np.ones_like(self.distances)
        exact = self.distances == 0
        with np.errstate(divide="ignore"):
            return np.where(exact.any(axis=1, keepdims=True), exact, 1 / self.distances)


def _neighbours(
    model: Model, counts: list[Any], training: Training, test: Matrix
) -> list[Any] | None:
    # From half the rows on, scikit-learn changes its search algorithm.
    if max(counts) + 1 >= training.matrix.shape[0] // 2:
        return None
    fitted = training.fit(_with(model, n_neighbors=max(counts)))
    distances, nearest = fitted.kneighbors(test, max(counts) + 1)
    targets = np.asarray(training.context.y)[nearest]
    by_distance, classes = fitted.weights == "distance", getattr(fitted, "classes_", None)
    return [
        # Which of two equally near rows counts depends on the search, so a tie gets its own.
        _altered(fitted, n_neighbors=k)
        if np.isclose(distances[:, k - 1], distances[:, k], rtol=1e-12, atol=0).any()
        else _Neighbours(targets[:, :k], distances[:, :k], by_distance, classes)
        for k in counts
    ]


_BY_FAMILY = {
    "random_forest": _prefixes("n_estimators", "estimators_"),
    "extra_trees": _prefixes("n_estimators", "estimators_"),
    "gradient_boosting": _prefixes("n_estimators", "estimators_"),
    "hist_gradient_boosting": _prefixes("max_iter", "_predictors"),
    "k_neighbors": Shortcut("n_neighbors", _neighbours),
}
SHORTCUTS: dict[str, Shortcut] = {"ridge_regression": Shortcut("alpha", _ridges)} | {
    f"{family}_{role}": shortcut
    for family, shortcut in _BY_FAMILY.items()
    for role in ("classifier", "regressor")
}
