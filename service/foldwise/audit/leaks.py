"""A feature that all but determines the target."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.audit.hashing import MOST_COPIES, hash_rows
from foldwise.audit.identifiers import describing_features
from foldwise.audit.scope import Scope, values_of
from foldwise.audit.series import previous_rows
from foldwise.audit.strength import Sample, information, strength_of
from foldwise.contract.checks import Check
from foldwise.planning import Rows
from foldwise.tables import Column

_THRESHOLDS = {"classification": 0.95, "regression": 0.99}
_FEWEST_OF_A_CLASS = 30
_FEWEST_CHANGES = 30
_FEWEST_KINDS = 40
_SMALLEST_FILLED_SHARE = 0.25
_ODDS_AGAINST_LUCK = 10_000


class _Leak(NamedTuple):
    column: Column
    strength: float
    rows: int
    only_where_filled: bool


def target_leaks(scope: Scope) -> Iterator[Check]:
    target = scope.target
    if target is None or not scope.features:
        return
    places = scope.sample if scope.task == "regression" else _with_rare_classes(scope, target)
    sample = _draw(scope, target, places)
    suspects = [leak.column for leak in _leaks(scope.features, sample, scope)]
    if not suspects:
        return
    # Only a suspect is worth the cost of looking for an innocent explanation.
    if scope.plan.temporal:
        previous = values_of(target, previous_rows(scope, target))
        places = _with_changes(places, previous != values_of(target, scope.plan.rows))
        sample = replace(_draw(scope, target, places), previous=previous[places])
    if sample.groups is None:
        sample = replace(sample, groups=_copies(scope, target, sample))
    for column, strength, rows, only_where_filled in _leaks(suspects, sample, scope):
        yield Check(
            code="target_leak",
            severity="error",
            message=f"`{column.name}` alone all but determines `{target.name}`"
            f"{' wherever it has a value' if only_where_filled else ''}: on rows held out, it "
            f"removes {strength:.1%} of the error of a guess without it.",
            remedy="Unless it is really known when you predict, leave it out with "
            "`exclude_columns`.",
            evidence={"column": column.name, "strength": strength, "rows": rows},
        )


def _leaks(columns: Sequence[Column], sample: Sample, scope: Scope) -> Iterator[_Leak]:
    assert scope.task is not None
    threshold, luck = _THRESHOLDS[scope.task], log(_ODDS_AGAINST_LUCK * len(scope.features))
    if not sample.naive_loss or information(sample) < luck:
        return
    for column in columns:
        if (strength := strength_of(column, sample)) >= threshold:
            yield _Leak(column, strength, len(sample.rows), only_where_filled=False)
        elif column.missing and (is_filled := np.isfinite(values_of(column, sample.rows))).any():
            filled = sample.where(is_filled)
            if (
                len(filled.rows) >= _SMALLEST_FILLED_SHARE * len(sample.rows)
                and filled.naive_loss
                and (strength := strength_of(column, filled)) >= threshold
                and information(filled) >= luck
            ):
                yield _Leak(column, strength, len(filled.rows), only_where_filled=True)


def _copies(scope: Scope, target: Column, sample: Sample) -> Rows | None:
    """Group each row with its copies, through which any feature would seem to tell the target."""
    hashes = hash_rows([*describing_features(scope), target], sample.rows)
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    if len(counts) < (_FEWEST_KINDS if sample.is_ranked else _FEWEST_KINDS + 2 * target.distinct):
        return None  # rows of so few kinds are bound to repeat
    return np.where(counts[kinds] <= MOST_COPIES, kinds, len(counts) + np.arange(len(kinds)))


def _draw(scope: Scope, target: Column, places: Rows) -> Sample:
    rows = scope.plan.rows[places]
    groups = scope.plan.groups(scope.table) if scope.plan.grouped else None
    own = None if groups is None else groups[rows]
    return Sample(rows, values_of(target, rows), scope.task == "regression", own, previous=None)


def _with_changes(places: Rows, is_change: NDArray[np.bool_]) -> Rows:
    """The sample, topped up with rows where the target moves: only they tell a copy from a lag."""
    random, changes = np.random.default_rng(0), np.flatnonzero(is_change)
    added = random.choice(changes, min(len(changes), _FEWEST_CHANGES), replace=False)
    return random.permutation(np.union1d(places, added))


def _with_rare_classes(scope: Scope, target: Column) -> Rows:
    """The sample, topped up with rows of any class that it has too few of."""
    if len(scope.sample) == len(scope.plan.rows):
        return scope.sample
    codes = target.codes().take(scope.plan.rows)
    is_rare = np.bincount(codes[scope.sample], minlength=target.distinct) < _FEWEST_OF_A_CLASS
    if not is_rare.any():
        return scope.sample
    random = np.random.default_rng(0)
    chances = is_rare * _FEWEST_OF_A_CLASS / np.bincount(codes, minlength=len(is_rare)).clip(1)
    added = np.flatnonzero(random.random(len(codes)) < chances[codes])
    return random.permutation(np.union1d(scope.sample, added))
