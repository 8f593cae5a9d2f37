"""Reading the spec of a job that an earlier release stored."""

from typing import Any

import msgspec

from foldwise.engine.spec import JobSpec


def decode_spec(stored: bytes | msgspec.Raw) -> JobSpec:
    document = msgspec.json.decode(stored)
    for unit in (unit for stage in document["stages"] for unit in stage):
        unit[:] = (_from_format_1(piece) if isinstance(piece, str) else piece for piece in unit)
    return msgspec.convert(document, JobSpec)


def _from_format_1(name: str) -> dict[str, Any]:
    """Format 1 has only a piece's name, such as `fold:3`."""
    piece, _, fold = name.partition(":")
    return {"piece": piece, "fold": int(fold)} if fold else {"piece": piece}
