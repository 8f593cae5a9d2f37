"""What an estimator's settings depend on, beyond its own parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from foldwise.contract.base import Task

USUAL_FOLDS = 5


@dataclass(frozen=True)
class Context:
    task: Task
    seed: int
    temporal: bool = False
    sparse: bool = False
    # Each class of the job by its text, and its value in `y`; None if the training rows lack it.
    labels: Mapping[str, Any] = field(default_factory=dict)
    positive: int | None = None
    # The training rows' groups and targets, if groups must stay whole.
    groups: NDArray[np.int32] | None = None
    y: NDArray[Any] | None = None

    def splitter(self, n_folds: int | None, shuffle: bool = False, seed: int | None = None) -> Any:
        """The `cv` for folds made inside a recipe, which obey the plan's policy too."""
        classify = self.task == "classification"
        if self.groups is not None:
            n_folds = n_folds or min(USUAL_FOLDS, len(np.unique(self.groups)))
            by_group = (StratifiedGroupKFold if classify else GroupKFold)(n_folds)
            return list(by_group.split(self.groups, self.y, self.groups))
        shuffle = shuffle and not self.temporal
        by_row = StratifiedKFold if classify else KFold
        return by_row(
            n_folds or USUAL_FOLDS, shuffle=shuffle, random_state=seed if shuffle else None
        )

    @property
    def y_values(self) -> list[Any]:
        return sorted(value for value in self.labels.values() if value is not None)

    def on_matrix(self, sparse: bool) -> "Context":
        return replace(self, sparse=sparse)

    def with_ranked_labels(self) -> "Context":
        """The context of members whose ensemble recodes the classes as 0, 1, 2..."""
        ranks = {value: rank for rank, value in enumerate(self.y_values)}
        return replace(self, labels={text: ranks.get(y) for text, y in self.labels.items()})
