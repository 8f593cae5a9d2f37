"""The table of models for which one fit serves every value of a parameter."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from sklearn import ensemble, linear_model, neighbors

from foldwise.engine.fitting import TrainingData, fit
from foldwise.engine.shortcuts.neighbours import nearest_neighbours
from foldwise.engine.shortcuts.ridge import ridge_path, sparse_ridge
from foldwise.engine.shortcuts.trees import first_trees


class SharedFit(NamedTuple):
    """`fit` takes a fresh model, the values, the training data and the test matrix.

    It gives a fitted model for each value, or None if it cannot here.
    """

    parameter: str
    fit: Callable[[Any, list[Any], TrainingData, Any], list[Any] | None]


_FOREST = SharedFit("n_estimators", partial(first_trees, "n_estimators", "estimators_"))
_HISTOGRAM = SharedFit("max_iter", partial(first_trees, "max_iter", "_predictors"))
_NEIGHBOURS = SharedFit("n_neighbors", nearest_neighbours)

# By exact class, since a subclass may fit in another way.
SHARED_FITS: dict[type, SharedFit] = {
    linear_model.Ridge: SharedFit("alpha", ridge_path),
    ensemble.RandomForestClassifier: _FOREST,
    ensemble.RandomForestRegressor: _FOREST,
    ensemble.ExtraTreesClassifier: _FOREST,
    ensemble.ExtraTreesRegressor: _FOREST,
    ensemble.GradientBoostingClassifier: _FOREST,
    ensemble.GradientBoostingRegressor: _FOREST,
    ensemble.HistGradientBoostingClassifier: _HISTOGRAM,
    ensemble.HistGradientBoostingRegressor: _HISTOGRAM,
    neighbors.KNeighborsClassifier: _NEIGHBOURS,
    neighbors.KNeighborsRegressor: _NEIGHBOURS,
}


def fit_alone(model: Any, data: TrainingData, cores: int = 1) -> Any:
    """Fit one candidate, by a quicker solver if there is one."""
    fitted = sparse_ridge(model, data)
    return fit(model, data, cores) if fitted is None else fitted
