"""One process's copies of remote blobs, on the local disk."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from foldwise.disk import own_folder

# A copy that was handed out a moment ago may not have been opened yet.
GRACE_SECONDS = 30


class DiskCache:
    def __init__(self, parent: Path, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._folder, _ = own_folder(parent)  # held until the process ends

    def path(self, key: str) -> Path:
        return self._folder / key.replace("/", ".")

    def touch(self, key: str) -> bool:
        try:
            os.utime(self.path(key))
        except FileNotFoundError:
            return False
        return True

    @contextmanager
    def adding(self, key: str) -> Iterator[Path]:
        draft = self._folder / f"{token_hex(8)}.draft"
        try:
            yield draft
            draft.replace(self.path(key))
        finally:
            draft.unlink(missing_ok=True)

    def drop(self, keys: Sequence[str] | None) -> None:
        """Remove these copies, or with None all of them."""
        for path in self._copies() if keys is None else map(self.path, keys):
            path.unlink(missing_ok=True)

    def trim(self) -> None:
        """Remove the copies that were used longest ago, until the rest fit."""
        copies = sorted(
            ((path.stat(), path) for path in self._copies()), key=lambda copy: copy[0].st_mtime
        )
        excess = sum(stat.st_size for stat, _ in copies) - self._most_bytes
        for stat, path in copies:
            if excess <= 0 or stat.st_mtime > time.time() - GRACE_SECONDS:
                break
            path.unlink(missing_ok=True)
            excess -= stat.st_size

    def _copies(self) -> list[Path]:
        return [path for path in self._folder.iterdir() if path.suffix != ".draft"]
