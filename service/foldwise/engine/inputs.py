"""Everything that a job's units read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.engine.fitting import TrainingData
from foldwise.engine.given_predictions import given_for_folds
from foldwise.engine.learners import Learner
from foldwise.engine.learners.external import ExternalLearner
from foldwise.engine.learners.recipe import RecipeLearner
from foldwise.engine.spec import JobSpec
from foldwise.engine.target import read_truth
from foldwise.planning import Rows, SplitPlan
from foldwise.planning.groups import column_names
from foldwise.scoring.predictions import Predictions, Truth
from foldwise.tables import Table


@dataclass
class Inputs:
    """`others` are supplied holdouts and given predictions, by dataset id."""

    job_id: str
    spec: JobSpec
    table: Table
    plan: SplitPlan
    others: Mapping[str, Table]
    # The caller's own estimator, which exists only in the caller's processes.
    external: ExternalLearner | None = None

    @cached_property
    def learner(self) -> Learner:
        return self.external or self.recipe

    @cached_property
    def recipe(self) -> RecipeLearner:
        return RecipeLearner(self.spec, self.table, self.plan)

    @cached_property
    def truth(self) -> Truth:
        return read_truth(self.table, self.spec.target, self.plan.rows)

    @cached_property
    def given_predictions(self) -> list[Predictions]:
        spec, given = self.spec, self.others[str(self.spec.predictions_dataset_id)]
        return given_for_folds(given, self.truth, self.plan, spec.target, spec.caller_fits)

    def training_data(self, rows: Rows, X: Any = None, y: Any = None) -> TrainingData:
        """By default, with the learner's own features and target."""
        return TrainingData(
            X=self.learner.features(rows) if X is None else X,
            y=self.learner.target(rows) if y is None else y,
            weights=None if self.truth.weights is None else self.truth.weights[rows],
            groups=None if self._groups is None else self._groups[rows],
            rows=rows,
        )

    def for_fitting(self) -> "Inputs":
        """The same with only the columns that fits read, to be sent to other processes."""
        target, groups = self.spec.target, self.plan.summary.cv_config.group_column
        needed = {target.column, target.weight_column, *column_names(groups)}
        needed.update(() if self.external else self.spec.features)
        columns = [column for column in self.table.columns if column.name in needed]
        return replace(self, table=Table(columns, self.table.rows))

    @cached_property
    def _groups(self) -> NDArray[np.int32] | None:
        return self.plan.groups(self.table) if self.plan.grouped else None
