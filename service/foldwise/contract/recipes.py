"""Preprocessing, a model, and the search over their parameters."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from foldwise.contract.base import Positive, Record, Request, listed_in

MetricName = Annotated[str, listed_in("metrics")]
Params = dict[str, Any]


class Step(Request):
    """One preprocessing step. Without `columns` it takes every column that it suits."""

    type: Annotated[str, listed_in("steps")]
    columns: list[str] | None = None
    params: Params = {}


class Model(Request):
    """A model with scikit-learn's parameters. In an ensemble's `params`, members look the same."""

    type: Annotated[str, listed_in("models")]
    params: Params = {}


class Range(Request):
    """Numbers from `low` to `high`, both included; whole ones if the parameter counts things."""

    low: int | float
    high: int | float
    log: bool = False


class Tuning(Request):
    """A search. Keys look like `C`, `preprocessing.0.k` or `estimators.<name>.C`."""

    strategy: Literal["grid", "random", "optuna"] = "grid"
    search_space: dict[str, list[Any] | Range]
    metric: MetricName | None = None
    n_trials: Positive | None = None
    timeout: Annotated[float, Meta(gt=0)] | None = None

    @property
    def runs_in_turn(self) -> bool:
        """Whether each trial must end before the next is chosen."""
        return self.strategy == "optuna" or self.timeout is not None


class AppliedStep(Record):
    """A step as it runs. An `automatic` one was added because what follows needs it."""

    type: str
    columns: list[str]
    params: Params
    automatic: bool


class AppliedRecipe(Record):
    """The whole recipe as it runs. Parameters that are not listed have scikit-learn's defaults."""

    feature_columns: list[str]
    preprocessing: list[AppliedStep]
    model: Model
    matrix: Literal["dense", "sparse"]
