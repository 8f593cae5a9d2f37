"""Group ids, from one column or several, and the hash that lets anyone check a side's groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.contract.base import label_text
from foldwise.contract.problems import Refusal
from foldwise.planning.folds import Integers, Rows
from foldwise.planning.wording import these_rows
from foldwise.tables import Column, Table

POINTER = "/cv_config/group_column"

GroupId = str | tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Groups:
    """`codes` ranks each dataset row's group by its columns' values; -1 where one is missing."""

    columns: Sequence[Column]
    codes: NDArray[np.int32]
    count: int

    @classmethod
    def read(cls, table: Table, names: str | list[str], pointer: str = POINTER) -> "Groups":
        columns: list[Column] = []
        for name in column_names(names):
            if (column := table.column(name, "group", pointer)) in columns:
                detail = f"`group_column` names `{column.name}` twice. Name each column once."
                raise Refusal("invalid_setting", detail, pointer)
            columns.append(column)
        codes, count = columns[0].codes(), columns[0].distinct
        for column in columns[1:]:
            known = (codes >= 0) & (column.codes() >= 0)
            combined = codes[known].astype(np.int64) * column.distinct + column.codes()[known]
            distinct, ranks = np.unique(combined, return_inverse=True)
            codes, count = np.full(table.rows, -1, np.int32), len(distinct)
            codes[known] = ranks
        return cls(columns, codes, count)

    @property
    def name(self) -> str:
        return " + ".join(f"`{column.name}`" for column in self.columns)

    def require_ids(self, rows: Rows, pointer: str = POINTER) -> None:
        for column in self.columns:
            if column.missing and len(lacking := rows[column.codes().take(rows) < 0]):
                detail = (
                    f"Every row needs a group, but `{column.name}` has no value in "
                    f"{these_rows(lacking)}. Fill them in, or remove those rows."
                )
                raise Refusal("missing_group", detail, pointer)

    def ids(self, tally: Integers) -> list[GroupId]:
        """The ids that a tally counts at least once, as text, sorted by code point."""
        order, ids = self._in_text_order
        chosen: list[GroupId] = ids.compress(tally.take(order) > 0).tolist()
        return chosen

    def sha256(self, tally: Integers) -> str:
        return sha256(msgspec.json.encode(self.ids(tally))).hexdigest()

    @cached_property
    def _in_text_order(self) -> tuple[Integers, NDArray[np.object_]]:
        parts = [_as_text(column) for column in self.columns]
        if len(parts) > 1:
            # The spare last place takes the rows whose code is -1.
            example = np.empty(self.count + 1, np.intp)
            example[self.codes] = np.arange(len(self.codes))
            parts = [
                text.take(column.codes()[example[:-1]])
                for text, column in zip(parts, self.columns, strict=True)
            ]
        keys = [(str(place), "ascending") for place in range(len(parts))]
        order = pc.sort_indices(pa.table(parts, names=[name for name, _ in keys]), keys)
        texts = [part.take(order).to_pylist() for part in parts]
        ids = texts[0] if len(texts) == 1 else zip(*texts, strict=True)
        return order.to_numpy().astype(np.intp), np.fromiter(ids, object, self.count)


def column_names(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else names or []


def _as_text(column: Column) -> pa.Array:
    if column.type in ("text", "integer"):
        return column.levels().cast(pa.string())
    return pa.array([label_text(label) for label in column.labels()], pa.string())
