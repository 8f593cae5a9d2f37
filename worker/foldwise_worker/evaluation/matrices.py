"""Running a layout's stages on some rows, to get the model's matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from foldwise.contract.problems import listing
from foldwise.planning import Rows
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Intake, Layout, Slot, Stage, origins_of
from foldwise.recipes.steps import STEPS, build_step
from foldwise.tables import Table
from foldwise_worker.evaluation.one_hot import CodeEncoder

Matrix = Any


class Span(NamedTuple):
    """Where a slot's columns lie in the output of the stage that made it."""

    stage: Stage
    start: int
    stop: int


@dataclass(frozen=True)
class Preprocessor:
    """A fitted layout.

    Unless `words` is set, text goes to scikit-learn as its rank among the column's values. Encoders
    and imputers see only order and identity, so they learn the same, many times faster.
    """

    layout: Layout
    words: bool
    # A stage is absent if the steps before it left it no column.
    transformers: dict[Stage, Any]
    spans: dict[Slot, Span]
    sparse_stages: set[Stage]

    def transform(self, table: Table, rows: Rows) -> Matrix:
        def apply(stage: Stage, matrix: Matrix) -> Matrix:
            return self.transformers[stage].transform(matrix) if matrix.shape[1] else matrix

        return _run(self, table, rows, apply)

    def width(self, slot: Slot) -> int:
        span = self.spans.get(slot)
        return span.stop - span.start if span else 1


def fit_layout(
    layout: Layout, words: bool, table: Table, rows: Rows, context: Context
) -> tuple[Preprocessor, Matrix]:
    """Fit fresh transformers on these rows alone, and give the rows' matrix."""
    fitted = Preprocessor(layout, words, {}, {}, set())

    def fit(stage: Stage, matrix: Matrix) -> Matrix:
        edges = [0] * (len(stage.outputs) + 1)
        if matrix.shape[1]:
            # An imputer drops a column that is empty in the training rows.
            is_whole = matrix.shape[1] == len(stage.intake.slots)
            coded = is_whole and not words and CodeEncoder.suits(stage)
            transformer = CodeEncoder(stage) if coded else build_step(stage.step, context)
            fitted.transformers[stage] = transformer
            try:
                matrix = transformer.fit_transform(matrix, context.y)
            except ValueError as error:
                columns = listing(origins_of(stage.intake.slots))
                raise ValueError(f"`{stage.step.type}` on {columns}: {error}") from error
            edges = [*_output_starts(fitted, stage)[: len(stage.outputs)], matrix.shape[1]]
        for position, slot in enumerate(stage.outputs):
            fitted.spans[slot] = Span(stage, edges[position], edges[position + 1])
        if sparse.issparse(matrix):
            fitted.sparse_stages.add(stage)
        return matrix

    return fitted, _run(fitted, table, rows, fit)


def _output_starts(fitted: Preprocessor, stage: Stage) -> list[int]:
    widths = STEPS[stage.step.type].widths
    if widths is None:
        return [0]
    input_starts = np.cumsum([0, *map(fitted.width, stage.intake.slots)])
    starts: list[int] = np.append(0, widths(fitted.transformers[stage]).cumsum())[
        input_starts
    ].tolist()
    return starts


def _run(
    fitted: Preprocessor, table: Table, rows: Rows, apply: Callable[[Stage, Matrix], Matrix]
) -> Matrix:
    rows = rows.astype(np.intp, copy=False)
    # Each slot is read once, so a stage's output is freed as soon as its last slot is popped.
    unread: dict[Slot, Matrix] = {}

    def gather(intake: Intake, order: Any) -> Matrix:
        def read(first: Slot, last: Slot) -> Matrix:
            if first not in fitted.spans:
                return _column(table, first, rows, fitted.words)
            start, stop, matrix = fitted.spans[first].start, fitted.spans[last].stop, unread[first]
            return matrix if stop - start == matrix.shape[1] else matrix[:, start:stop]

        runs = _runs(intake.slots, fitted.spans)
        parts = (read(*run) for run in runs)
        if intake.sparse:
            blocks = [sparse.csr_matrix(part, dtype=float) for part in parts]
            matrix = sparse.hstack(blocks, format="csr")
        else:
            has_words = fitted.words and any(slot.is_text for slot in intake.slots)
            shape = len(rows), sum(map(fitted.width, intake.slots))
            matrix = _side_by_side(parts, shape, object if has_words else float, order)
        for slot in intake.slots:
            unread.pop(slot, None)
        return matrix

    def run(stage: Stage) -> None:
        output = apply(stage, gather(stage.intake, "F"))
        if sparse.issparse(output) and not _read_whole(stage, fitted.layout):
            output = output.tocsc()
        unread.update(dict.fromkeys(stage.outputs, output))

    for stage in fitted.layout.stages:
        run(stage)
    return gather(fitted.layout.intake, "C")


def _read_whole(stage: Stage, layout: Layout) -> bool:
    """Whether the model takes a stage's outputs as one block, so that none is cut out by column."""
    slots, outputs = layout.intake.slots, stage.outputs
    return outputs[0] in slots and slots[slots.index(outputs[0]) :][: len(outputs)] == outputs


def _runs(slots: list[Slot], spans: dict[Slot, Span]) -> list[tuple[Slot, Slot]]:
    """Give the first and last of each run of slots that lie side by side in one matrix."""
    runs: list[tuple[Slot, Slot]] = []
    for slot in slots:
        before, span = spans.get(runs[-1][1]) if runs else None, spans.get(slot)
        if before and span and before.stage is span.stage and before.stop == span.start:
            runs[-1] = runs[-1][0], slot
        else:
            runs.append((slot, slot))
    return runs


def _side_by_side(parts: Any, shape: tuple[int, int], dtype: type, order: Any) -> Matrix:
    matrix: NDArray[Any] = np.zeros(shape, dtype, order)
    start = 0
    for part in parts:
        if sparse.issparse(part):
            cells = part.tocoo(copy=False)
            matrix[:, start:][cells.row, cells.col] = cells.data
        elif part.shape == shape:
            return part.astype(dtype, copy=False)
        else:
            matrix[:, start : start + part.shape[1]] = part
        start += part.shape[1]
    return matrix


def _column(table: Table, slot: Slot, rows: Rows, words: bool) -> Matrix:
    column = table[slot.origins[0]]
    if not slot.is_text:
        return column.numbers().take(rows)[:, None]
    values = column.levels().to_numpy(zero_copy_only=False) if words else np.arange(column.distinct)
    # The code of a missing value is -1, which picks the NaN at the end.
    return np.append(values, np.nan).take(column.codes().take(rows))[:, None]
