"""Set rows aside before any fold is cut: a fraction of the dataset, or another dataset."""

from collections.abc import Mapping
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from foldwise.contract.plans import Holdout, PlannedHoldout, PlanRequest, Split
from foldwise.contract.problems import Refusal
from foldwise.planning.cut import Cut
from foldwise.planning.evidence import describe_side, exclusions
from foldwise.planning.folds import Pair, Rows
from foldwise.planning.methods import Family
from foldwise.planning.methods.grouped import count_groups, draw_groups
from foldwise.planning.methods.rows import draw_rows
from foldwise.planning.methods.stratified import draw_stratified
from foldwise.planning.methods.temporal import Timeline, Window
from foldwise.planning.roles import Roles
from foldwise.planning.supplied import read_supplied
from foldwise.planning.wording import counted
from foldwise.tables import Table

_DRAWS = {"plain": draw_rows, "stratified": draw_stratified, "grouped": draw_groups}


class Reserved(NamedTuple):
    """`rows` are those left for the folds."""

    rows: Rows
    summaries: dict[str, PlannedHoldout]
    holdout_rows: dict[str, Rows]


class _Held(NamedTuple):
    rows: Rows
    roles: Roles
    exclusions: dict[str, Any]


def reserve(
    request: PlanRequest, whole: Cut, family: Family, table: Table, supplied: Mapping[str, Table]
) -> Reserved:
    wanted = _wanted(request)
    left, held = whole.rows, {}
    for name, holdout in wanted.items():
        cut = replace(whole, rows=left, label=f"the `{name}` holdout", at=f"/holdouts/{name}")
        if holdout.dataset_id is not None:
            rows, roles = read_supplied(supplied[holdout.dataset_id], table, request, cut)
            left, excluded = _before_supplied(cut, family, rows, roles)
            held[name] = _Held(rows, roles, excluded)
        else:
            assert holdout.fraction is not None
            (left, rows), excluded = _cut_fraction(cut, whole, family, holdout.fraction)
            held[name] = _Held(rows, whole.roles, excluded)
        if not len(left):
            detail = f"No row is left to train on before the `{name}` holdout. Use a smaller gap."
            raise Refusal("too_few_rows", detail, cut.pointer)
    training = describe_side("train", left, whole.roles) if held else {}
    summaries = {
        name: PlannedHoldout(
            rows=len(rows),
            fraction=wanted[name].fraction,
            dataset_id=wanted[name].dataset_id,
            split=Split(**training | describe_side("test", rows, roles) | excluded),
        )
        for name, (rows, roles, excluded) in held.items()
    }
    return Reserved(left, summaries, {name: holdout.rows for name, holdout in held.items()})


def _wanted(request: PlanRequest) -> dict[str, Holdout]:
    both = {"test": request.holdouts.test, "validation": request.holdouts.validation}
    wanted = {name: holdout for name, holdout in both.items() if holdout is not None}
    taken = {request.dataset_id: "the training dataset"}
    for name, holdout in wanted.items():
        if (holdout.fraction is None) == (holdout.dataset_id is None):
            detail = f"The `{name}` holdout needs either `fraction` or `dataset_id`. Give one."
            raise Refusal("invalid_holdout", detail, f"/holdouts/{name}")
        if holdout.dataset_id in taken:
            detail = (
                f"The `{name}` holdout must be a dataset of its own, but `{holdout.dataset_id}` is "
                f"{taken[holdout.dataset_id]}. Upload other rows, or give a `fraction`."
            )
            raise Refusal("invalid_holdout", detail, f"/holdouts/{name}/dataset_id")
        if holdout.dataset_id is not None:
            taken[holdout.dataset_id] = f"the `{name}` holdout"
    return wanted


def _cut_fraction(
    cut: Cut, whole: Cut, family: Family, fraction: float
) -> tuple[Pair, dict[str, int]]:
    if family == "given":
        detail = (
            f"With your own folds there is no policy by which to cut {cut.label}. Upload its rows "
            "as a dataset of their own, and give that `dataset_id`."
        )
        raise Refusal("invalid_holdout", detail, cut.pointer)
    noun, count = ("group", count_groups) if family == "grouped" else ("row", _count_rows)
    size = ceil(fraction * count(whole))
    if size >= count(cut):
        detail = (
            f"A `fraction` of {fraction} gives {cut.label} {counted(size, noun)} of the "
            f"{count(cut):,} available, which leaves none for training. Use a smaller fraction."
        )
        raise Refusal(f"too_few_{noun}s", detail, cut.pointer)
    if family == "temporal":
        return _latest(cut, Window(len(cut.rows) - size, len(cut.rows)))
    train, test = _DRAWS[family](cut, 1, size)[0]
    return Pair(np.sort(train), test.copy()), {}


def _before_supplied(
    cut: Cut, family: Family, rows: Rows, roles: Roles
) -> tuple[Rows, dict[str, int]]:
    """Drop the rows too near to a later dataset. A `gap` in rows has no meaning across two."""
    if family != "temporal":
        return cut.rows, {}
    assert roles.clock is not None
    window = Window(len(cut.rows), len(cut.rows), roles.clock.instants(rows).min())
    (train, _), excluded = _latest(cut.without("gap"), window)
    return train, excluded


def _latest(cut: Cut, window: Window) -> tuple[Pair, dict[str, int]]:
    if clock := cut.roles.clock:
        clock.require_values(cut.rows, "A holdout needs a time for every row", cut.pointer)
    # A rolling window limits what each fold trains on, not which rows the folds may use.
    folds = Timeline(cut.without("max_train_size", "max_train_duration")).folds([window])
    return folds[0], exclusions(folds, 0, len(folds[0].train)) if clock else {}


def _count_rows(cut: Cut) -> int:
    return len(cut.rows)
