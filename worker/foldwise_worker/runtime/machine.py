"""How much of this machine the worker may use. A container's limits count."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import joblib
import psutil


def cores(setting: int | None) -> int:
    return setting or int(joblib.cpu_count())


@cache
def memory_cap(setting: int | None) -> int:
    """The most that one unit may use: by default, three quarters of the memory."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return setting or total * 3 // 4
