"""Evaluating and comparing here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Unpack

import msgspec
import pandas as pd
import pyarrow as pa

from foldwise import scoring
from foldwise.client.answers import Comparison, Dataset, Plan, Result, attach
from foldwise.client.errors import Refused
from foldwise.client.progress import Watcher
from foldwise.client.requests import JobFields, Spec, has_estimator, request_of
from foldwise.client.uploading import Table as AnyTable
from foldwise.contract import results
from foldwise.contract.comparisons import ComparisonRequest
from foldwise.contract.jobs import JobRequest, no_final_model
from foldwise.contract.problems import Refusal
from foldwise.engine import Inputs, other_datasets, plan_request_of, prepare_job
from foldwise.engine.external.checks import estimator_checks
from foldwise.engine.external.estimator import ExternalEstimator
from foldwise.engine.learners.external import ExternalLearner
from foldwise.engine.outcomes import Outcomes, final_outcome
from foldwise.engine.units import Assemble
from foldwise.local.datasets import local_dataset
from foldwise.local.driver import run_stages
from foldwise.local.plans import LocalPlan, local_plan, read_supplied, table_of
from foldwise.local.requests import decoded, limits, raising
from foldwise.planning.picture import picture_of
from foldwise.scoring.out_of_fold import OutOfFold
from foldwise.web.report import write_report


def evaluate(
    data: AnyTable | Dataset | Plan,
    *,
    spec: Spec | None = None,
    progress: bool | Watcher = True,
    n_jobs: int | None = None,
    **fields: Unpack[JobFields],
) -> Result:
    """Cross-validate a model from the catalog, or any scikit-learn estimator, in this process.

    `n_jobs` is joblib's. By default all cores are used, once the work repays starting them.
    """
    given, datasets = read_supplied(fields)
    document, planned = request_of(spec, given), None
    if isinstance(data, Plan):
        planned = local_plan(data)
        datasets |= planned.datasets
        document["plan_id"] = data.id
    else:
        dataset = local_dataset(data)
        datasets[dataset.id] = dataset
        document["dataset_id"] = dataset.id

    with raising(Refused):
        estimator = ExternalEstimator(document["model"]) if has_estimator(document) else None
        request = decoded(estimator.in_request(document) if estimator else document, JobRequest)
        _refuse_service_fields(request, has_plan=planned is not None)
        if plan_request := plan_request_of(request):
            planned = LocalPlan.make(plan_request, datasets)
        assert planned is not None
        planned = LocalPlan(planned.plan, datasets)
        inputs = prepare_inputs(request, planned, estimator)
    outcomes = run_stages(inputs, inputs.spec.stages, n_jobs, request.timeout, progress)
    return result_of(planned, outcomes)


def compare(results: Iterable[Result], metric: str | None = None) -> Comparison:
    """Rank results that have the same folds, and test each pair."""
    results = list(results)
    if strays := [it for it in results if not isinstance(it, Result)]:
        raise Refused("invalid_request", f"A `{type(strays[0]).__name__}` is not a `Result`.")
    with raising(Refused):
        decoded({"job_ids": [it.job_id for it in results], "metric": metric}, ComparisonRequest)
        return msgspec.convert(scoring.compare(results, metric), Comparison, from_attributes=True)


def prepare_inputs(
    request: JobRequest, planned: LocalPlan, estimator: ExternalEstimator | None
) -> Inputs:
    plan, table, learner = planned.plan, planned.table, None
    others = {
        other: table_of(other, planned.datasets, "/predictions_dataset_id")
        for other in other_datasets(request, plan.summary)
    }
    outputs = estimator.outputs() if estimator else None
    spec = prepare_job(request, table, plan, others, limits(), outputs)
    if estimator:
        estimator.require_able(request)
        frames = {it.id: it.frame for it in planned.datasets.values() if it.frame is not None}
        learner = ExternalLearner(estimator, spec, plan, planned.tables, frames)
        checks = list(estimator_checks(estimator.variants(), plan))
        spec = msgspec.structs.replace(spec, checks=spec.checks + checks)
    return Inputs(token_hex(12), spec, table, plan, others, learner)


def result_of(planned: LocalPlan, outcomes: Outcomes) -> Result:
    result, predictions = outcomes[Assemble()]
    job = LocalJob(planned, result, predictions, final_outcome(outcomes).estimator)
    # By way of JSON, so that its values have the types of one from the service.
    return attach(msgspec.json.decode(msgspec.json.encode(result), type=Result), job)


@dataclass(frozen=True)
class LocalJob:
    """What a job that ran here has besides its result."""

    planned: LocalPlan
    result: results.Result
    predictions: pa.Table
    model: Any

    def predictions_frame(self) -> pd.DataFrame:
        return self.predictions.to_pandas()

    def final_model(self) -> Any:
        if self.model is None:
            with raising(Refused):
                raise no_final_model(self.result.job_id)
        return self.model

    def report(self) -> bytes:
        plan, table, weight = self.planned.plan, self.planned.table, self.result.weight_column
        weights = None if weight is None else table[weight].numbers()
        out_of_fold = OutOfFold(self.result, self.predictions, weights)
        return write_report(out_of_fold, plan.summary, picture_of(plan, table)).encode()


def _refuse_service_fields(request: JobRequest, has_plan: bool) -> None:
    stored: Mapping[str, object] = {
        "webhook": request.webhook,
        "plan_id": not has_plan and request.plan_id,
    }
    for name in (name for name, value in stored.items() if value):
        detail = f"`{name}` needs a service. Leave it out, or use a `Client`."
        raise Refusal("needs_service", detail, f"/{name}")
