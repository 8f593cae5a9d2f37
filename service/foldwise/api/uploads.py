"""Receiving a file: hashed and written to disk as it arrives, raw or out of a multipart form."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import PurePosixPath
from typing import IO

import multipart

from foldwise.api.call import SMALL_BYTES, Call
from foldwise.contract.datasets import Format
from foldwise.contract.problems import Refusal
from foldwise.ingest import SUFFIXES
from foldwise.store.blobs import storage_errors

BATCH_BYTES = 4 * 1024 * 1024

FORMATS: dict[str, Format] = {
    "text/tab-separated-values": "tsv",
    "application/json": "json",
    "application/jsonl": "jsonl",
    "application/x-ndjson": "jsonl",
    "application/vnd.apache.parquet": "parquet",
    "application/x-parquet": "parquet",
    "application/vnd.apache.arrow.file": "arrow",
    "application/vnd.apache.arrow.stream": "arrow",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
}


class Upload:
    """`format` is what the request's own labels say, if they do."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.size = 0
        self.digest = sha256()
        self.format: Format | None = None

    async def receive(self, call: Call) -> None:
        media_type, options = multipart.parse_options_header(call.headers.get("content-type", ""))
        chunks = call.chunks("max_upload_bytes")
        if media_type == "multipart/form-data":
            chunks = self._file_part(chunks, options.get("boundary", ""))
        else:
            self.format = FORMATS.get(media_type)

        batch: list[bytes] = []
        stored = 0
        writing: asyncio.Future[None] | None = None
        try:
            async for chunk in chunks:
                batch.append(chunk)
                self.size += len(chunk)
                if self.size - stored >= BATCH_BYTES:
                    if writing:
                        await writing
                    # The next batch arrives while this one is hashed and written.
                    writing = asyncio.ensure_future(asyncio.to_thread(self._write, batch))
                    batch, stored = [], self.size
        finally:
            if writing:
                await writing
        if self.size < SMALL_BYTES:
            self._write(batch)
        else:
            await asyncio.to_thread(self._write, batch)

    @storage_errors()
    def _write(self, batch: list[bytes]) -> None:
        joined = b"".join(batch)
        self.digest.update(joined)
        self.file.write(joined)
        self.file.flush()

    async def _file_part(self, chunks: AsyncIterator[bytes], boundary: str) -> AsyncIterator[bytes]:
        found = False
        try:
            with multipart.PushMultipartParser(boundary) as parser:
                async for chunk in chunks:
                    for event in parser.parse(chunk):
                        if isinstance(event, multipart.MultipartSegment):
                            if found or event.name != "file":
                                raise _bad_form(f"it also has a part `{str(event.name)[:200]}`")
                            found = True
                            suffix = PurePosixPath(event.filename or "").suffix.lower()
                            self.format = SUFFIXES.get(suffix) or FORMATS.get(
                                event.content_type or ""
                            )
                        elif event:
                            yield event
        except multipart.MultipartError as error:
            raise _bad_form(f"it cannot be read ({error})") from None
        if not found:
            raise _bad_form("it has no part")


def _bad_form(reason: str) -> Refusal:
    detail = (
        f"A multipart upload has one part, named `file`, but {reason}. Read options go in the "
        "query string."
    )
    return Refusal("invalid_upload", detail)


@contextmanager
def spooled(call: Call) -> Iterator[Upload]:
    """The file has no name, so nothing is left of it however the request or the process ends."""
    with storage_errors(), tempfile.TemporaryFile(dir=call.service.spool) as file:
        yield Upload(file)
