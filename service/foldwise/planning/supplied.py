"""A holdout that is a dataset of its own, checked to lie apart from the training dataset."""

from dataclasses import replace

import numpy as np

from foldwise.contract.plans import PlanRequest
from foldwise.contract.problems import Refusal, listing
from foldwise.ingest import conform
from foldwise.planning.cut import Cut
from foldwise.planning.folds import Rows, tally
from foldwise.planning.groups import Groups, column_names
from foldwise.planning.methods import METHODS
from foldwise.planning.roles import Roles, read_clock
from foldwise.planning.settings import policy_of
from foldwise.planning.target import Classes, rows_with_target
from foldwise.planning.wording import counted
from foldwise.tables import Table


def read_supplied(other: Table, table: Table, request: PlanRequest, cut: Cut) -> tuple[Rows, Roles]:
    """The rows of `other` to score, and its own classes, groups and clock."""
    config, pointer = cut.config, f"{cut.pointer}/dataset_id"
    if cut.roles.clock is None and METHODS[policy_of(config)].family == "temporal":
        detail = f"Only a clock can show that {cut.label} comes later. Set `time_column`."
        raise Refusal("clock_required", detail, "/cv_config/time_column")
    names = [request.target_column, *column_names(config.group_column), config.time_column]
    other = conform(other, table, [name for name in dict.fromkeys(names) if name], pointer)

    name = request.target_column
    target = None if name is None else other.column(name, "target", pointer)
    rows = rows_with_target(target, other.rows, request, pointer)
    if not len(rows):
        detail = f"There is no row with a target in {cut.label}. Supply a dataset that has some."
        raise Refusal("invalid_holdout", detail, pointer)
    roles = Roles(other.rows, Classes.of(target) if target and cut.roles.classes else None)
    if cut.roles.groups and config.group_column:
        roles = replace(roles, groups=Groups.read(other, config.group_column, pointer))
        _require_other_groups(roles, rows, cut, pointer)
    if cut.roles.clock:
        roles = replace(roles, clock=read_clock(other, config.time_column, config, pointer))
        _require_later(roles, rows, cut, pointer)
    return rows, roles


def _require_other_groups(roles: Roles, rows: Rows, cut: Cut, pointer: str) -> None:
    theirs, ours = roles.groups, cut.roles.groups
    assert theirs is not None and ours is not None
    theirs.require_ids(rows, pointer)
    known = set(ours.ids(np.ones(ours.count, np.uint8)))
    held = theirs.ids(tally(theirs.codes, rows, theirs.count))
    if shared := [group for group in held if group in known]:
        detail = (
            f"A holdout shares no group with the training dataset, but {cut.label} shares "
            f"{counted(len(shared), 'group')} of {ours.name}: {listing(shared)}. Remove those "
            "groups from one of the two."
        )
        raise Refusal("holdout_group_overlap", detail, pointer)


def _require_later(roles: Roles, rows: Rows, cut: Cut, pointer: str) -> None:
    theirs, ours = roles.clock, cut.roles.clock
    assert theirs is not None and ours is not None
    theirs.require_values(rows, "A holdout needs a time for every row", pointer)
    ours.require_values(cut.rows, "A holdout needs a time for every training row", pointer)
    first, last = theirs.extent(rows)[0], ours.never - 1
    if theirs.by_rank[first] <= ours.by_rank[last] + ours.leeway:
        detail = (
            f"A holdout comes after the whole training dataset, but {cut.label} starts at "
            f"{theirs.moment(first)} and `{ours.name}` runs to {ours.moment(last)}. Remove the "
            "overlap from one of the two."
        )
        raise Refusal("holdout_time_overlap", detail, pointer)
