"""Compiling a layout and a model into one scikit-learn pipeline of stock parts.

    read -> a step for each that takes some columns -> columns -> those that take all -> model

Up to `columns` the data is a DataFrame. Steps pick their columns by name there, because how many
an earlier step leaves is known only once it is fitted. `columns` puts them back in the dataset's
order, as one matrix. Encoders and sparse steps, whose output is too wide for a DataFrame, are
deferred: they run inside whichever step reads them.
"""

import re
from collections.abc import Iterator
from itertools import count
from operator import methodcaller
from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.pipeline import Pipeline

from foldwise.contract.recipes import Model
from foldwise.recipes.building import build_model
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout, Matrix, PlacedStep, Slot
from foldwise.recipes.raw_columns import applying, by_kind, reader
from foldwise.recipes.steps import build_step, lists_by_column

Steps = list[tuple[str, Any]]


def compile_pipeline(layout: Layout, model: Model, context: Context) -> Pipeline:
    """The unfitted pipeline, from a DataFrame of raw columns to the model's answers."""
    steps: Steps = []
    if layout.model_inputs.slots:
        steps += [("read", reader(layout.sources.values())), *preprocessing(layout, context)]
    return Pipeline([*steps, ("model", final_step(layout, model, context))])


def final_step(layout: Layout, model: Model, context: Context) -> Any:
    return build_model(model, context.on_matrix(sparse=layout.model_inputs.sparse))


def preprocessing(layout: Layout, context: Context, *, for_new_rows: bool = True) -> Steps:
    """The steps between `read` and the model. Only new rows need an imputer that fills no gap."""
    on_frame, on_matrix = split_steps(layout, for_new_rows)
    frame, steps = _Frame(layout, context), []
    for placed in on_frame:
        if not (for_new_rows or placed.affected):
            frame.skip(placed)
        elif is_deferred(placed):
            frame.defer(placed)
        else:
            steps.append((placed.name, frame.apply(placed)))
    matrix = on_matrix[0].inputs if on_matrix else layout.model_inputs
    steps.append(("columns", frame.gather(matrix, prefixed=False)))
    needed = [placed for placed in on_matrix if for_new_rows or placed.affected]
    return steps + matrix_steps(needed, matrix.sparse, layout, context)


def split_steps(layout: Layout, for_new_rows: bool) -> tuple[list[PlacedStep], list[PlacedStep]]:
    """The steps before `columns`, and the last ones, which each take the whole matrix."""
    cut = len(layout.steps)
    for position, placed in reversed(list(enumerate(layout.steps))):
        if placed.takes_all and placed.kind.takes not in ("categories", "documents"):
            cut = position
        elif for_new_rows or placed.affected:
            break
    return layout.steps[:cut], layout.steps[cut:]


def matrix_steps(placed: list[PlacedStep], sparse: bool, layout: Layout, context: Context) -> Steps:
    """Steps that each take the whole matrix, which is made dense for the first that needs it."""
    steps: Steps = []
    for each in [*placed, None]:
        if sparse and not (each.inputs if each else layout.model_inputs).sparse:
            steps.append(("dense", applying(methodcaller("toarray"))))
        if each:
            steps.append((each.name, build_step(each.step, context)))
            sparse = each.inputs.sparse and each.kind.keeps_zeros
    return steps


def is_deferred(placed: PlacedStep) -> bool:
    return placed.kind.gives == "several" or placed.stays_sparse


class _Frame:
    """The DataFrame that passes from step to step, and how to find each slot in it."""

    def __init__(self, layout: Layout, context: Context) -> None:
        self._context = context
        slots = {column: slot for slot, column in layout.sources.items()}
        columns = [column for alike in by_kind(slots).values() for column in alike]
        self._taken = {column.name.partition("__")[0] for column in columns}
        # The slots that are in the frame, in its order, each with the pattern of its names.
        self._patterns = {slots[column]: re.escape(column.name) for column in columns}
        # The others: the step that will make each, and its place among that step's outputs.
        self._deferred: dict[Slot, tuple[PlacedStep, int]] = {}

    def skip(self, placed: PlacedStep) -> None:
        outputs = dict(zip(placed.inputs.slots, placed.outputs, strict=True))
        self._patterns = {outputs.get(slot, slot): it for slot, it in self._patterns.items()}
        self._deferred = {outputs.get(slot, slot): it for slot, it in self._deferred.items()}

    def defer(self, placed: PlacedStep) -> None:
        self._deferred |= {slot: (placed, at) for at, slot in enumerate(placed.outputs)}

    def apply(self, placed: PlacedStep) -> ColumnTransformer:
        """A step that runs on some columns of the frame, and passes the others through."""
        slots, mixes = placed.inputs.slots, placed.kind.gives == "mixed"
        sources, transformer = self._sources(slots), build_step(placed.step, self._context)
        any_order = placed.kind.gives == "one" and not _keeps_positions(placed)
        direct = sources == slots or (any_order and not any(map(self._deferred.get, slots)))
        patterns = {slot: self._patterns[slot] for slot in sources} if direct else {}
        if not direct:
            gathered = self.gather(placed.inputs, prefixed=True, patterns=patterns)
            transformer = Pipeline([("columns", gathered), (placed.step.type, transformer)])

        name = self._new_name(placed.step.type)
        if direct and not mixes:
            transformer.set_output(transform="pandas")
        else:
            transformer = _giving_frame((name, transformer, slice(None)), prefixed=mixes)
        part = (name, transformer, self._selector(sources))

        if mixes:
            made = {placed.outputs[0]: f"{name}__.*"}
        else:
            outputs = dict(zip(slots, placed.outputs, strict=False))
            made = {outputs[slot]: pattern for slot, pattern in patterns.items()}
            for indicators in placed.outputs[len(slots) :]:
                made[indicators] = f"missingindicator_(?:{'|'.join(patterns.values())})"
        for slot in sources:
            del self._patterns[slot]
        self._patterns = made | self._patterns
        return _giving_frame(part, remainder="passthrough")

    def gather(
        self, matrix: Matrix, prefixed: bool, patterns: dict[Slot, str] | None = None
    ) -> ColumnTransformer:
        """A step that gives these slots side by side. `patterns` gets their prefixed names."""
        parts = []
        for run in self._runs(matrix.slots, apart=prefixed):
            if run[0] in self._deferred:
                name = self._new_name(self._deferred[run[0]][0].step.type)
                parts.append((name, *self._run_deferred(run)))
            else:
                name = self._new_name("kept")
                kind = object if any(slot.is_text for slot in run) else float
                parts.append((name, applying(np.asarray, dtype=kind.__name__), self._selector(run)))
            if patterns is not None:
                patterns |= {slot: f"{name}__(?:{self._patterns.get(slot, '.*')})" for slot in run}
        return ColumnTransformer(
            parts,
            sparse_threshold=float(matrix.sparse),
            # Unlike False, this format lets two outputs have one name.
            verbose_feature_names_out=prefixed or "{feature_name}",
        )

    def _run_deferred(self, run: list[Slot]) -> tuple[Any, Any]:
        """The transformer that makes these outputs of one step, and the columns that it reads."""
        placed, places = self._deferred[run[0]][0], [self._deferred[slot][1] for slot in run]
        step, slots = placed.step, self._inputs_of(run)
        assert placed.kind.gives != "some" or run == placed.outputs, "a selector needs all inputs"
        lists = {name: [step.params[name][at] for at in places] for name in lists_by_column(step)}
        transformer = build_step(replace(step, params=step.params | lists), self._context)
        sources = self._sources(slots)
        if placed.kind.takes == "documents":  # a vectorizer takes one column, not a table
            prefix = slots[0].origins[0].replace("{", "{{").replace("}", "}}")
            transformer = ColumnTransformer(
                [("words", transformer, 0)],
                sparse_threshold=1,
                verbose_feature_names_out=prefix + "_{feature_name}",
            )
        if sources != slots:
            gathered = self.gather(Matrix(slots, placed.inputs.sparse), prefixed=False)
            transformer = Pipeline([("columns", gathered), (step.type, transformer)])
        return transformer, self._selector(sources)

    def _runs(self, slots: list[Slot], apart: bool) -> Iterator[list[Slot]]:
        """Cut the slots into runs that one part can give: in the frame's order, or from one step.

        With `apart`, each deferred slot that can be made alone is a run, so that it gets a name.
        """
        order = {slot: position for position, slot in enumerate(self._patterns)}

        def follows(slot: Slot, before: Slot) -> bool:
            if slot not in self._deferred or before not in self._deferred:
                return slot in order and before in order and order[before] < order[slot]
            placed = self._deferred[slot][0]
            together = not apart or placed.kind.gives == "some"
            return together and placed is self._deferred[before][0]

        start = 0
        for stop in range(1, len(slots) + 1):
            if stop == len(slots) or not follows(slots[stop], slots[stop - 1]):
                yield slots[start:stop]
                start = stop

    def _inputs_of(self, outputs: list[Slot]) -> list[Slot]:
        placed = self._deferred[outputs[0]][0]
        if placed.kind.gives == "mixed":
            return placed.inputs.slots
        return [placed.inputs.slots[self._deferred[slot][1]] for slot in outputs]

    def _sources(self, slots: list[Slot]) -> list[Slot]:
        """The slots in the frame that these are, or will be made from, in the frame's order."""
        found, waiting = set(), list(slots)
        while waiting:
            slot = waiting.pop()
            found.add(slot)
            waiting += self._inputs_of([slot]) if slot in self._deferred else []
        return [slot for slot in self._patterns if slot in found]

    def _selector(self, slots: list[Slot]) -> make_column_selector:
        patterns = dict.fromkeys(self._patterns[slot] for slot in slots)
        return make_column_selector(f"(?s)^(?:{'|'.join(patterns)})$")

    def _new_name(self, stem: str) -> str:
        """A name for a part. It prefixes the part's outputs, so no column may start with it."""
        name = next(name for n in count(1) if (name := f"{stem}_{n}") not in self._taken)
        self._taken.add(name)
        return name


def _keeps_positions(placed: PlacedStep) -> bool:
    """Whether a step that treats each column alone still depends on their order."""
    return bool(lists_by_column(placed.step) or placed.step.params.get("add_indicator"))


def _giving_frame(
    part: tuple[str, Any, Any], prefixed: bool = False, remainder: str = "drop"
) -> ColumnTransformer:
    whole = ColumnTransformer(
        [], remainder=remainder, sparse_threshold=0, verbose_feature_names_out=prefixed
    )
    # Set before the part is added, so that steps inside it may still pass on sparse matrices.
    return whole.set_output(transform="pandas").set_params(transformers=[part])
