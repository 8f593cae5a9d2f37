"""The commonest preprocessing, with no DataFrame and no copies in between.

It covers steps on plain columns, and then plain one-hot encoding. That is a look-up of each code's
column, and is written straight into the model's matrix.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from foldwise.planning import Rows
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout, Matrix, PlacedStep, Slot
from foldwise.recipes.steps import build_step, reads_words

# A matrix is filled this many rows at a time, which stay in the processor's cache.
CHUNK_ROWS = 2048


class _OneHot(NamedTuple):
    """For each row, which of `width` columns holds its 1; or -1 if training lacked its value."""

    columns: NDArray[np.intp]
    width: int


Values = NDArray[Any] | _OneHot


class DirectMatrix:
    """A transformer from row numbers to the matrix."""

    def __init__(
        self,
        layout: Layout,
        steps: list[PlacedStep],
        matrix: Matrix,
        context: Context,
        order: Literal["C", "F"] = "C",
    ) -> None:
        self._sources = layout.sources if matrix.slots else {}
        self._steps, self._matrix, self._context, self._order = steps, matrix, context, order
        self._transformers: dict[PlacedStep, Any] = {}
        self._seen: dict[Slot, NDArray[np.bool_]] = {}

    @staticmethod
    def suits(layout: Layout, steps: list[PlacedStep], training_rows: int) -> bool:
        encoded: set[Slot] = set()
        for placed in steps:
            if _is_plain_one_hot(placed):
                encoded.update(placed.outputs)
            elif placed.affected and (
                not encoded.isdisjoint(placed.inputs.slots)
                or placed.kind.makes_zeros
                or placed.step.params.get("add_indicator")
                or reads_words(placed.step)
            ):
                return False
        # An imputer drops a column that is empty in the training rows.
        return not steps or all(it.missing < training_rows for it in layout.sources.values())

    def fit_transform(self, rows: Rows, y: Any = None) -> Any:
        return self._encode(rows, y)

    def transform(self, rows: Rows) -> Any:
        return self._encode(rows, None)

    def _encode(self, rows: Rows, y: Any) -> Any:
        """The first call fits each step."""
        rows = rows.astype(np.intp, copy=False)
        columns: dict[Slot, list[Any]] = {
            slot: [(column.codes() if slot.is_text else column.numbers()).take(rows)]
            for slot, column in self._sources.items()
        }
        for placed in self._steps:
            slots = placed.affected
            if _is_plain_one_hot(placed):
                columns |= {slot: [self._one_hot(slot, *columns[slot])] for slot in slots}
            elif any(columns[slot] for slot in slots):
                self._apply(placed, columns, y)
            made = [columns.pop(slot) for slot in placed.inputs.slots]
            columns.update(zip(placed.outputs, made, strict=False))
            del made  # or it would keep these columns alive during the next step
        parts = [column for slot in self._matrix.slots for column in columns.pop(slot)]
        return _sparse(parts, len(rows)) if self._matrix.sparse else self._dense(parts, len(rows))

    def _one_hot(self, slot: Slot, codes: NDArray[Any]) -> _OneHot:
        codes = codes.astype(np.intp, copy=False)  # an imputer gives floats
        if slot not in self._seen:
            # The code of a missing value is -1, so it takes the last place, as in scikit-learn.
            self._seen[slot] = np.zeros(slot.distinct + 1, bool)
            self._seen[slot][codes] = True
        seen = self._seen[slot]
        return _OneHot(np.where(seen, seen.cumsum() - 1, -1).take(codes), int(seen.sum()))

    def _apply(self, placed: PlacedStep, columns: dict[Slot, list[Any]], y: Any) -> None:
        """Put the step's outputs in the place of its inputs. Mixed ones go to the first."""
        slots = placed.affected
        owners = np.repeat(np.arange(len(slots)), [len(columns[slot]) for slot in slots])
        X = np.stack([_floats(slot, it) for slot in slots for it in columns.pop(slot)]).T
        if placed in self._transformers:
            X = self._transformers[placed].transform(X)
        else:
            self._transformers[placed] = build_step(placed.step, self._context)
            X = self._transformers[placed].fit_transform(X, y)
        if placed.kind.gives == "some":
            owners = owners[self._transformers[placed].get_support()]
        elif placed.kind.gives == "mixed":
            owners = np.zeros(X.shape[1], int)
        else:
            owners = owners.repeat(X.shape[1] // len(owners))
        columns |= {slot: [] for slot in slots}
        for owner, column in zip(owners, X.T, strict=True):
            columns[slots[owner]].append(column)

    def _dense(self, parts: list[Values], rows: int) -> NDArray[np.float64]:
        starts = _starts(parts)
        matrix = np.zeros((rows, starts[-1]), order=self._order)
        size = CHUNK_ROWS if self._order == "C" else rows
        for chunk in (slice(first, first + size) for first in range(0, rows, size)):
            block = matrix[chunk]
            for start, part in zip(starts, parts, strict=False):
                if isinstance(part, _OneHot):
                    known = np.flatnonzero(part.columns[chunk] >= 0)
                    block[known, start + part.columns[chunk][known]] = 1
                else:
                    block[:, start] = part[chunk]
        return matrix


def _sparse(parts: list[Values], rows: int) -> sparse.csr_matrix:
    """Each part has at most one entry in a row."""
    starts = _starts(parts)
    entries = [it.columns >= 0 if isinstance(it, _OneHot) else it for it in parts]
    columns = np.tile(np.array(starts[:-1], np.int32), (rows, 1))
    for position, part in enumerate(parts):
        if isinstance(part, _OneHot):
            columns[:, position] += np.maximum(part.columns, 0)
    data = np.stack(entries, axis=1, dtype=float).ravel()
    row_starts = np.arange(rows + 1) * len(parts)
    matrix = sparse.csr_matrix((data, columns.ravel(), row_starts), shape=(rows, starts[-1]))
    matrix.eliminate_zeros()
    return matrix


def _starts(parts: list[Values]) -> list[int]:
    starts: list[int] = np.cumsum([0, *(getattr(part, "width", 1) for part in parts)]).tolist()
    return starts


def _floats(slot: Slot, values: NDArray[Any]) -> NDArray[Any]:
    return np.where(values < 0, np.nan, values) if slot.is_text else values


def _is_plain_one_hot(placed: PlacedStep) -> bool:
    is_plain = placed.step.params == {"handle_unknown": "ignore"}
    on_text = all(slot.is_text for slot in placed.inputs.slots)
    return placed.step.type == "one_hot_encoder" and is_plain and on_text
