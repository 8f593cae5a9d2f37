"""What an unfitted estimator takes and gives."""

from dataclasses import dataclass
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import StackingClassifier
from sklearn.utils import get_tags

from foldwise.scoring.predictions import OUTPUTS, Output


@dataclass(frozen=True)
class Appetite:
    """What a step or model accepts as its matrix."""

    reads_features: bool
    takes_nan: bool
    takes_sparse: bool


def appetite_of(estimator: Any) -> Appetite:
    readers = [
        get_tags(each).input_tags if each is not None else None for each in _readers(estimator)
    ]
    return Appetite(
        reads_features=bool(readers),
        takes_nan=all(tags and tags.allow_nan for tags in readers),
        takes_sparse=all(tags is None or tags.sparse for tags in readers),
    )


def outputs_of(estimator: Any) -> set[Output]:
    # A stack makes its default final model, a logistic regression, only when it is fitted.
    default_stack = isinstance(estimator, StackingClassifier) and estimator.final_estimator is None
    if default_stack or hasattr(estimator, "predict_proba"):
        return set(OUTPUTS)
    if hasattr(estimator, "decision_function"):
        return {"predictions", "ranking"}
    return {"predictions"}


def _readers(estimator: Any) -> list[Any]:
    """The models that really read the matrix. None is an ensemble's default, a linear model."""
    if isinstance(estimator, DummyClassifier | DummyRegressor):
        return []
    if isinstance(estimator, CalibratedClassifierCV):
        members = [estimator.estimator]
    elif hasattr(estimator, "estimators"):
        members = [member for _, member in estimator.estimators]
        members += [estimator.final_estimator] if getattr(estimator, "passthrough", False) else []
    else:
        return [estimator]
    return [reader for member in members for reader in _readers(member)]
