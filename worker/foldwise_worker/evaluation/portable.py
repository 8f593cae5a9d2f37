"""A fitted preprocessor as plain scikit-learn objects that read a DataFrame of raw columns.

Nothing here may put a function of foldwise into the pipeline: it must load without us.
"""

from collections import defaultdict
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from foldwise.recipes.layout import Intake, Slot, Stage
from foldwise.tables import Table
from foldwise_worker.evaluation.matrices import Preprocessor

Steps = list[tuple[str, Any]]


def portable(fitted: Preprocessor, table: Table, model: Any) -> Pipeline:
    intake = fitted.layout.intake
    return Pipeline([*(_matrix(fitted, table, intake) if intake.slots else []), ("model", model)])


def _call(function: Any, **keywords: Any) -> FunctionTransformer:
    return FunctionTransformer(function, kw_args=keywords or None)


def _matrix(fitted: Preprocessor, table: Table, intake: Intake) -> Steps:
    """The steps that make one intake: a branch for each stage or kind of column that feeds it."""
    slots = [slot for slot in intake.slots if fitted.width(slot)]
    by_source: dict[Stage | tuple[str, str], list[Slot]] = defaultdict(list)
    for slot in slots:
        span = fitted.spans.get(slot)
        by_source[span.stage if span else _reading(table, slot)].append(slot)

    branches = []
    for source, of_source in by_source.items():
        if isinstance(source, Stage):
            steps = _stage_output(fitted, table, source, of_source)
        else:
            steps = _READERS[source[0]]([slot.origins[0] for slot in of_source])
        branches.append(steps + _form(intake, is_sparse=source in fitted.sparse_stages))
    if len(branches) == 1:
        return branches[0]

    union = FeatureUnion([(f"part_{at}", Pipeline(steps)) for at, steps in enumerate(branches)])
    made = [slot for of_source in by_source.values() for slot in of_source]
    starts = dict(zip(made, np.cumsum([0, *map(fitted.width, made)]), strict=False))
    order = np.concatenate([starts[slot] + np.arange(fitted.width(slot)) for slot in slots])
    return [("parts", union), ("in_order", _call(itemgetter((slice(None), order))))]


def _stage_output(fitted: Preprocessor, table: Table, stage: Stage, slots: list[Slot]) -> Steps:
    columns = np.concatenate([np.arange(*fitted.spans[slot][1:]) for slot in slots])
    return [
        ("input", Pipeline(_matrix(fitted, table, stage.intake))),
        (stage.step.type, fitted.transformers[stage]),
        ("output", _call(itemgetter((slice(None), columns)))),
    ]


def _form(intake: Intake, is_sparse: bool) -> Steps:
    dtype = "object" if any(slot.is_text for slot in intake.slots) else "float64"
    steps = [] if is_sparse else [("typed", _call(np.asarray, dtype=dtype))]
    if intake.sparse != is_sparse:
        steps.append(("form", _call(methodcaller("toarray") if is_sparse else sparse.csr_matrix)))
    return steps


def _reading(table: Table, slot: Slot) -> tuple[str, str]:
    """Columns with the same answer are read together; dates are read one by one."""
    column = table[slot.origins[0]]
    if column.is_temporal:
        return "days", column.name
    return "text" if slot.is_text else "numbers", ""


def _numbers(names: list[str]) -> Steps:
    return [
        ("columns", _call(itemgetter(names))),
        ("numbers", _call(methodcaller("astype", "float64"))),
    ]


def _text(names: list[str]) -> Steps:
    return [
        ("columns", _call(itemgetter(names))),
        ("text", _call(methodcaller("astype", "string"))),
        ("gaps", _call(methodcaller("to_numpy", "object", True, np.nan))),
    ]


def _days(names: list[str]) -> Steps:
    return [
        ("column", _call(itemgetter(names[0]))),
        ("parsed", _call(pd.to_datetime, utc=True, format="ISO8601")),
        ("instants", _call(methodcaller("to_numpy", "datetime64[us]"))),
        ("since_1970", _call(methodcaller("__sub__", np.datetime64(0, "us")))),
        ("days", _call(methodcaller("__truediv__", np.timedelta64(1, "D")))),
        ("upright", _call(methodcaller("reshape", -1, 1))),
    ]


_READERS = {"numbers": _numbers, "text": _text, "days": _days}
