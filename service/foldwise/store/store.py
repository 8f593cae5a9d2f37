"""One process's handle on Redis and storage."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from secrets import token_hex

import pyarrow as pa

from foldwise.settings import CannotStart, Settings
from foldwise.store.blobs import Blob, Writer, mapped, open_blobs, storage_errors
from foldwise.store.database import Database
from foldwise.store.errors import FileMissing, RedisDown, StorageDown
from foldwise.store.signals import Signals

# The version of every record and blob that is written. Raise it when an older foldwise could
# misread them, and keep reading the versions before it.
FORMAT = 2

# A blob that has found no owner after this long was left by a process that died.
RESERVATION_MS = 3_600_000
SWEEP_BATCH = 500


class Store:
    def __init__(self, settings: Settings) -> None:
        if settings.redis_url is None:
            raise CannotStart("Set `FOLDWISE_REDIS_URL`, or use `foldwise serve`.")
        try:
            self.database = Database(settings.redis_url)
        except ValueError:
            raise CannotStart("`FOLDWISE_REDIS_URL` is not a valid Redis URL.") from None
        self.run = self.database.run
        self.blobs = open_blobs(settings)
        self.signals = Signals(self.database.redis)
        self.signals.on("swept", self._forget)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores = [asyncio.create_task(self.signals.listen()), asyncio.create_task(self._tidy())]
        try:
            yield
        finally:
            for chore in chores:
                chore.cancel()
            await asyncio.wait(chores)
            self._forget(None)
            with suppress(StorageDown):
                self.blobs.tidy()
            await self.database.redis.aclose()

    async def save(self, owner: str, writers: Mapping[str, Writer]) -> dict[str, Blob]:
        """Write blobs. They are orphans until a command gives them to a record."""
        keys = {name: f"v{FORMAT}/{owner}.{token_hex(8)}" for name in writers}
        if not keys:
            return {}
        await self.run("reserve", keys=list(keys.values()), ms=RESERVATION_MS)
        try:
            return await asyncio.to_thread(
                lambda: {name: self.blobs.write(keys[name], writers[name]) for name in keys}
            )
        except StorageDown:
            await self.run("abandon", keys=list(keys.values()))
            raise

    async def fetch(self, blob: Blob) -> Path:
        """A local file with the blob's bytes."""
        try:
            if self.blobs.at_hand(blob):
                return self.blobs.fetch(blob)
            return await asyncio.to_thread(self.blobs.fetch, blob)
        except StorageDown as outage:
            if isinstance(outage.__cause__, FileNotFoundError) and await self._is_owned(blob):
                raise FileMissing(blob.key) from None
            raise

    async def load(self, blob: Blob) -> pa.Buffer:
        path = await self.fetch(blob)
        with storage_errors():
            return mapped(path)

    async def sweep(self) -> None:
        """Delete the blobs that no record owns any more."""
        while due := await self.run("orphans", most=SWEEP_BATCH):
            keys = [key.decode() for key in due]
            await asyncio.to_thread(self.blobs.delete, keys)
            await self.run("swept", keys=keys)

    async def try_sweep(self) -> None:
        """Sweep, or leave it to the next sweep."""
        with suppress(RedisDown, StorageDown):
            await self.sweep()

    async def _is_owned(self, blob: Blob) -> bool:
        """False if the blob's record was deleted after it was read."""
        owner = blob.key.partition("/")[2].partition(".")[0]
        return blob.pointer().encode() in await self.run("read", ref=owner)

    def _forget(self, keys: str | None) -> None:
        with suppress(StorageDown):
            self.blobs.forget(None if keys is None else keys.split())

    async def _tidy(self) -> None:
        while True:
            await asyncio.sleep(1)
            with suppress(StorageDown):
                await asyncio.to_thread(self.blobs.tidy)
