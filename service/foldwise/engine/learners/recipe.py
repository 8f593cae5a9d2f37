"""A recipe from the catalog, as something to fit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Model, Params
from foldwise.engine.fitting import TrainingData
from foldwise.engine.holdouts import HoldoutData
from foldwise.engine.predicting import Labels
from foldwise.engine.spec import JobSpec, Target
from foldwise.planning import Rows, SplitPlan
from foldwise.recipes.building import build_model
from foldwise.recipes.candidates import accepts
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout
from foldwise.recipes.matrix_form import MatrixSizes
from foldwise.recipes.pipeline import compile_pipeline
from foldwise.recipes.placing import place
from foldwise.recipes.search_space import Recipe
from foldwise.recipes.tags import input_tags
from foldwise.tables import Table


class Candidate(NamedTuple):
    """Candidates that preprocess alike share one layout."""

    layout: Layout
    model: Model


class RecipeLearner:
    def __init__(self, spec: JobSpec, table: Table, plan: SplitPlan) -> None:
        assert spec.model is not None
        self._spec, self._table, self._recipe = spec, table, Recipe(spec.steps, spec.model)
        self._sizes = sizes_of(table, plan, spec.target, spec.features, spec.max_dense_cells)
        self._candidates: dict[bytes, Candidate] = {}
        self._layouts: dict[bytes, Layout] = {}
        self.context = context_of(plan, spec.target)
        self.labels = Labels.in_order(spec.target.classes) if spec.target.classes else None

    @property
    def width(self) -> float:
        with suppress(Refusal):  # only some candidates may be within the limit
            return sum(slot.width for slot in self.candidate({}).layout.model_inputs.slots)
        return inf

    def estimator(self, params: Params, data: TrainingData) -> Pipeline:
        context = self.context_for(data, self._spec.target.classes)
        return compile_pipeline(*self.candidate(params), context)

    def accepts(self, key: str, value: object) -> bool:
        return accepts(self._recipe, key, value, self.context)

    def features(self, rows: Rows) -> pd.DataFrame:
        return feature_frame(self._table, self._spec.features, rows)

    def holdout_features(self, holdout: HoldoutData) -> pd.DataFrame:
        return feature_frame(holdout.table, self._spec.features, holdout.rows)

    def target(self, rows: Rows) -> NDArray[Any]:
        column, classes = self._table[self._spec.target.column], self._spec.target.classes
        return np.array(classes)[column.codes()[rows]] if classes else column.numbers()[rows]

    def candidate(self, params: Params) -> Candidate:
        """Refuses parameters that are not valid."""
        key = msgspec.json.encode(params)
        if key not in self._candidates:
            steps, model = self._recipe.tuned(params)
            tags = input_tags(build_model(model, self.context))
            if (alike := msgspec.json.encode([steps, tags])) not in self._layouts:
                self._layouts[alike] = place(steps, tags, self.context, self._sizes)
            self._candidates[key] = Candidate(self._layouts[alike], model)
        return self._candidates[key]

    def context_for(self, data: TrainingData, labels: Sequence[Any]) -> Context:
        """The context of a fit whose `y` holds a class's entry in `labels`."""
        target, in_y = self._spec.target, {}
        if target.classes:
            codes = self._table[target.column].codes()[data.rows]
            present = zip(labels, np.bincount(codes, minlength=len(labels)), strict=True)
            values = (label if rows else None for label, rows in present)
            in_y = dict(zip(target.class_names, values, strict=True))
        return replace(self.context, labels=in_y, groups=data.groups, y=data.y)


def context_of(plan: SplitPlan, target: Target) -> Context:
    """The context of a fit, as far as it is known without its rows."""
    return Context(
        task=target.task,
        seed=plan.seed,
        temporal=plan.temporal,
        positive=target.positive,
        labels={name: position for position, name in enumerate(target.class_names)},
    )


def sizes_of(
    table: Table, plan: SplitPlan, target: Target, features: Sequence[str], max_dense_cells: int
) -> MatrixSizes:
    """This refuses a feature that could not be read."""
    return MatrixSizes(
        columns={name: table.column(name, "feature", "/feature_columns") for name in features},
        target=table[target.column],
        rows=len(plan.rows),
        fewest_training_rows=min(split.train_rows for split in plan.splits()),
        max_dense_cells=max_dense_cells,
    )


def feature_frame(table: Table, names: Sequence[str], rows: Rows) -> pd.DataFrame:
    if not names:
        return pd.DataFrame(index=range(len(rows)))
    columns = pa.table({name: table[name].values for name in names})
    return columns.take(rows).to_pandas(date_as_object=False)
