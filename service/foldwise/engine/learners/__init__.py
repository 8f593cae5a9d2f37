"""What a job fits: a recipe from the catalog, or the caller's own estimator."""

from typing import Any, Protocol

from foldwise.contract.recipes import Params
from foldwise.engine.fitting import TrainingData
from foldwise.engine.holdouts import HoldoutData
from foldwise.engine.predicting import Labels
from foldwise.planning import Rows


class Learner(Protocol):
    """An estimator for each candidate, and the data in the form that it takes."""

    # None for regression.
    labels: Labels | None

    @property
    def width(self) -> float:
        """About how many columns the model gets."""

    def estimator(self, params: Params, data: TrainingData) -> Any:
        """A fresh candidate, to be fitted on this data."""

    def accepts(self, key: str, value: object) -> bool:
        """Whether the value is within the searched parameter's own bounds."""

    def features(self, rows: Rows) -> Any: ...

    def holdout_features(self, holdout: HoldoutData) -> Any: ...

    def target(self, rows: Rows) -> Any: ...
