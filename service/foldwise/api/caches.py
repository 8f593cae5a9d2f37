"""The last few tables and plans that this process opened. They are immutable and memory-mapped."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

import pyarrow as pa

from foldwise.store.blobs import Blob
from foldwise.store.store import Store

Key = TypeVar("Key")
Value = TypeVar("Value")


class LRUCache(dict[Key, Value]):
    """A dict that keeps only the entries that were used last."""

    def __init__(self, most: int) -> None:
        self._most = most

    def keep(self, key: Key, value: Value) -> Value:
        self.pop(key, None)
        self[key] = value
        if len(self) > self._most:
            del self[next(iter(self))]
        return value


class BlobCache(Generic[Value]):
    """Parsed blobs. One is dropped when it is deleted from storage."""

    def __init__(self, store: Store, parse: Callable[[pa.Buffer], Value], most: int) -> None:
        self._store, self._parse = store, parse
        self._open: LRUCache[str, Value] = LRUCache(most)
        store.signals.on("swept", self._forget)

    async def open(self, blob: Blob) -> Value:
        value = self._open.get(blob.key)
        if value is None:
            value = await asyncio.to_thread(self._parse, await self._store.load(blob))
        return self._open.keep(blob.key, value)

    def _forget(self, keys: str | None) -> None:
        for key in list(self._open) if keys is None else keys.split():
            self._open.pop(key, None)
