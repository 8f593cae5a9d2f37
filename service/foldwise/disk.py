"""Flushing and locking local files, and folders that a killed process does not leave for good."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

TEMPORARY = "foldwise.tmp-"
# The path of a socket file may have about 100 bytes.
LONGEST_SOCKET_PARENT = 55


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


def own_folder(parent: Path, prefix: str = "") -> tuple[Path, int]:
    """A new folder and the lock on it. Those of processes that have ended are removed."""
    for other in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            # One that is empty and new may be about to be locked.
            settled = any(other.iterdir()) or other.stat().st_mtime < time.time() - 60
            if settled and (held := lock(other)) is not None:
                shutil.rmtree(other, ignore_errors=True)
                os.close(held)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    held = lock(folder)
    assert held is not None
    return folder, held


@contextmanager
def temporary_folder(for_sockets: bool = False) -> Iterator[Path]:
    """Removed after the block or, if this process is killed, by the next one that makes one."""
    parent = Path(tempfile.gettempdir())
    if for_sockets and len(bytes(parent)) > LONGEST_SOCKET_PARENT:
        parent = Path("/tmp")
    folder, held = own_folder(parent, TEMPORARY)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(held)
