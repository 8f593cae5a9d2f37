"""Flushing and locking local files."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path


def flush(path: Path) -> None:
    """Make a file or folder survive a power cut, if it still exists."""
    with suppress(FileNotFoundError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def lock(folder: Path) -> int | None:
    """A descriptor that holds the folder until all its copies are closed; None if it is held."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor
