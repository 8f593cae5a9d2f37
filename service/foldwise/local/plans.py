"""Making a plan here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import msgspec

from foldwise.client.answers import Dataset, Plan, attach, source_of
from foldwise.client.errors import Refused
from foldwise.client.ordering import digests
from foldwise.client.requests import (
    PlanFields,
    Spec,
    plan_fields,
    request_of,
    supplied_tables,
    with_dataset_ids,
)
from foldwise.client.uploading import Table as AnyTable
from foldwise.contract.plans import PlanRequest
from foldwise.contract.problems import Refusal
from foldwise.local.datasets import LocalDataset, local_dataset
from foldwise.local.requests import decoded, limits, raising
from foldwise.planning import SplitPlan, make_plan
from foldwise.recipes.models import MODELS
from foldwise.tables import ExportFormat, Table, export

Datasets = Mapping[str, LocalDataset]


@dataclass(frozen=True)
class LocalPlan:
    """A plan with the datasets that it uses, by id."""

    plan: SplitPlan
    datasets: Datasets

    @classmethod
    def make(cls, request: PlanRequest, datasets: Datasets) -> "LocalPlan":
        holdouts = msgspec.structs.asdict(request.holdouts).items()
        supplied = {
            held.dataset_id: table_of(held.dataset_id, datasets, f"/holdouts/{name}")
            for name, held in holdouts
            if held and held.dataset_id is not None
        }
        table = table_of(request.dataset_id, datasets, "/dataset_id")
        return cls(make_plan(request, table, supplied, limits()), datasets)

    @property
    def table(self) -> Table:
        return self.datasets[self.plan.summary.dataset_id].table

    @property
    def tables(self) -> dict[str, Table]:
        return {dataset_id: dataset.table for dataset_id, dataset in self.datasets.items()}

    def described(self) -> Plan:
        return attach(msgspec.convert(self.plan.summary, Plan, from_attributes=True), self)

    def export(self, format: ExportFormat) -> bytes:
        assert format != "json"
        return b"".join(export(self.plan.batches(format), format))


def plan(
    data: AnyTable | Dataset,
    *,
    spec: Spec | None = None,
    indices: bool = True,
    **fields: Unpack[PlanFields],
) -> Plan:
    """Split a table into folds. Given a job's `spec`, this makes that job's plan."""
    dataset = local_dataset(data)
    given, datasets = read_supplied(fields)
    of_job = request_of(spec, {})
    request = request_of(plan_fields(of_job), given) | {"dataset_id": dataset.id}
    if isinstance(model := of_job.get("model"), Mapping) and request.get("task") is None:
        request["task"] = (kind := MODELS.get(str(model.get("type")))) and kind.task
    with raising(Refused):
        made = LocalPlan.make(decoded(request, PlanRequest), {**datasets, dataset.id: dataset})
    if not indices:
        return made.described()
    rows = {"arrow_export": made.export("arrow"), "column_digests": digests(dataset.frame)}
    return attach(msgspec.structs.replace(made.described(), **rows), made)


def local_plan(plan: Plan) -> LocalPlan:
    return source_of(plan, LocalPlan)


def read_supplied(fields: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, LocalDataset]]:
    """The fields with ids in place of any tables, and those tables by id."""
    datasets = {place: local_dataset(table) for place, table in supplied_tables(fields).items()}
    ids = {place: dataset.id for place, dataset in datasets.items()}
    return with_dataset_ids(fields, ids), {it.id: it for it in datasets.values()}


def table_of(dataset_id: str, datasets: Datasets, pointer: str) -> Table:
    if dataset_id not in datasets:
        detail = f"`{dataset_id}` is an id, but no service is in use. Give the table itself."
        raise Refusal("dataset_not_found", detail, pointer)
    return datasets[dataset_id].table
