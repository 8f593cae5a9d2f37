"""A fitted preprocessor as plain scikit-learn objects that read a DataFrame of raw columns.

Nothing here may put a function of foldwise into the pipeline: it must load without us.
"""

from collections import defaultdict
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import FeatureUnion, Pipeline

from foldwise.recipes.layout import Intake, Slot, Stage
from foldwise.tables import Table
from foldwise_worker.evaluation.matrices import Preprocessor
from foldwise_worker.evaluation.raw_columns import Steps, call, read, reading_of


def portable(fitted: Preprocessor, table: Table, model: Any) -> Pipeline:
    intake = fitted.layout.intake
    return Pipeline([*(_matrix(fitted, table, intake) if intake.slots else []), ("model", model)])


def _matrix(fitted: Preprocessor, table: Table, intake: Intake) -> Steps:
    """The steps that make one intake: a branch for each stage or kind of column that feeds it."""
    slots = [slot for slot in intake.slots if fitted.width(slot)]
    by_source: dict[Stage | tuple[str, str], list[Slot]] = defaultdict(list)
    for slot in slots:
        span = fitted.spans.get(slot)
        by_source[span.stage if span else reading_of(table[slot.origins[0]])].append(slot)

    branches = []
    for source, of_source in by_source.items():
        if isinstance(source, Stage):
            steps = _stage_output(fitted, table, source, of_source)
        else:
            steps = read([table[slot.origins[0]] for slot in of_source])
        branches.append(steps + _form(intake, is_sparse=source in fitted.sparse_stages))
    if len(branches) == 1:
        return branches[0]

    union = FeatureUnion([(f"part_{at}", Pipeline(steps)) for at, steps in enumerate(branches)])
    made = [slot for of_source in by_source.values() for slot in of_source]
    starts = dict(zip(made, np.cumsum([0, *map(fitted.width, made)]), strict=False))
    order = np.concatenate([starts[slot] + np.arange(fitted.width(slot)) for slot in slots])
    return [("parts", union), ("in_order", call(itemgetter((slice(None), order))))]


def _stage_output(fitted: Preprocessor, table: Table, stage: Stage, slots: list[Slot]) -> Steps:
    columns = np.concatenate([np.arange(*fitted.spans[slot][1:]) for slot in slots])
    return [
        ("input", Pipeline(_matrix(fitted, table, stage.intake))),
        (stage.step.type, fitted.transformers[stage]),
        ("output", call(itemgetter((slice(None), columns)))),
    ]


def _form(intake: Intake, is_sparse: bool) -> Steps:
    dtype = "object" if any(slot.is_text for slot in intake.slots) else "float64"
    steps = [] if is_sparse else [("typed", call(np.asarray, dtype=dtype))]
    if intake.sparse != is_sparse:
        steps.append(("form", call(methodcaller("toarray") if is_sparse else sparse.csr_matrix)))
    return steps
