"""Finding or making the plan for a request. A plan that is stored is never made again."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

import msgspec

from foldwise.api.call import Call
from foldwise.api.datasets import open_table
from foldwise.contract.checks import Check
from foldwise.contract.pages import PlanEntry
from foldwise.contract.plans import PlanRequest
from foldwise.planning import SplitPlan, make_plan
from foldwise.store import records
from foldwise.store.jobs import PLAN
from foldwise.store.records import Stored

# Checks on how a plan was asked for. Other requests lead to the same plan, so they are not stored.
REMARKS = {"not_stratified"}


@dataclass(frozen=True)
class PlanInUse:
    """A plan with its datasets by id. `record` is None until it is stored."""

    plan: SplitPlan
    datasets: Mapping[str, Stored]
    record: Stored | None
    remarks: list[Check]


async def open_plan(call: Call, record: Stored) -> SplitPlan:
    return await call.service.plans.open(record.blobs[PLAN])


async def stored_plan(call: Call, plan_id: str) -> PlanInUse:
    record = await call.find("plans", plan_id, "/plan_id")
    plan = await open_plan(call, record)
    dataset = await call.find("datasets", plan.summary.dataset_id)
    return PlanInUse(plan, {dataset.ref.id: dataset}, record, [])


async def find_or_make(call: Call, request: PlanRequest) -> PlanInUse:
    datasets = {request.dataset_id: await call.find("datasets", request.dataset_id, "/dataset_id")}
    supplied = {}
    for name, holdout in msgspec.structs.asdict(request.holdouts).items():
        if holdout and holdout.dataset_id is not None:
            dataset = await call.find(
                "datasets", holdout.dataset_id, f"/holdouts/{name}/dataset_id"
            )
            datasets[holdout.dataset_id] = dataset
            supplied[holdout.dataset_id] = await open_table(call, dataset)

    # A plan's id follows from its effective request, which only planning can tell.
    asked = sha256(call.namespace.encode() + msgspec.json.encode(request)).digest()
    plan_id, remarks = call.service.planned.get(asked, ("", []))
    record = await records.reuse(call.store, call.ref("plans", plan_id)) if plan_id else None
    if record is None:
        table = await open_table(call, datasets[request.dataset_id])
        made = await asyncio.to_thread(make_plan, request, table, supplied, call.limits)
        plan, remarks = _without_remarks(made)
        call.service.planned.keep(asked, (plan.summary.id, remarks))
        record = await records.reuse(call.store, call.ref("plans", plan.summary.id))
        if record is None:
            return PlanInUse(plan, datasets, None, remarks)
    return PlanInUse(await open_plan(call, record), datasets, record, remarks)


def _without_remarks(plan: SplitPlan) -> tuple[SplitPlan, list[Check]]:
    checks = plan.summary.checks
    summary = msgspec.structs.replace(
        plan.summary, checks=[it for it in checks if it.code not in REMARKS]
    )
    return replace(plan, summary=summary), [it for it in checks if it.code in REMARKS]


async def keep(call: Call, found: PlanInUse) -> tuple[Stored, bool]:
    """The stored plan, and whether this call stored it."""
    if found.record:
        return found.record, False
    summary = found.plan.summary
    entry = PlanEntry(
        id=summary.id,
        dataset_id=summary.dataset_id,
        target_column=summary.target_column,
        task=summary.task,
        cv_type=summary.cv_config.cv_type,
        n_folds=len(summary.folds),
        fingerprint=summary.fingerprint,
    )
    ref, writers = call.ref("plans", summary.id), {PLAN: found.plan.write}
    return await records.create(call.store, ref, entry, writers, found.datasets.values())
