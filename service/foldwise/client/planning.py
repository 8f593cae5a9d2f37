"""Calls about datasets and plans."""

from collections.abc import Mapping
from typing import Any, Unpack
from urllib.parse import quote

from msgspec.structs import replace

from foldwise.client.answers import Dataset, Plan
from foldwise.client.link import Link, json_body
from foldwise.client.ordering import digests
from foldwise.client.requests import (
    PlanFields,
    ReadFields,
    Spec,
    plan_fields,
    read_query,
    request_of,
    supplied_tables,
    with_dataset_ids,
)
from foldwise.client.uploading import Table, as_file, is_frame
from foldwise.contract.catalog import Catalog
from foldwise.contract.checks import Audit, Check
from foldwise.contract.summaries import Picture


def path_of(kind: str, thing_id: str, below: str = "") -> str:
    # Dots too, or an id of `..` would lead to another endpoint.
    return f"/v1/{kind}/{quote(thing_id or ' ', safe='').replace('.', '%2E')}{below}"


async def upload(link: Link, table: Table, **options: Unpack[ReadFields]) -> Dataset:
    """Upload a file, or a pandas, Polars or Arrow table. A DataFrame's index is left out."""
    name, file = await link.compute(lambda: as_file(table))
    with file:
        part = {"file": (name, file, "application/octet-stream")}
        return await link.ask(Dataset, "POST", f"/v1/datasets?{read_query(options)}", files=part)


async def get_dataset(link: Link, dataset_id: str) -> Dataset:
    """Get a dataset's columns and checks."""
    return await link.ask(Dataset, "GET", path_of("datasets", dataset_id))


async def naming(link: Link, data: Table | Dataset | Plan | None) -> dict[str, str]:
    """The field that names the data in a request. A table is uploaded first."""
    if data is None:
        return {}
    if isinstance(data, Plan):
        return {"plan_id": data.id}
    return {"dataset_id": (data if isinstance(data, Dataset) else await upload(link, data)).id}


async def upload_supplied(
    link: Link, fields: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields with ids in place of any tables, and those that were frames, by id."""
    tables = supplied_tables(fields)
    ids = {place: (await naming(link, table))["dataset_id"] for place, table in tables.items()}
    frames = {ids[place]: table for place, table in tables.items() if is_frame(table)}
    return with_dataset_ids(fields, ids), frames


async def plan(
    link: Link,
    data: Table | Dataset | None = None,
    *,
    spec: Spec | None = None,
    indices: bool = True,
    **fields: Unpack[PlanFields],
) -> Plan:
    """Split a table into folds. Given a job's `spec`, this makes that job's plan."""
    from_spec = request_of(spec, {})
    request = request_of(plan_fields(from_spec), (await upload_supplied(link, fields))[0])
    if isinstance(model := from_spec.get("model"), Mapping) and request.get("task") is None:
        models = (await catalog(link)).models
        request["task"] = next((it.task for it in models if it.name == model.get("type")), None)
    body = json_body(request | await naming(link, data))
    made = await link.ask(Plan, "POST", "/v1/plans?indices=none", **body)
    if not indices:
        return made
    made = replace(made, column_digests=await link.compute(lambda: digests(data)))
    return await _with_indices(link, made)


async def get_plan(link: Link, plan_id: str, *, indices: bool = True) -> Plan:
    """Get a stored plan. With `indices=False` its rows are not downloaded, and it cannot split."""
    found = await link.ask(Plan, "GET", path_of("plans", plan_id, "?indices=none"))
    return await _with_indices(link, found) if indices else found


async def export_plan(link: Link, plan: Plan, format: str = "csv") -> bytes:
    """Every fold's rows, as a `csv`, `parquet` or `arrow` file."""
    path = path_of("plans", plan.id, "/export")
    return (await link.call("GET", path, params={"format": format})).content


async def audit(link: Link, plan: Plan) -> list[Check]:
    """The plan's checks, with the leaks that only feature values show."""
    return (await link.ask(Audit, "GET", path_of("plans", plan.id, "/audit"))).checks


async def picture(link: Link, plan: Plan) -> Picture:
    """The plan's first folds, as bands that are small enough to draw."""
    return await link.ask(Picture, "GET", path_of("plans", plan.id, "/picture"))


async def catalog(link: Link) -> Catalog:
    """Every method, model, step and metric, with its parameters."""
    return await link.ask(Catalog, "GET", "/v1/catalog")


async def _with_indices(link: Link, plan: Plan) -> Plan:
    return replace(plan, arrow_export=await export_plan(link, plan, "arrow"))
