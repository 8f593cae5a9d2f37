"""One job's data, with what its units derive from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from foldwise.contract.recipes import Params
from foldwise.jobs import JobSpec
from foldwise.jobs.features import slots_of
from foldwise.jobs.given_predictions import read_predictions
from foldwise.jobs.recipe_rules import context_of
from foldwise.jobs.target import read_truth
from foldwise.planning import Rows, SplitPlan
from foldwise.recipes.arranging import arrange
from foldwise.recipes.building import build_model
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout
from foldwise.recipes.search_space import Recipe
from foldwise.recipes.traits import appetite_of
from foldwise.scoring.predictions import Predictions, Truth
from foldwise.tables import Table


class Candidate(NamedTuple):
    """A recipe with one choice of parameters. Candidates that preprocess alike share a layout."""

    recipe: Recipe
    layout: Layout


@dataclass
class Work:
    job_id: str
    spec: JobSpec
    table: Table
    plan: SplitPlan
    others: Mapping[str, Table]
    _candidates: dict[bytes, Candidate] = field(default_factory=dict, init=False)
    _layouts: dict[bytes, Layout] = field(default_factory=dict, init=False)

    @cached_property
    def truth(self) -> Truth:
        return read_truth(self.table, self.spec.target, self.plan.rows)

    @cached_property
    def context(self) -> Context:
        return context_of(self.plan, self.spec.target)

    @cached_property
    def recipe(self) -> Recipe:
        assert self.spec.model is not None
        return Recipe(self.spec.steps, self.spec.model)

    @cached_property
    def given_predictions(self) -> list[Predictions]:
        given = self.others[str(self.spec.predictions_dataset_id)]
        return read_predictions(given, self.table, self.plan, self.spec.target)

    @cached_property
    def _groups(self) -> NDArray[np.int32] | None:
        return self.plan.groups(self.table) if self.plan.grouped else None

    def candidate(self, params: Params, expect_gaps: bool = False) -> Candidate:
        key = msgspec.json.encode([params, expect_gaps])
        if key not in self._candidates:
            self._candidates[key] = self._arrange(params, expect_gaps)
        return self._candidates[key]

    def _arrange(self, params: Params, expect_gaps: bool) -> Candidate:
        recipe = self.recipe.tuned(params)
        appetite = appetite_of(build_model(recipe.model, self.context))
        key = msgspec.json.encode([recipe.steps, appetite, expect_gaps])
        if key not in self._layouts:
            slots = slots_of(self.table, self.spec.features, expect_gaps)
            sizes = len(self.plan.rows), self.spec.max_dense_cells
            self._layouts[key] = arrange(slots, recipe.steps, appetite, self.context, *sizes)
        return Candidate(recipe, self._layouts[key])

    def context_for(self, rows: Rows, truth: Truth, vocabulary: NDArray[Any] | None) -> Context:
        """The context of a fit on these rows, whose `y` holds a class's entry in `vocabulary`."""
        y, labels = truth.values, {}
        if vocabulary is not None:
            counts = np.bincount(y, minlength=truth.n_classes)
            in_y = zip(self.spec.target.class_names, vocabulary.tolist(), counts, strict=True)
            y, labels = vocabulary[y], {name: value if n else None for name, value, n in in_y}
        groups = None if self._groups is None else self._groups[rows]
        return replace(self.context, labels=labels, groups=groups, y=y)
