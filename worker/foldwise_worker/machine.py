"""How much of this machine the worker may use. A container's limits count."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import joblib
import psutil

CONTAINER = Path("/sys/fs/cgroup")


def cores(setting: int | None) -> int:
    return setting or int(joblib.cpu_count())


def memory_cap(setting: int | None) -> int:
    """The most that one unit may use: by default, three quarters of the memory."""
    return setting or _total_memory() * 3 // 4


def memory_share_in_use() -> float:
    memory = psutil.virtual_memory()
    used = memory.total - memory.available
    if _total_memory() < memory.total:
        used = int((CONTAINER / "memory.current").read_text())
    return used / _total_memory()


@cache
def _total_memory() -> int:
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int((CONTAINER / "memory.max").read_text()))
    return total
