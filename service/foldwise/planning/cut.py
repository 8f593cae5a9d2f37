"""One request for folds: the outer ones, or those inside a fold or the final search."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from foldwise.contract.limits import Limits
from foldwise.contract.plans import CvConfig
from foldwise.contract.problems import Refusal
from foldwise.planning.folds import Folds, Integers, Partitions, Rows
from foldwise.planning.roles import Roles
from foldwise.planning.wording import counted


@dataclass(frozen=True, eq=False)
class Cut:
    """Split `rows` into as many folds as `setting` says.

    In messages, `source` names the rows, and `label` a fold, with its number in place of `{}`.
    `at` points to the part of the request to blame, if not `setting`.
    """

    rows: Rows
    roles: Roles
    config: CvConfig
    limits: Limits
    setting: str = "n_folds"
    source: str = "the dataset"
    label: str = "fold {}"
    at: str | None = None

    @property
    def n_folds(self) -> int:
        return int(getattr(self.config, self.setting))

    @property
    def pointer(self) -> str:
        is_set = getattr(self.config, self.setting) is not None
        return self.at or (f"/cv_config/{self.setting}" if is_set else "/cv_config")

    def without(self, *settings: str) -> "Cut":
        return replace(self, config=structs.replace(self.config, **dict.fromkeys(settings)))

    def class_codes(self) -> Integers:
        assert self.roles.classes is not None
        return self.roles.classes.codes.take(self.rows)

    def group_codes(self) -> Integers:
        assert self.roles.groups is not None
        return self.roles.groups.codes.take(self.rows)

    def random(self) -> np.random.RandomState:
        return np.random.RandomState(self.config.random_state)

    def partitions(self, assign: Callable[[np.random.RandomState | None], Integers]) -> Folds:
        """Give each row a fold, once for each repeat. Repeats draw on one generator in turn."""
        random = self.random() if self.config.shuffle else None
        repeats = self.config.n_repeats if self.setting == "n_folds" else None
        assignments = [assign(random) for _ in range(repeats or 1)]
        return Partitions.of(self.rows, assignments, self.n_folds)

    def admit(self, outer: int) -> None:
        """Refuse a plan with this many outer folds if it would be past the limits."""
        inner, rows = (outer + 1) * (self.config.inner_folds or 0), self.roles.dataset_rows
        folds = outer + inner
        finding = f"The plan has {folds:,} folds" + (", inner ones included" if inner else "")
        self.limits.enforce("max_folds", folds, finding, "/cv_config")
        finding = f"The plan's {folds:,} folds of {rows:,} rows make {folds * rows:,} cells"
        self.limits.enforce("max_plan_cells", folds * rows, finding, "/cv_config")

    def require(self, available: int, noun: str, holder: str = "") -> None:
        """Refuse more folds than there are rows or groups to put in them."""
        if self.n_folds <= available:
            return
        where = "" if self.source == "the dataset" else f" in {self.source}"
        subject = f"{holder} has" if holder else "there is" if available == 1 else "there are"
        remedy = f"Use at most {available:,} folds." if available > 1 else f"Add more {noun}s."
        detail = (
            f"`{self.setting}` is {self.n_folds:,}, but {subject} only "
            f"{counted(available, noun)}{where}. {remedy}"
        )
        raise Refusal(f"too_few_{noun}s", detail, self.pointer)
