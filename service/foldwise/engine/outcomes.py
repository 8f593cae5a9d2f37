"""What each piece of a job leaves for later ones."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from foldwise.contract.base import Record
from foldwise.contract.checks import Check
from foldwise.contract.results import HoldoutResult, Result, Scores, SearchResult
from foldwise.engine import units
from foldwise.engine.search import Choice
from foldwise.engine.trials import FoldScore
from foldwise.scoring.predictions import Predictions


class FoldOutcome(Record):
    predicted: np.ndarray
    probabilities: np.ndarray | None
    scores: np.ndarray | None
    metrics: Scores
    baseline: Scores
    test_weight: float
    no_predicted_positive: bool
    fit_seconds: float
    warnings: list[str]
    choice: Choice | None

    @property
    def predictions(self) -> Predictions:
        return Predictions(self.predicted, self.probabilities, self.scores)


class FinalModel:
    """For the driver to keep or to send. No later piece reads it."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        self.holdout_predictions: dict[str, Predictions] = {}


class FinalOutcome(Record):
    choice: Choice | None = None
    holdouts: dict[str, HoldoutResult] = {}
    warnings: list[str] = []
    checks: list[Check] = []
    model: FinalModel | None = None

    @property
    def estimator(self) -> Any:
        return self.model.estimator if self.model else None


class Assembled(NamedTuple):
    """The result, and a line for each test row of each fold."""

    result: Result
    predictions: pa.Table


OUTCOME_TYPES: dict[type, Any] = {
    units.RunAudit: list[Check],
    units.ScoreCandidates: list[FoldScore],
    units.RunSearch: SearchResult,
    units.ScoreFold: FoldOutcome,
    units.FitFinal: FinalOutcome,
    units.Assemble: Assembled,
}
Outcomes = Mapping[units.Piece, Any]


def final_outcome(outcomes: Outcomes) -> FinalOutcome:
    """An empty one if the job has no final search or model."""
    final: FinalOutcome = outcomes.get(units.FitFinal(), FinalOutcome())
    return final
