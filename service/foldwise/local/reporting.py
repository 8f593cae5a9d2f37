"""The caller's own estimator on a service's plan: fitted here, and reported for scoring there."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from foldwise.client.answers import Result
from foldwise.client.errors import Refused
from foldwise.client.progress import Watcher
from foldwise.contract.external import CallerFit, CallerFits
from foldwise.contract.jobs import JobRequest
from foldwise.contract.plans import PlanRequest
from foldwise.engine import Inputs, plan_request_of, run
from foldwise.engine.external.estimator import ExternalEstimator
from foldwise.engine.holdouts import holdout_data
from foldwise.engine.outcomes import FinalOutcome, FoldOutcome, Outcomes, final_outcome
from foldwise.engine.results.prediction_table import prediction_table
from foldwise.engine.search import Choice
from foldwise.engine.units import Assemble, RunAudit, ScoreFold, only_fits
from foldwise.local.datasets import LocalDataset
from foldwise.local.driver import run_stages
from foldwise.local.jobs import prepare_inputs, result_of
from foldwise.local.plans import LocalPlan
from foldwise.local.requests import decoded, raising
from foldwise.planning import SplitPlan
from foldwise.scoring.predictions import join
from foldwise.tables import Table


class ExternalJob:
    """A request whose `model` is an estimator."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        with raising(Refused):
            self._estimator = ExternalEstimator(document["model"])
            self.request = decoded(self._estimator.in_request(document), JobRequest)
            self.plan_request: PlanRequest | None = plan_request_of(self.request)

    def fit(
        self,
        plan: bytes,
        tables: Mapping[str, bytes],
        frames: Mapping[str, Any],
        n_jobs: int | None,
        progress: bool | Watcher,
    ) -> "Fitted":
        """`plan` and `tables` are as the service stores them. Both mappings go by dataset id."""
        with raising(Refused):
            datasets = {
                its_id: LocalDataset(its_id, Table.open(pa.py_buffer(stored)), frames.get(its_id))
                for its_id, stored in tables.items()
            }
            planned = LocalPlan(SplitPlan.open(pa.py_buffer(plan)), datasets)
            inputs = prepare_inputs(self.request, planned, self._estimator)
        stages = [only_fits(stage) for stage in inputs.spec.stages]
        outcomes = run_stages(inputs, stages, n_jobs, self.request.timeout, progress)
        return Fitted(self.request, planned, inputs, outcomes)


@dataclass(frozen=True)
class Fitted:
    request: JobRequest
    planned: LocalPlan
    inputs: Inputs
    outcomes: Outcomes

    @property
    def final_model(self) -> Any:
        return self._final.estimator

    def predictions(self) -> pa.Table:
        inputs, tests = self.inputs, [pair.test for pair in self.inputs.plan.folds]
        joined = join([fold.predictions for fold in self._folds])
        return prediction_table(inputs.spec.target, tests, inputs.truth, joined)

    def holdout_predictions(self) -> dict[str, pa.Table]:
        inputs, target, tables = self.inputs, self.inputs.spec.target, {}
        for name, made in (
            self._final.model.holdout_predictions.items() if self._final.model else ()
        ):
            holdout = holdout_data(name, inputs.table, inputs.plan, inputs.others, target, [])
            tables[name] = prediction_table(target, [holdout.rows], holdout.truth, made)
        return tables

    def reported(self, predictions_id: str, holdout_ids: dict[str, str]) -> dict[str, Any]:
        """The request that has the service score these fits."""
        spec, final = self.inputs.spec, self._final
        single = all(getattr(it.probabilities, "dtype", None) == np.float32 for it in self._folds)
        fits = CallerFits(
            folds=[_record(it.choice, it.warnings, it.fit_seconds) for it in self._folds],
            final=_record(final.choice, final.warnings),
            holdout_dataset_ids=holdout_ids,
            probability_type="float32" if single else "float64",
            checks=spec.checks + final.checks,
        )
        request = msgspec.structs.replace(
            self.request,
            predictions_dataset_id=predictions_id,
            caller_fits=fits,
            metrics=spec.metrics,
            timeout=None,
        )
        document: dict[str, Any] = msgspec.to_builtins(request)
        return document

    def scored_here(self) -> Result:
        """For when the service cannot take the fits, so that they are not lost."""
        rest = run([RunAudit(), Assemble()], self.inputs, self.outcomes)
        return result_of(self.planned, {**self.outcomes, **rest})

    @property
    def _folds(self) -> list[FoldOutcome]:
        return [self.outcomes[ScoreFold(fold=it.fold)] for it in self.inputs.plan.summary.folds]

    @property
    def _final(self) -> FinalOutcome:
        return final_outcome(self.outcomes)


def _record(choice: Choice | None, warnings: list[str], seconds: float = 0) -> CallerFit:
    return CallerFit(
        fit_seconds=seconds,
        warnings=warnings,
        trials=choice.search.trials if choice else [],
        threshold=choice.threshold if choice else None,
    )
