"""What one API process holds."""

import asyncio
import os

from foldwise.api.access import Access
from foldwise.api.caches import BlobCache, LRUCache
from foldwise.api.telemetry import Metrics
from foldwise.contract.checks import Check
from foldwise.planning import SplitPlan
from foldwise.settings import Settings
from foldwise.store.signals import Watchers
from foldwise.store.store import Store
from foldwise.tables import Table


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.access = Access(settings)
        self.metrics = Metrics()
        self.store = Store(settings)
        self.spool = settings.folder("uploads")
        self.tables = BlobCache(self.store, Table.open, most=4)
        self.plans = BlobCache(self.store, SplitPlan.open, most=8)
        self.planned: LRUCache[bytes, tuple[str, list[Check]]] = LRUCache(1024)
        self.endings = Watchers(self.store.signals, "finished")
        self.changes = Watchers(self.store.signals, "finished", "progress")
        # Parsing takes several times a file's size in memory, so large files take turns.
        self.large_reads = asyncio.Semaphore(min(os.cpu_count() or 1, 4))
        self.storage_probe: asyncio.Task[bool] | None = None
        self.closing = False

    def stop_waiting(self) -> None:
        """Answer long polls and end event streams, so that the process can stop."""
        self.closing = True
        self.endings.wake(None)
        self.changes.wake(None)
