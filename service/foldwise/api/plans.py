"""Plans: made at once, without the queue."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from foldwise.api import lists, planning
from foldwise.api.call import (
    MEDIA_TYPES,
    OCTETS,
    Answer,
    Call,
    buffer_answer,
    export_answer,
    json_answer,
)
from foldwise.api.datasets import BINARY, ExportQuery, open_table
from foldwise.api.endpoints import Content, endpoint
from foldwise.audit import audit
from foldwise.contract.base import Request
from foldwise.contract.checks import Audit, Check
from foldwise.contract.pages import PlanEntry, PlanPage
from foldwise.contract.plans import Fold, Plan, PlanRequest
from foldwise.contract.problems import Refusal
from foldwise.planning import SplitPlan
from foldwise.store.jobs import PLAN
from foldwise.tables import export


class IndicesQuery(Request):
    indices: Annotated[
        Literal["auto", "all", "none"],
        Meta(description="`auto` gives indices up to 1,000,000 in all, and only links above that."),
    ] = "auto"


class AuditQuery(Request):
    feature_columns: (
        Annotated[list[str], Meta(description="The columns to examine; by default, all.")] | None
    ) = None


FOLDS = Content(
    "CSV or Parquet with columns `fold`, `role` and `row`, or an Arrow stream of a record a fold.",
    {MEDIA_TYPES[format]: BINARY for format in ("csv", "parquet", "arrow", "foldwise")},
)


@endpoint(
    "POST",
    "/v1/plans",
    body=PlanRequest,
    query=IndicesQuery,
    answers={201: Plan, 200: Plan},
    errors=(404, 507),
)
async def create_plan(call: Call) -> Answer:
    """Split a dataset into folds.

    The same request gives the same plan, and then the answer is 200.
    """
    found = await planning.find_or_make(call, await call.body(PlanRequest))
    record, new = await planning.keep(call, found)
    plan = found.plan if new else await planning.open_plan(call, record)
    location = {"Location": _links(record.ref.id, plan.summary.dataset_id)["self"]}
    return json_answer(await _described(call, plan, found.remarks), 201 if new else 200, location)


@endpoint("GET", "/v1/plans", query=lists.PageQuery, answers={200: PlanPage})
async def list_plans(call: Call) -> Answer:
    """List plans, without their folds."""
    found, cursor = await lists.page(call, "plans")
    entries = [record.body(PlanEntry) for record in found]
    items = [replace(entry, links=_links(entry.id, entry.dataset_id)) for entry in entries]
    return json_answer(PlanPage(items=items, next_cursor=cursor))


@endpoint("GET", "/v1/plans/{id}", query=IndicesQuery, answers={200: Plan})
async def get_plan(call: Call) -> Answer:
    """Get a plan."""
    return json_answer(await _described(call, await _plan(call)))


@endpoint(
    "DELETE", "/v1/plans/{id}", query=lists.CascadeQuery, answers=lists.DELETED, errors=(409,)
)
async def delete_plan(call: Call) -> Answer:
    """Delete a plan.

    If a job uses it the answer is 409, unless `cascade` deletes those jobs too.
    """
    return await lists.delete(call, "plans")


@endpoint("GET", "/v1/plans/{id}/folds/{n}", answers={200: Fold})
async def get_fold(call: Call) -> Answer:
    """Get one fold with its indices."""
    plan, asked = await _plan(call), call.path["n"][:20]
    if not asked.isdecimal():
        raise Refusal(
            "fold_not_found", f"There is no fold `{asked}`. Folds are numbered from 1.", status=404
        )
    return json_answer(await asyncio.to_thread(lambda: msgspec.json.encode(plan.fold(int(asked)))))


@endpoint("GET", "/v1/plans/{id}/export", query=ExportQuery, answers={200: FOLDS})
async def export_plan(call: Call) -> Answer:
    """Download every fold's rows."""
    record, format = await call.find("plans"), call.query(ExportQuery).format
    if format == "foldwise":
        return buffer_answer(await call.store.load(record.blobs[PLAN]), OCTETS)
    plan = await planning.open_plan(call, record)
    return export_answer(export(plan.batches(format), format), f"plan-{plan.summary.id}", format)


@endpoint("GET", "/v1/plans/{id}/audit", query=AuditQuery, answers={200: Audit})
async def audit_plan(call: Call) -> Answer:
    """Look for leaks that only the feature values show."""
    plan, names = await _plan(call), call.query(AuditQuery).feature_columns
    summary = plan.summary
    table = await open_table(call, await call.find("datasets", summary.dataset_id))
    features = names and [table.resolve(name, "/feature_columns") for name in names]
    supplied = {
        held.dataset_id: await open_table(call, await call.find("datasets", held.dataset_id))
        for held in summary.holdouts.values()
        if held.dataset_id is not None
    }
    found = await asyncio.to_thread(
        audit, table, plan, summary.target_column, summary.task, features, supplied
    )
    return json_answer(Audit(checks=[*summary.checks, *found]))


ENDPOINTS = [create_plan, list_plans, get_plan, delete_plan, get_fold, export_plan, audit_plan]


async def _plan(call: Call) -> SplitPlan:
    return await planning.open_plan(call, await call.find("plans"))


async def _described(call: Call, plan: SplitPlan, remarks: Sequence[Check] = ()) -> bytes:
    indices, summary = call.query(IndicesQuery).indices, plan.summary
    added = {"links": _links(summary.id, summary.dataset_id), "checks": [*summary.checks, *remarks]}
    return await asyncio.to_thread(
        lambda: msgspec.json.encode(replace(plan.describe(indices), **added))
    )


def _links(plan_id: str, dataset_id: str) -> dict[str, str]:
    url = f"/v1/plans/{plan_id}"
    return {
        "self": url,
        "dataset": f"/v1/datasets/{dataset_id}",
        "fold": f"{url}/folds/{{n}}",
        "export": f"{url}/export",
        "audit": f"{url}/audit",
    }
