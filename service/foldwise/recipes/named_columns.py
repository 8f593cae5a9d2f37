"""The DataFrame that passes between a pipeline's first steps, and how to find each slot in it.

Steps pick their columns by name, because how many an earlier step leaves is known only once it is
fitted. Names must therefore be unique, so whatever makes new ones gives them a prefix of its own.
Encoders and sparse steps are deferred: their output is too wide for a DataFrame, so they run inside
whichever step reads it.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from string import Formatter
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import MissingIndicator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder

from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout, Matrix, PlacedStep, Slot
from foldwise.recipes.raw_columns import applying, by_kind
from foldwise.recipes.steps import build_step, lists_by_column

# Formats of a ColumnTransformer's output names. Unlike False, the first lets two be the same.
AS_NAMED = "{feature_name}"
_PREFIXED = "{transformer_name}__{feature_name}"
# Or the square of `x` would have the name of a column `x^2`.
_BRACKETED = f"({_PREFIXED})"

# The regular expression that each slot's column names match.
Patterns = dict[Slot, str]


class _Part(NamedTuple):
    """An entry of a ColumnTransformer, with the slots that it gives."""

    name: str
    transformer: Any
    sources: list[Slot]
    gives: Patterns


class NamedColumns:
    def __init__(self, layout: Layout, context: Context) -> None:
        self._context = context
        slots = {column: slot for slot, column in layout.sources.items()}
        columns = [column for alike in by_kind(slots).values() for column in alike]
        self._prefixes = {column.name.partition("__")[0] for column in columns}
        # The slots that are in the frame, in its order.
        self._patterns: Patterns = {slots[column]: re.escape(column.name) for column in columns}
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
        if placed.kind.gives == "mixed":
            parts = [self._mixing(placed, build_step(placed.step, self._context))]
        else:
            parts = [self._keeping_apart(placed)]
        if placed.step.params.get("add_indicator"):
            marker = placed.step.params.get("missing_values", np.nan)
            indicator = MissingIndicator(missing_values=marker, error_on_new=False)
            parts.append(self._mixing(placed, indicator))

        step = _giving_frame(self._entries(parts), names=False, remainder="passthrough")
        taken = set(parts[0].sources)
        others = {slot: it for slot, it in self._patterns.items() if slot not in taken}
        self._patterns = {slot: it for part in parts for slot, it in part.gives.items()} | others
        return step

    def gather(self, matrix: Matrix) -> ColumnTransformer:
        """A step that gives these slots side by side, as an array."""
        return self._gathering(matrix, AS_NAMED)[0]

    def _mixing(self, placed: PlacedStep, transformer: Any) -> _Part:
        """Gives the step's last output, whose columns come from all of its inputs."""
        name, columns = (
            self._new_prefix(placed.step.type),
            self._gathering(placed.inputs, _BRACKETED)[0],
        )
        steps = Pipeline([("columns", columns), ("step", transformer)])
        named = _giving_frame([(name, steps, slice(None))], names=_PREFIXED)
        return _Part(
            name, named, self._sources(placed.inputs.slots), {placed.outputs[-1]: f"{name}__.*"}
        )

    def _keeping_apart(self, placed: PlacedStep) -> _Part:
        """Gives an output for each input, under the input's names."""
        step, slots = placed.step, placed.inputs.slots
        params = {key: value for key, value in step.params.items() if key != "add_indicator"}
        transformer = build_step(replace(step, params=params), self._context)
        name, sources = self._new_prefix(step.type), self._sources(slots)
        any_order = placed.kind.gives == "one" and not lists_by_column(step)
        if sources == slots or (any_order and set(sources) == set(slots)):
            transformer.set_output(transform="pandas")
            inputs = {slot: self._patterns[slot] for slot in sources}
        else:
            columns, inputs = self._gathering(placed.inputs, _PREFIXED)
            steps = Pipeline([("columns", columns), ("step", transformer)])
            transformer = _giving_frame([(name, steps, slice(None))], names=False)
        outputs = dict(zip(slots, placed.outputs, strict=False))
        return _Part(name, transformer, sources, {outputs[slot]: it for slot, it in inputs.items()})

    def _gathering(self, matrix: Matrix, names: str) -> tuple[ColumnTransformer, Patterns]:
        """The slots side by side, and their patterns if `names` is the prefixed format."""
        unique = names != AS_NAMED
        parts = [
            self._making(run, unique) if run[0] in self._deferred else self._passing(run)
            for run in self._runs(matrix.slots, apart=unique)
        ]
        step = ColumnTransformer(
            self._entries(parts),
            sparse_threshold=float(matrix.sparse),
            verbose_feature_names_out=names,
        )
        return step, {
            slot: f"{part.name}__(?:{pattern})"
            for part in parts
            for slot, pattern in part.gives.items()
        }

    def _passing(self, run: list[Slot]) -> _Part:
        dtype = "object" if any(slot.is_text for slot in run) else "float64"
        patterns = {slot: self._patterns[slot] for slot in run}
        return _Part(self._new_prefix("kept"), applying(np.asarray, dtype=dtype), run, patterns)

    def _making(self, run: list[Slot], unique_names: bool) -> _Part:
        """Runs a deferred step on just the inputs that give these outputs."""
        placed, places = self._deferred[run[0]][0], [self._deferred[slot][1] for slot in run]
        assert placed.kind.gives != "some" or run == placed.outputs, "a selector needs all inputs"
        step, slots = placed.step, self._inputs_of(run)
        lists = {name: [step.params[name][at] for at in places] for name in lists_by_column(step)}
        transformer = build_step(replace(step, params=step.params | lists), self._context)
        if unique_names and isinstance(transformer, OneHotEncoder):  # tells `nan` from a gap
            transformer.set_params(feature_name_combiner=partial(Formatter().format, "{}_{!r}"))
        if placed.kind.takes == "documents":
            transformer = _on_one_column(transformer, slots[0].origins[0])
        if (sources := self._sources(slots)) != slots:
            names = _BRACKETED if unique_names else AS_NAMED
            columns = self._gathering(Matrix(slots, placed.inputs.sparse), names)[0]
            transformer = Pipeline([("columns", columns), ("step", transformer)])
        return _Part(self._new_prefix(step.type), transformer, sources, dict.fromkeys(run, ".*"))

    def _runs(self, slots: list[Slot], apart: bool) -> Iterator[list[Slot]]:
        """Cut the slots into runs that one part can give: in the frame's order, or from one step.

        With `apart`, each deferred slot that can be made alone is a run, and so gets a prefix.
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

    def _entries(self, parts: list[_Part]) -> list[tuple[str, Any, make_column_selector]]:
        def selector(slots: list[Slot]) -> make_column_selector:
            patterns = dict.fromkeys(self._patterns[slot] for slot in slots)
            return make_column_selector(f"(?s)^(?:{'|'.join(patterns)})$")

        return [(part.name, part.transformer, selector(part.sources)) for part in parts]

    def _new_prefix(self, stem: str) -> str:
        prefix = next(name for n in count(1) if (name := f"{stem}_{n}") not in self._prefixes)
        self._prefixes.add(prefix)
        return prefix


def _on_one_column(vectorizer: Any, name: str) -> ColumnTransformer:
    """A vectorizer takes one column, not a table."""
    literal = name.replace("{", "{{").replace("}", "}}")
    return ColumnTransformer(
        [("words", vectorizer, 0)],
        sparse_threshold=1,
        verbose_feature_names_out=f"{literal}_{AS_NAMED}",
    )


def _giving_frame(
    entries: list[Any], names: str | bool, remainder: str = "drop"
) -> ColumnTransformer:
    step = ColumnTransformer(
        [], remainder=remainder, sparse_threshold=0, verbose_feature_names_out=names
    )
    # Set before the entries are added, so that steps inside them may still give sparse matrices.
    return step.set_output(transform="pandas").set_params(transformers=entries)
