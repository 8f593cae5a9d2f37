"""Datasets: a file is parsed once, and stored as a typed table."""

import asyncio
import os
from contextlib import nullcontext
from typing import Annotated, Literal

import pyarrow as pa
from msgspec import Meta
from msgspec.structs import replace

from foldwise.api import lists
from foldwise.api.call import (
    MEDIA_TYPES,
    OCTETS,
    Answer,
    Call,
    buffer_answer,
    export_answer,
    json_answer,
)
from foldwise.api.endpoints import Content, endpoint
from foldwise.api.uploads import Upload, spooled
from foldwise.contract.base import Request
from foldwise.contract.datasets import Dataset, ReadOptions
from foldwise.contract.limits import MIB, Limits
from foldwise.contract.pages import DatasetPage
from foldwise.ingest import Reading, dataset_ids, describe, read_table
from foldwise.store import records
from foldwise.store.jobs import TABLE
from foldwise.store.records import Stored
from foldwise.tables import Table, export

LARGE_BYTES = 16 * MIB

BINARY = {"type": "string", "format": "binary"}
FORM = {"type": "object", "properties": {"file": BINARY}, "required": ["file"]}
FILE = Content(
    "The file, as the whole body or as the form part `file`.",
    {"application/octet-stream": BINARY, "multipart/form-data": FORM},
)
STORED_FORM = Meta(description="`foldwise` is the stored form, which the Python package reads.")
TABLE_FILE = Content(
    "The table with the types that it was read with.",
    {MEDIA_TYPES[format]: BINARY for format in ("csv", "parquet", "arrow", "foldwise")},
)


class ExportQuery(Request):
    format: Annotated[Literal["csv", "parquet", "arrow", "foldwise"], STORED_FORM] = "csv"


@endpoint(
    "POST",
    "/v1/datasets",
    body=FILE,
    query=ReadOptions,
    answers={201: Dataset, 200: Dataset},
    errors=(507,),
)
async def upload_dataset(call: Call) -> Answer:
    """Upload a table.

    It is read as CSV unless `format`, the media type or its first bytes say otherwise. The same
    bytes and options give the same dataset, and then the answer is 200.
    """
    options = call.query(ReadOptions)
    with spooled(call) as upload:
        await upload.receive(call)
        options = replace(options, format=options.format or upload.format)
        for dataset_id in dataset_ids(upload.digest.digest(), options):
            ref = call.ref("datasets", dataset_id)
            known = await records.reuse(call.store, ref)
            if known is None:
                break
            if options.format in (None, known.body(Dataset).read_as.format):
                return _answer(known, 200)
        async with call.service.large_reads if upload.size > LARGE_BYTES else nullcontext():
            reading, dataset = await asyncio.to_thread(_read, ref.id, upload, options, call.limits)
            record, new = await records.create(
                call.store, ref, dataset, {TABLE: reading.table.write}
            )
    return _answer(record, 201 if new else 200)


@endpoint("GET", "/v1/datasets", query=lists.PageQuery, answers={200: DatasetPage})
async def list_datasets(call: Call) -> Answer:
    """List datasets."""
    found, cursor = await lists.page(call, "datasets")
    return json_answer(DatasetPage(items=[_linked(record) for record in found], next_cursor=cursor))


@endpoint("GET", "/v1/datasets/{id}", answers={200: Dataset})
async def get_dataset(call: Call) -> Answer:
    """Get a dataset's columns and checks."""
    return json_answer(_linked(await call.find("datasets")))


@endpoint("GET", "/v1/datasets/{id}/export", query=ExportQuery, answers={200: TABLE_FILE})
async def export_dataset(call: Call) -> Answer:
    """Download a dataset's table."""
    record, format = await call.find("datasets"), call.query(ExportQuery).format
    if format == "foldwise":
        return buffer_answer(await call.store.load(record.blobs[TABLE]), OCTETS)
    table = await open_table(call, record)
    plain = await asyncio.to_thread(table.to_arrow, table.names)
    return export_answer(export(plain.to_reader(), format), f"dataset-{record.ref.id}", format)


@endpoint(
    "DELETE", "/v1/datasets/{id}", query=lists.CascadeQuery, answers=lists.DELETED, errors=(409,)
)
async def delete_dataset(call: Call) -> Answer:
    """Delete a dataset and its plans.

    If a job uses it the answer is 409, unless `cascade` deletes those jobs too.
    """
    return await lists.delete(call, "datasets")


ENDPOINTS = [upload_dataset, list_datasets, get_dataset, export_dataset, delete_dataset]


async def open_table(call: Call, dataset: Stored) -> Table:
    return await call.service.tables.open(dataset.blobs[TABLE])


def _read(
    dataset_id: str, upload: Upload, options: ReadOptions, limits: Limits
) -> tuple[Reading, Dataset]:
    with pa.OSFile(os.dup(upload.file.fileno())) as source:
        source.seek(0)
        reading = read_table(source, options, limits)
    return reading, describe(dataset_id, reading)


def _linked(record: Stored) -> Dataset:
    return replace(record.body(Dataset), links={"self": f"/v1/datasets/{record.ref.id}"})


def _answer(record: Stored, status: int) -> Answer:
    dataset = _linked(record)
    return json_answer(dataset, status, {"Location": dataset.links["self"]})
