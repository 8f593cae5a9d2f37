"""The one place where an estimator meets training rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from foldwise.planning import Rows
from foldwise.recipes.models import kind_of_estimator
from foldwise.scoring.predictions import Floats

# Estimators that pass all their rows on, and the parameter that holds their parts.
_HOLDERS = {
    Pipeline: "steps",
    ColumnTransformer: "transformers",
    FeatureUnion: "transformer_list",
    TransformedTargetRegressor: "regressor",
    VotingClassifier: "estimators",
    VotingRegressor: "estimators",
}


class TrainingData(NamedTuple):
    """`groups` is set if the plan keeps groups whole. `rows` are positions in the dataset."""

    X: Any
    y: Any
    weights: Floats | None
    groups: NDArray[np.int32] | None
    rows: Rows


def fit(estimator: Any, data: TrainingData, cores: int = 1) -> Any:
    """Fit a fresh estimator. A forest may grow its trees on several cores."""
    model = model_of(estimator)
    threaded = cores > 1 and (kind := kind_of_estimator(model)) and kind.threaded
    if threaded:
        model.set_params(n_jobs=cores)
    with fit_params(estimator, data) as params:
        estimator.fit(data.X, data.y, **params)
    if threaded:  # threads would add up the trees' votes in an order that changes from run to run
        model.set_params(n_jobs=None)
    return estimator


@contextmanager
def fit_params(estimator: Any, data: TrainingData) -> Iterator[dict[str, Any]]:
    """Weights go to the model, and groups to each part whose own folds go by group."""
    params: dict[str, Any] = {}
    if get_config()["enable_metadata_routing"]:  # the caller has said who takes what
        if data.weights is not None:
            params["sample_weight"] = data.weights
        if get_routing_for_object(estimator).consumes("fit", ["groups"]):
            params["groups"] = data.groups
        yield params
        return
    if data.weights is not None:
        params[f"{weighted_part(estimator)[0]}sample_weight"] = data.weights
    # Few estimators take `groups`, but all take a list of splits.
    parts = _given_every_row(estimator) if data.groups is not None else ()
    grouped = [(part, part.cv) for part in parts if splits_by_group(getattr(part, "cv", None))]
    for part, cv in grouped:
        part.cv = list(cv.split(data.rows, data.y, data.groups))
    yield params
    for part, cv in grouped:
        part.cv = cv


def splits_by_group(cv: Any) -> bool:
    return hasattr(cv, "split") and bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def model_of(estimator: Any) -> Any:
    """A pipeline's last step, or the estimator itself."""
    return model_of(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) else estimator


def weighted_part(estimator: Any, prefix: str = "") -> tuple[str, Any]:
    """The model that a fit's keywords are handed on to, and the prefix that they need."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return weighted_part(last, f"{prefix}{name}__")
    if isinstance(estimator, TransformedTargetRegressor) and estimator.regressor is not None:
        return weighted_part(estimator.regressor, prefix)
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return weighted_part(estimator.estimator, prefix)
    return prefix, estimator


def _given_every_row(estimator: Any) -> Iterator[Any]:
    """The estimator, and each part of it that is fitted on the very same rows."""
    yield estimator
    if parameter := _HOLDERS.get(type(estimator)):
        held = getattr(estimator, parameter)
        for part in [entry[1] for entry in held] if isinstance(held, list | tuple) else [held]:
            yield from _given_every_row(part)
