"""The files under `static`, read once. Only what is listed here is ever served."""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
    ".txt": "text/plain",
}


@dataclass(frozen=True)
class File:
    text: str
    media_type: str
    etag: str


@cache
def static_files() -> dict[str, File]:
    """By `folder/name`."""
    paths = [path for path in STATIC.glob("*/*") if path.suffix in MEDIA_TYPES]
    return {path.relative_to(STATIC).as_posix(): _read(path) for path in paths}


def _read(path: Path) -> File:
    text = path.read_text("utf-8")
    return File(text, MEDIA_TYPES[path.suffix], f'"{sha256(text.encode()).hexdigest()[:32]}"')
