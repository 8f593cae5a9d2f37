"""Scoring many candidates on one fold, sharing all the work that they have in common."""

import traceback
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from foldwise.contract.base import Record
from foldwise.contract.recipes import Params
from foldwise.engine.failures import cause_of
from foldwise.engine.inputs import Inputs
from foldwise.engine.predicting import predict
from foldwise.engine.shortcuts.families import SHARED_FITS, fit_alone
from foldwise.engine.shortcuts.preprocessing import preprocess, sharing_key
from foldwise.planning import Pair
from foldwise.scoring.metrics import METRICS, score
from foldwise.scoring.predictions import Output


class FoldScore(Record):
    """One candidate on one fold: a higher-is-better score, or why there is none."""

    score: float | None = None
    error: str | None = None
    # Of an error in the caller's own estimator.
    traceback: str | None = None
    # The positive class's, kept for choosing a threshold.
    probabilities: np.ndarray | None = None


class FoldScorer:
    """Scores candidates on one fold. It keeps the latest preprocessing for the next call."""

    def __init__(self, inputs: Inputs, pair: Pair) -> None:
        self._inputs, self._pair = inputs, pair
        self._latest: dict[Hashable, _SharedMatrices] = {}

    def score(self, candidates: Sequence[Params], keep: bool) -> list[FoldScore]:
        """`keep` asks for the probabilities too."""
        scores: dict[int, FoldScore] = {}
        alike: dict[Hashable, dict[int, Params]] = defaultdict(dict)
        for at, params in enumerate(candidates):
            try:
                alike[sharing_key(self._inputs, params)][at] = params
            except Exception as error:
                scores[at] = _failure(self._inputs, error)
        for key, group in alike.items():
            try:
                scores.update(self._matrices(key, next(iter(group.values()))).score(group, keep))
            except Exception as error:
                scores.update(dict.fromkeys(group, _failure(self._inputs, error)))
        return [scores[at] for at in range(len(candidates))]

    def _matrices(self, key: Hashable, params: Params) -> "_SharedMatrices":
        if key not in self._latest:
            self._latest.clear()
            self._latest[key] = _SharedMatrices(self._inputs, params, self._pair)
        return self._latest[key]


class _SharedMatrices:
    """A fold after one choice of preprocessing."""

    def __init__(self, inputs: Inputs, params: Params, pair: Pair) -> None:
        self._inputs = inputs
        self._preprocessed, self._training = preprocess(inputs, params, pair.train)
        self._test, self._truth = (
            self._preprocessed.features(pair.test),
            inputs.truth.take(pair.test),
        )
        self._shared_fit = None
        with suppress(Exception):
            self._shared_fit = SHARED_FITS.get(type(self._preprocessed.model(params)))

    def score(self, candidates: dict[int, Params], keep: bool) -> Iterator[tuple[int, FoldScore]]:
        varied = self._shared_fit and self._preprocessed.prefix + self._shared_fit.parameter
        families: dict[bytes, dict[int, Params]] = defaultdict(dict)
        for at, params in candidates.items():
            others = {key: value for key, value in params.items() if key != varied}
            families[msgspec.json.encode(others, order="sorted")][at] = params
        for family in families.values():
            shared = None
            # If the shared fit fails, separate ones find out whose fault that is.
            with suppress(Exception):
                shared = self._fit_together(list(family.values()))
            for position, (at, params) in enumerate(family.items()):
                try:
                    yield at, self._scored(shared[position] if shared else self._fit(params), keep)
                except Exception as error:
                    yield at, _failure(self._inputs, error)

    def _fit(self, params: Params) -> Any:
        data = self._training
        own = data._replace(
            X=self._preprocessed.isolate(data.X), y=self._preprocessed.isolate(data.y)
        )
        return fit_alone(self._preprocessed.model(params), own)

    def _fit_together(self, family: list[Params]) -> list[Any] | None:
        if len(family) == 1 or self._shared_fit is None:
            return None
        parameter, fit_all = self._shared_fit
        values = [params[self._preprocessed.prefix + parameter] for params in family]
        own = self._training._replace(X=self._preprocessed.isolate(self._training.X))
        return fit_all(self._preprocessed.model(family[0]), values, own, self._test)

    def _scored(self, fitted: Any, keep: bool) -> FoldScore:
        spec, truth = self._inputs.spec, self._truth
        name, metric = spec.primary_metric, METRICS[spec.primary_metric]
        needs: list[Output] = ["probabilities" if spec.threshold_metric else metric.needs]
        predictions = predict(
            fitted, self._preprocessed.isolate(self._test), self._preprocessed.labels, needs
        )
        value = score([name], truth, predictions)[name]
        if value is None:
            return FoldScore(error=f"`{name}` is undefined on a fold with {metric.undefined_with}.")
        kept = None
        if keep and predictions.probabilities is not None:
            kept = predictions.probabilities[:, truth.positive].astype(float)
        return FoldScore(score=metric.oriented(value), probabilities=kept)


def _failure(inputs: Inputs, error: Exception) -> FoldScore:
    if isinstance(error, MemoryError):
        raise error
    frames = "".join(traceback.format_exception(error)) if inputs.external else None
    return FoldScore(error=cause_of(error), traceback=frames)
