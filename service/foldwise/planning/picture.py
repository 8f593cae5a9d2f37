"""A plan's folds as bands that are small enough to draw, however many rows it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from foldwise.contract.summaries import Band, Picture, Tick
from foldwise.planning.clock import POINTER, Clock
from foldwise.planning.codes import stable_order
from foldwise.planning.folds import Marks, Pair, Rows, Windows
from foldwise.planning.plan import SplitPlan
from foldwise.planning.roles import read_clock
from foldwise.tables import Table

ROLES = ("train", "test", "gap", "test_holdout", "validation_holdout", "unused")
TRAIN, TEST, GAP, UNUSED = map(ROLES.index, ("train", "test", "gap", "unused"))

MOST_FOLDS = 50
MOST_INNER_FOLDS = 10
MOST_STRETCHES = 200
TICKS = 7


def picture_of(plan: SplitPlan, table: Table) -> Picture:
    config, target = plan.summary.cv_config, plan.summary.target_column
    rows: Rows = np.arange(table.rows)
    if target is not None and plan.summary.missing_target_rows:
        rows = rows[table[target].codes() >= 0]

    order: Literal["dataset", "group", "time"] = "dataset"
    ticks = []
    if config.time_column and (clock := read_clock(table, config.time_column, config, POINTER)):
        order, rows = "time", clock.sort(rows)
        ticks = _ticks(clock, rows)
    elif (groups := plan.groups(table)) is not None:
        order, rows = "group", rows.take(stable_order(groups.take(rows)))

    temporal = isinstance(plan.folds, Windows)
    canvas = _Canvas(rows, _roles_outside_folds(plan, temporal), temporal)
    folds = [
        canvas.band(index + 1, plan.folds[index], plan.inner(index))
        for index in range(min(len(plan.folds), MOST_FOLDS))
    ]
    final = canvas.inner_bands(plan.final)
    return Picture(rows=len(rows), order=order, ticks=ticks, folds=folds, final_splits=final)


@dataclass(frozen=True, eq=False)
class _Canvas:
    """`rows` are in the picture's order. `background` has a role for each dataset row."""

    rows: Rows
    background: Marks
    temporal: bool

    def band(self, number: int, pair: Pair, inner: Sequence[Pair] = ()) -> Band:
        by_row = self.background.copy()
        by_row[pair.train], by_row[pair.test] = TRAIN, TEST
        roles = by_row.take(self.rows)
        if self.temporal:
            lead_up = roles[np.argmax(roles == TRAIN) : np.argmax(roles == TEST)]
            lead_up[lead_up == UNUSED] = GAP
        edges = _edges(roles)
        counts = {
            name: np.add.reduceat(has_role, edges[:-1], dtype=np.uint32).tolist()
            for role, name in enumerate(ROLES)
            if (has_role := roles == role).any()
        }
        return Band(fold=number, edges=edges, counts=counts, inner_splits=self.inner_bands(inner))

    def inner_bands(self, pairs: Sequence[Pair]) -> list[Band]:
        return [self.band(n + 1, pairs[n]) for n in range(min(len(pairs), MOST_INNER_FOLDS))]


def _roles_outside_folds(plan: SplitPlan, temporal: bool) -> Marks:
    # A temporal plan keeps rows from its folds only to leave a gap before a holdout.
    roles = np.full(plan.summary.rows, GAP if temporal else UNUSED, np.uint8)
    roles[plan.rows] = UNUSED
    for name, holdout in plan.summary.holdouts.items():
        if holdout.dataset_id is None:
            roles[plan.holdout_rows[name]] = ROLES.index(f"{name}_holdout")
    return roles


def _edges(roles: Marks) -> list[int]:
    """Exactly where the role changes or, if it changes too often, at equal steps."""
    changes = roles[1:] != roles[:-1]
    if np.count_nonzero(changes) < MOST_STRETCHES:
        return [0, *(np.flatnonzero(changes) + 1).tolist(), len(roles)]
    return [len(roles) * step // MOST_STRETCHES for step in range(MOST_STRETCHES + 1)]


def _ticks(clock: Clock, rows: Rows) -> list[Tick]:
    positions = sorted({(len(rows) - 1) * step // (TICKS - 1) for step in range(TICKS)})
    return [
        Tick(position=position, moment=moment)
        for position in positions
        if (moment := clock.moment(int(clock.ranks[rows[position]]))) is not None
    ]
