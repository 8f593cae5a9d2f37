"""Scoring many candidates on one fold, sharing all the work that they have in common."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
import numpy as np

from foldwise.contract.base import Record
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Model, Params
from foldwise.planning import Pair
from foldwise.recipes.layout import Layout
from foldwise.recipes.models import MODELS
from foldwise.scoring.metrics import METRICS, score
from foldwise.scoring.predictions import Output, Truth
from foldwise_worker.evaluation.failures import cause_of
from foldwise_worker.evaluation.fitting import Training, predict_with, prepare
from foldwise_worker.evaluation.matrices import Matrix
from foldwise_worker.evaluation.shortcuts import SHORTCUTS
from foldwise_worker.evaluation.work import Candidate, Work


class Attempt(Record):
    """One candidate on one fold: a higher-is-better score, or why there is none."""

    score: float | None = None
    error: str | None = None
    # The positive class's, kept for choosing a threshold.
    probabilities: np.ndarray | None = None


class Prepared(NamedTuple):
    training: Training
    test: Matrix
    truth: Truth


class Bench:
    """One fold to try candidates on. It holds on to its latest matrices."""

    def __init__(self, work: Work, pair: Pair) -> None:
        self._work, self._pair = work, pair
        self._latest: dict[Layout, Prepared] = {}

    def attempt(self, candidates: Sequence[Candidate | Refusal], keep: bool) -> list[Attempt]:
        """Try each candidate. `keep` asks for its probabilities too."""
        attempts: dict[int, Attempt] = {}
        families: dict[Layout, dict[bytes, dict[int, Candidate]]] = defaultdict(dict)
        for at, candidate in enumerate(candidates):
            if isinstance(candidate, Refusal):
                attempts[at] = Attempt(error=candidate.detail)
            else:
                families[candidate.layout].setdefault(_family(candidate), {})[at] = candidate
        for of_layout in families.values():
            for family in of_layout.values():
                tried = self._attempt_family(list(family.values()), keep)
                attempts.update(zip(family, tried, strict=True))
        return [attempts[at] for at in range(len(candidates))]

    def _attempt_family(self, family: list[Candidate], keep: bool) -> Iterator[Attempt]:
        shared = None
        # If the shared fit fails, separate ones find out whose fault that is.
        with suppress(Exception):
            shared = self._fit_together(family)
        for position, candidate in enumerate(family):
            model = candidate.recipe.model
            try:
                prepared = self._prepared(candidate)
                fitted = shared[position] if shared else prepared.training.fit(model)
                yield self._score(model, fitted, prepared, keep)
            except MemoryError:
                raise
            except Exception as error:
                yield Attempt(error=cause_of(error))

    def _fit_together(self, family: list[Candidate]) -> list[Any] | None:
        model = family[0].recipe.model
        if len(family) == 1 or model.type not in SHORTCUTS:
            return None
        shortcut, (training, test, _) = SHORTCUTS[model.type], self._prepared(family[0])
        values = [candidate.recipe.model.params[shortcut.parameter] for candidate in family]
        return shortcut.fit(model, values, training, test)

    def _prepared(self, candidate: Candidate) -> Prepared:
        if candidate.layout not in self._latest:
            self._latest.clear()
            work, (train, test) = self._work, self._pair
            training = prepare(work, candidate, train)
            matrix = training.preprocessor.transform(work.table, test)
            self._latest[candidate.layout] = Prepared(training, matrix, work.truth.take(test))
        return self._latest[candidate.layout]

    def _score(self, model: Model, fitted: Any, prepared: Prepared, keep: bool) -> Attempt:
        spec, (training, test, truth) = self._work.spec, prepared
        name, metric = spec.primary_metric, METRICS[spec.primary_metric]
        needs: list[Output] = ["probabilities" if spec.threshold_metric else metric.needs]
        likeliest = MODELS[model.type].predicts_likeliest
        predictions = predict_with(fitted, test, training.vocabulary, needs, likeliest)
        value = score([name], truth, predictions)[name]
        if value is None:
            return Attempt(error=f"`{name}` is undefined on a fold with {metric.undefined_with}.")
        kept = None
        if keep and predictions.probabilities is not None:
            kept = predictions.probabilities[:, truth.positive].copy()
        return Attempt(score=metric.oriented(value), probabilities=kept)


def candidates_of(work: Work, choices: Sequence[Params]) -> list[Candidate | Refusal]:
    def build(params: Params) -> Candidate | Refusal:
        try:
            return work.candidate(params)
        except Refusal as refusal:
            return refusal

    return [build(params) for params in choices]


def _family(candidate: Candidate) -> bytes:
    """Equal for candidates that one fit can serve."""
    model = candidate.recipe.model
    shortcut = SHORTCUTS.get(model.type)
    varied = {shortcut.parameter: None} if shortcut else {}
    return msgspec.json.encode(model.params | varied, order="sorted")
