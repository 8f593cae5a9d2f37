"""A request as routes see it, and the ways to answer."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

import msgspec
import pyarrow as pa
from litestar import Request, Response
from litestar.background_tasks import BackgroundTask
from litestar.exceptions import InternalServerException
from litestar.response import Stream

from foldwise.api.service import Service
from foldwise.contract.decoding import Shape, decode_body, decode_query
from foldwise.contract.problems import Refusal
from foldwise.store import records
from foldwise.store.records import Kind, Ref, Stored

JSON, OCTETS = "application/json", "application/octet-stream"
MEDIA_TYPES = {
    "json": JSON,
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "arrow": "application/vnd.apache.arrow.stream",
    "foldwise": OCTETS,
}

# Less than this is handled on the event loop, where a thread would cost more than it saves.
SMALL_BYTES = 256 * 1024
CHUNK_BYTES = 1024 * 1024

Answer = Response[Any]


class Call:
    def __init__(self, request: Request[Any, Any, Any], service: Service, namespace: str) -> None:
        self._request = request
        self.service = service
        self.namespace = namespace
        self.store = service.store
        self.limits = service.settings.limits
        self.headers = request.headers
        self.path: Mapping[str, str] = request.path_params

    def ref(self, kind: Kind, record_id: str | None = None) -> Ref:
        """A record of the caller's namespace; by default, the one that the path names."""
        return Ref(self.namespace, kind, self.path["id"] if record_id is None else record_id)

    async def find(self, kind: Kind, record_id: str | None = None, pointer: str = "") -> Stored:
        return await records.get(self.store, self.ref(kind, record_id), pointer)

    def query(self, shape: type[Shape]) -> Shape:
        return decode_query(self._request.scope["query_string"], shape)

    async def body(self, shape: type[Shape]) -> Shape:
        body = b"".join([chunk async for chunk in self.chunks("max_body_bytes")])
        if len(body) < SMALL_BYTES:
            return decode_body(body, shape)
        return await asyncio.to_thread(decode_body, body, shape)

    async def chunks(self, limit: str) -> AsyncIterator[bytes]:
        """The body, refused as soon as it is known to pass the named limit."""
        announced, received = self._request.content_length or 0, 0
        self.limits.enforce(limit, announced, f"The body has {announced:,} bytes", status=413)
        try:
            async for chunk in self._request.stream():
                received += len(chunk)
                finding = f"The body has at least {received:,} bytes"
                self.limits.enforce(limit, received, finding, status=413)
                if chunk:
                    yield chunk
        except InternalServerException:
            raise Refusal("incomplete_body", "The body broke off.", status=400) from None


def json_answer(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Answer:
    """`value` is a struct, or JSON that has been encoded already."""
    body = value if isinstance(value, bytes) else msgspec.json.encode(value)
    return Response(body, status_code=status, media_type=JSON, headers=headers)


def buffer_answer(
    data: pa.Buffer, media_type: str, headers: dict[str, str] | None = None
) -> Answer:
    if len(data) < SMALL_BYTES:
        return Response(data.to_pybytes(), status_code=200, media_type=media_type, headers=headers)
    pieces = (data[at : at + CHUNK_BYTES].to_pybytes() for at in range(0, len(data), CHUNK_BYTES))
    headers = {"Content-Length": str(len(data)), **(headers or {})}
    return _streamed(pieces, media_type, headers)


def export_answer(pieces: Iterator[bytes], name: str, format: str) -> Answer:
    headers = None if format == "json" else attachment(f"{name}.{format}")
    return _streamed(pieces, MEDIA_TYPES[format], headers)


def _streamed(pieces: Iterator[bytes], media_type: str, headers: dict[str, str] | None) -> Answer:
    async def pull() -> AsyncIterator[bytes]:
        while piece := await asyncio.to_thread(lambda: next(pieces, b"")):
            yield piece

    async def let_go() -> None:
        """A download that breaks off would hold its buffers until the next full collection."""
        nonlocal pieces
        pieces = iter(())

    afterwards = BackgroundTask(let_go)
    return Stream(
        pull(), status_code=200, media_type=media_type, headers=headers, background=afterwards
    )


def attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{filename}"'}


def no_content() -> Answer:
    return Response(None, status_code=204)
