"""What a piece of a job leaves for later pieces, and its form as bytes."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from foldwise.contract.base import Record
from foldwise.contract.results import HoldoutResult, Scores
from foldwise.scoring.predictions import Predictions
from foldwise_worker.evaluation.search import Choice

T = TypeVar("T")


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


class FinalOutcome(Record):
    choice: Choice | None
    holdouts: dict[str, HoldoutResult] = {}
    warnings: list[str] = []


def encode(outcome: object) -> bytes:
    return msgspec.msgpack.encode(outcome, enc_hook=_from_array)


def decode(blob: bytes, shape: type[T]) -> T:
    return msgspec.msgpack.decode(blob, type=shape, dec_hook=_to_array)


def _from_array(array: np.ndarray) -> tuple[str, tuple[int, ...], memoryview]:
    return array.dtype.str, array.shape, np.ascontiguousarray(array).data


def _to_array(_: type, parts: Any) -> np.ndarray:
    dtype, shape, data = parts
    return np.frombuffer(data, dtype).reshape(shape)
