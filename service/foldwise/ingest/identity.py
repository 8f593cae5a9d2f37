"""A dataset's id, which follows from its bytes and its read options."""

from hashlib import sha256

import msgspec
from msgspec.structs import asdict, replace

from foldwise.contract.datasets import Format, ReadOptions

# The first bytes of these files do not tell their format.
SUFFIXES: dict[str, Format] = {
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
# Formats that a file is read as anyway, so that naming one makes no new dataset.
_EVIDENT = ("csv", "parquet", "arrow", "xlsx")


def dataset_ids(digest: bytes, options: ReadOptions) -> tuple[str, str]:
    """The usual id, and the one to use if that belongs to the same bytes in another format."""
    plain = replace(options, format=None) if options.format in _EVIDENT else options
    return _id(digest, plain), _id(digest, options)


def _id(digest: bytes, options: ReadOptions) -> str:
    # Only the options that are set, so that adding an option to foldwise changes no id.
    unset = ReadOptions()
    given = {name: it for name, it in asdict(options).items() if it != getattr(unset, name)}
    return sha256(digest + msgspec.json.encode(given, order="sorted")).hexdigest()[:32]
