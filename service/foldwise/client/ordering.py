"""Noticing that a DataFrame holds a plan's rows in another order."""

from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from foldwise.client.errors import Refused
from foldwise.client.uploading import arrow_table


class Digest(NamedTuple):
    """A column's values, hashed in two ways."""

    in_any_order: int
    in_order: bytes


def digests(table: Any) -> dict[str, Digest]:
    """One for each column. Files and arrays have none."""
    if not (hasattr(table, "columns") and hasattr(table, "shape")):
        return {}
    from pandas.util import hash_array
    from pyarrow.types import is_nested

    found = {}
    with suppress(Refused):  # scikit-learn takes tables that foldwise could not
        arrow = arrow_table(table)
        for name, column in zip(arrow.column_names, arrow.columns, strict=True):
            if not is_nested(column.type):  # lists and records have no hash
                hashes = hash_array(column.to_numpy())
                found[name] = Digest(int(hashes.sum()), sha256(hashes).digest())
    return found


def reordered_column(planned: dict[str, Digest], table: Any) -> str | None:
    """A column with the planned values in other places. One with other values proves nothing."""
    for name, now in (digests(table) if planned else {}).items():
        then = planned.get(name, now)
        if then.in_any_order == now.in_any_order and then.in_order != now.in_order:
            return name
    return None
