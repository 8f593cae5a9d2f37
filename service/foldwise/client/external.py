"""Evaluating the caller's own estimator through a service. The fits stay in this process."""

from collections.abc import Mapping
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

import msgspec

from foldwise.client.answers import Plan
from foldwise.client.link import Link, json_body
from foldwise.client.planning import get_plan, path_of, upload
from foldwise.client.progress import Watcher, watching
from foldwise.contract.external import EXTERNAL
from foldwise.contract.jobs import Job

if TYPE_CHECKING:
    from foldwise.local.reporting import Fitted


async def fit_here(
    link: Link,
    request: Mapping[str, Any],
    frames: Mapping[str, Any],
    n_jobs: int | None,
    progress: bool | Watcher,
) -> "Fitted":
    """`frames` are the caller's own tables, by the ids that they were uploaded under."""
    from foldwise.local.reporting import ExternalJob

    job = ExternalJob(request)
    if job.plan_request:
        body = json_body(msgspec.to_builtins(job.plan_request))
        plan = await link.ask(Plan, "POST", "/v1/plans?indices=none", **body)
    else:
        plan = await get_plan(link, str(job.request.plan_id), indices=False)
    used = [plan.dataset_id, *(held.dataset_id for held in plan.holdouts.values())]
    tables = {its_id: await _stored(link, "datasets", its_id) for its_id in filter(None, used)}
    folds = await _stored(link, "plans", plan.id)

    # A canceled task cannot stop its thread, so the thread stops itself after the unit under way.
    left = Event()
    with watching(progress, EXTERNAL) as watcher:

        def watch(state: Job) -> None:
            if left.is_set():
                raise KeyboardInterrupt
            if watcher and not state.finished:
                watcher(state)

        try:
            return await link.compute(partial(job.fit, folds, tables, frames, n_jobs, watch))
        finally:
            left.set()


async def report(link: Link, fitted: "Fitted") -> dict[str, Any]:
    """Upload the predictions, and give the request that has them scored."""
    classes = fitted.inputs.spec.target.classes
    # Or a label such as `1.0` or `NA` would be read as a number or a gap.
    types: Any = dict.fromkeys(("actual", "prediction"), "text")
    options: Any = {"column_types": types} if classes and isinstance(classes[0], str) else {}
    predictions = await upload(link, await link.compute(fitted.predictions), **options)
    holdouts = {
        name: (await upload(link, table, **options)).id
        for name, table in fitted.holdout_predictions().items()
    }
    return fitted.reported(predictions.id, holdouts)


async def _stored(link: Link, kind: str, its_id: str) -> bytes:
    return (await link.call("GET", path_of(kind, its_id, "/export?format=foldwise"))).content
