"""The one place where an estimator meets training rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from foldwise.planning import Rows
from foldwise.recipes.models import kind_of_estimator
from foldwise.scoring.predictions import Floats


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
    estimator.fit(data.X, data.y, **fit_params(estimator, data))
    if threaded:  # threads would add up the trees' votes in an order that changes from run to run
        model.set_params(n_jobs=None)
    return estimator


def fit_params(estimator: Any, data: TrainingData) -> dict[str, Any]:
    """Weights go to the model, and groups to each part whose own folds go by group."""
    params: dict[str, Any] = {}
    if get_config()["enable_metadata_routing"]:  # the caller has said who takes what
        if data.weights is not None:
            params["sample_weight"] = data.weights
        if get_routing_for_object(estimator).consumes("fit", ["groups"]):
            params["groups"] = data.groups
        return params
    parts = list(parts_of(estimator))
    if data.weights is not None:
        prefix, model = parts[-1]
        # A search hands its fit parameters on to the pipeline that it holds.
        inner = list(parts_of(model.estimator))[-1][0] if hasattr(model, "refit") else ""
        params[f"{prefix}{inner}sample_weight"] = data.weights
    for prefix, part in parts if data.groups is not None else ():
        if splits_by_group(getattr(part, "cv", None)):
            params[f"{prefix}groups"] = data.groups
    return params


def splits_by_group(cv: Any) -> bool:
    return hasattr(cv, "split") and bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def model_of(estimator: Any) -> Any:
    """A pipeline's last step, or the estimator itself."""
    return model_of(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) else estimator


def parts_of(estimator: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A pipeline's steps in order, each with the prefix of its parameters."""
    if isinstance(estimator, Pipeline):
        for name, step in estimator.steps:
            yield from parts_of(step, f"{prefix}{name}__")
    else:
        yield prefix, estimator
