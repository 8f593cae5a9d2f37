"""Immutable files, in a local folder or on S3. Every method blocks.

A key is written once and never used again, and no record names it until it is whole. So
nobody meets a partial blob, and a copy of one cannot go stale.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from queue import SimpleQueue
from secrets import token_hex
from typing import Self
from urllib.parse import unquote

import pyarrow as pa
from obstore.exceptions import BaseError
from obstore.store import S3Store

from foldwise import logs
from foldwise.contract.base import Record
from foldwise.contract.problems import Refusal
from foldwise.disk import flush
from foldwise.settings import CannotStart, Settings
from foldwise.store.cache import DiskCache
from foldwise.store.errors import StorageDown

Writer = Callable[[pa.NativeFile], object]


class Blob(Record):
    key: str
    size: int

    def pointer(self) -> str:
        """The form that Redis holds."""
        return f"{self.key}|{self.size}"

    @classmethod
    def at(cls, pointer: bytes) -> Self:
        key, size = pointer.decode().split("|")
        return cls(key=key, size=int(size))


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, BaseError) as error:
        # An S3 error goes on to quote the server's answer, which may name the credentials.
        logs.warn("storage_failed", cause=re.split("[<\n]", str(error))[0])
        raise StorageDown(error) from error


def mapped(path: Path | str) -> pa.Buffer:
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()


def _fill(path: Path, write: Writer) -> int:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with pa.OSFile(str(path), "w") as sink:
            write(sink)
        return path.stat().st_size
    except BaseException:
        path.unlink(missing_ok=True)
        raise


class FolderBlobs:
    """Blobs that are read where they lie."""

    def __init__(self, root: Path) -> None:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._root = root
        self._unflushed: SimpleQueue[Path] = SimpleQueue()

    @storage_errors()
    def write(self, key: str, write: Writer) -> Blob:
        size = _fill(self._root / key, write)
        self._unflushed.put(self._root / key)
        return Blob(key=key, size=size)

    @storage_errors()
    def fetch(self, blob: Blob) -> Path:
        path = self._root / blob.key
        if (size := path.stat().st_size) != blob.size:
            detail = (
                f"The stored file `{blob.key}` has {size:,} of its {blob.size:,} bytes. Restore "
                "it from a backup, or delete what it belongs to and send that again."
            )
            raise Refusal("storage_damaged", detail, status=500)
        return path

    def at_hand(self, blob: Blob) -> bool:
        return True

    @storage_errors()
    def delete(self, keys: Sequence[str]) -> None:
        for key in keys:
            (self._root / key).unlink(missing_ok=True)

    def forget(self, keys: Sequence[str] | None) -> None:
        """There are no copies to drop."""

    @storage_errors()
    def tidy(self) -> None:
        """Flush new files to the disk, which answers do not wait for."""
        paths = [self._unflushed.get() for _ in range(self._unflushed.qsize())]
        for path in [*paths, *{path.parent for path in paths}]:
            flush(path)


class S3Blobs:
    """Blobs that are read from a copy on the local disk."""

    def __init__(self, url: str, cache: DiskCache) -> None:
        self._cache = cache
        self._bucket = S3Store.from_url(
            url,
            client_options={
                "allow_http": True,  # only an endpoint that the operator wrote as `http://`
                "timeout": timedelta(hours=1),
                "read_timeout": timedelta(seconds=30),
            },
            retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
        )

    @storage_errors()
    def write(self, key: str, write: Writer) -> Blob:
        with self._cache.adding(key) as path:
            size = _fill(path, write)
            self._bucket.put(key, path)
        return Blob(key=key, size=size)

    @storage_errors()
    def fetch(self, blob: Blob) -> Path:
        def download(sink: pa.NativeFile) -> None:
            for chunk in self._bucket.get(blob.key):
                sink.write(chunk)

        if not self.at_hand(blob):
            with self._cache.adding(blob.key) as path:
                _fill(path, download)
        return self._cache.path(blob.key)

    def at_hand(self, blob: Blob) -> bool:
        return self._cache.touch(blob.key)

    @storage_errors()
    def delete(self, keys: Sequence[str]) -> None:
        self.forget(keys)
        self._bucket.delete(keys)

    @storage_errors()
    def forget(self, keys: Sequence[str] | None) -> None:
        self._cache.drop(keys)

    @storage_errors()
    def tidy(self) -> None:
        self._cache.trim()


Blobs = FolderBlobs | S3Blobs


def open_blobs(settings: Settings) -> Blobs:
    url = settings.storage_url
    try:
        if url is None:
            return FolderBlobs(settings.folder("blobs"))
        if url.startswith("file://"):
            return FolderBlobs(Path(unquote(url.removeprefix("file://"))))
        return S3Blobs(url, DiskCache(settings.folder("cache"), settings.cache_bytes))
    except (OSError, BaseError) as error:
        raise CannotStart(f"Cannot use `FOLDWISE_STORAGE_URL`: {error}.") from None


def is_writable(blobs: Blobs) -> bool:
    key = f"probe-{token_hex(8)}"
    try:
        blobs.write(key, lambda sink: sink.write(b"."))
        blobs.delete([key])
    except StorageDown:
        return False
    return True
