"""A model that the caller fitted itself. The service gets records of it, never its code."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from foldwise.contract.base import Request
from foldwise.contract.checks import Check
from foldwise.contract.results import ThresholdSelection, Trial

EXTERNAL = "external"


class ExternalModel(Request):
    """The `params` of a model whose `type` is `external`."""

    class_name: str = field(name="class")
    params: dict[str, Any] = {}
    versions: dict[str, str] = {}


class CallerFit(Request):
    """One fit, with the trials of the search that led to it and the threshold chosen there."""

    fit_seconds: Annotated[float, Meta(ge=0)] = 0
    warnings: list[str] = []
    trials: list[Trial] = []
    threshold: ThresholdSelection | None = None


class CallerFits(Request):
    """What an `external` model's fits gave, besides the out-of-fold predictions.

    `holdout_dataset_ids` has the final model's predictions for each holdout, as fold 1.
    """

    folds: list[CallerFit]
    final: CallerFit = field(default_factory=CallerFit)
    holdout_dataset_ids: dict[str, str] = {}
    probability_type: Literal["float64", "float32"] = "float64"
    checks: list[Check] = []
