"""Datasets, plans and jobs as records: each has a body, owns blobs, and uses other records."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from foldwise.contract.base import Record
from foldwise.contract.problems import Refusal, listing
from foldwise.store.blobs import Blob, Writer
from foldwise.store.database import as_dict
from foldwise.store.errors import StorageDown
from foldwise.store.store import FORMAT, Store

Kind = Literal["datasets", "plans", "jobs", "calls"]
Body = TypeVar("Body")

ID = re.compile(r"[A-Za-z0-9_-]{1,128}")


class Ref(NamedTuple):
    """Where a record is. Nothing is reached without a namespace."""

    namespace: str
    kind: str
    id: str

    def __str__(self) -> str:
        return "/".join(self)

    @classmethod
    def parse(cls, text: str) -> "Ref":
        return cls(*text.split("/")[:3])

    def not_found(self, pointer: str = "") -> Refusal:
        noun = self.kind.removesuffix("s")
        detail = f"There is no {noun} `{self.id[:200]}`. `GET /v1/{self.kind}` lists them."
        return Refusal(f"{noun}_not_found", detail, pointer, status=404)


class Stored(Record):
    ref: Ref
    fields: dict[str, bytes]

    def body(self, shape: type[Body]) -> Body:
        return msgspec.json.decode(self.fields["body"], type=shape)

    @property
    def blobs(self) -> dict[str, Blob]:
        return {
            name.removeprefix("blob:"): Blob.at(pointer)
            for name, pointer in self.fields.items()
            if name.startswith("blob:")
        }


def stored(ref: Ref, flat: list[bytes], pointer: str = "") -> Stored:
    if not flat:
        raise ref.not_found(pointer)
    fields = as_dict(flat)
    if (version := int(fields["format"])) > FORMAT:
        detail = (
            f"`{ref.id}` is stored in format {version}, but this foldwise reads formats up to "
            f"{FORMAT}. Upgrade the service."
        )
        raise Refusal("newer_format", detail, status=503)
    return Stored(ref=ref, fields=fields)


async def get(store: Store, ref: Ref, pointer: str = "") -> Stored:
    flat = await store.run("read", ref=str(ref)) if ID.fullmatch(ref.id) else []
    return stored(ref, flat, pointer)


async def reuse(store: Store, ref: Ref) -> Stored | None:
    """The record, if it was made before. Its retention starts again."""
    flat = await store.run("read", ref=str(ref), touch=True)
    return stored(ref, flat) if flat else None


async def create(
    store: Store, ref: Ref, body: Record, writers: Mapping[str, Writer], uses: Iterable[Stored] = ()
) -> tuple[Stored, bool]:
    """Store a record unless it exists. Returns what is stored, and whether it is new."""
    blobs = await store.save(str(ref), writers)
    outcome = await store.run("create", msgspec.json.encode(body), **creation(ref, blobs, uses))
    record = await created(store, ref, outcome)
    return (record, True) if record else (await get(store, ref), False)


def creation(ref: Ref, blobs: Mapping[str, Blob], uses: Iterable[Stored]) -> dict[str, object]:
    """The arguments of a command that creates a record."""
    return {
        "ref": str(ref),
        "format": FORMAT,
        "blobs": {name: blob.pointer() for name, blob in blobs.items()},
        "uses": {str(used.ref): used.fields["serial"].decode() for used in uses},
    }


async def created(store: Store, ref: Ref, outcome: list[Any]) -> Stored | None:
    """What came of such a command."""
    if outcome[0] == b"created":
        return stored(ref, outcome[1])
    await store.try_sweep()
    if outcome[0] == b"gone":
        raise Ref.parse(outcome[1].decode()).not_found()
    if outcome[0] == b"late":
        raise StorageDown(TimeoutError())
    return None


async def page(
    store: Store, namespace: str, kind: Kind, limit: int, cursor: int | None
) -> tuple[list[Stored], int | None]:
    below = "+inf" if cursor is None else f"({cursor}"
    found = await store.run("page", index=f"{namespace}/{kind}", below=below, most=limit + 1)
    records = [stored(Ref.parse(ref.decode()), flat) for ref, flat in found[:limit]]
    return records, int(records[-1].fields["serial"]) if len(found) > limit else None


async def delete(store: Store, ref: Ref, cascade: bool) -> None:
    """Delete a record with all that uses it, which may include jobs only with `cascade`."""
    if not ID.fullmatch(ref.id):
        raise ref.not_found()
    outcome = await store.run("delete", ref=str(ref), cascade=cascade)
    if outcome[0] == b"used":
        jobs = listing((Ref.parse(job.decode()).id for job in outcome[1]), most=3)
        detail = (
            f"`{ref.id}` is used by {len(outcome[1]):,} job(s): {jobs}. Delete them first, or "
            "add `cascade=true` to delete them with it."
        )
        raise Refusal("in_use", detail, status=409)
    # Also when it is gone: an earlier try may have failed between Redis and storage.
    await store.sweep()
    if outcome[0] == b"gone":
        raise ref.not_found()


async def expire(store: Store, retention_days: float | None) -> None:
    """Delete what has not been used for so long, and calls whose API process has died."""
    await store.run("expire", kind="calls", ms=3_600_000)
    if retention_days is not None:
        await store.run("expire", kind="jobs", ms=round(retention_days * 86_400_000))
