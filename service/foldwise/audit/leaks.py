"""A feature that all but determines the target.

The sample is sorted by the feature, and each row's target is guessed from its neighbours alone. So
copies, monotone transforms and recodings all score near 1, and an id that knows nothing near 0.
"""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from foldwise.audit.hashing import MOST_COPIES, hash_rows
from foldwise.audit.identifiers import is_row_id
from foldwise.audit.scope import Floats, Scope, values_of
from foldwise.contract.checks import Check
from foldwise.planning import Rows
from foldwise.tables import Column

_THRESHOLDS = {"classification": 0.95, "regression": 0.99}
_FEWEST_OF_A_CLASS = 30
_FEWEST_KINDS = 40
_ODDS_AGAINST_LUCK = 10_000


class _Sample(NamedTuple):
    """`truth` holds class codes or ranks. `naive_loss` is that of a guess with no feature."""

    rows: Rows
    truth: Floats
    is_ranked: bool
    groups: Rows | None
    naive_loss: float


def target_leaks(scope: Scope) -> Iterator[Check]:
    if scope.target is None or scope.task is None or not scope.features:
        return
    sample = _draw(scope, scope.target)
    if not sample.naive_loss or _information(sample) < log(
        _ODDS_AGAINST_LUCK * len(scope.features)
    ):
        return
    threshold = _THRESHOLDS[scope.task]
    suspects = [column for column in scope.features if _strength(column, sample) >= threshold]
    if suspects and sample.groups is None:
        sample = sample._replace(groups=_copies(scope, scope.target, sample))
    for column in suspects:
        if (strength := _strength(column, sample)) >= threshold:
            yield Check(
                code="target_leak",
                severity="error",
                message=f"`{column.name}` alone all but determines `{scope.target.name}`: on rows "
                f"held out, it removes {strength:.1%} of the error of a guess without it.",
                remedy="Unless it is really known when you predict, leave it out with "
                "`exclude_columns`.",
                evidence={"column": column.name, "strength": strength, "rows": len(sample.rows)},
            )


def _copies(scope: Scope, target: Column, sample: _Sample) -> Rows | None:
    """Group each row with its copies, through which any feature would seem to tell the target."""
    features = [column for column in scope.features if not is_row_id(column)]
    hashes = hash_rows([*features, target], sample.rows)
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    if len(counts) < (_FEWEST_KINDS if sample.is_ranked else _FEWEST_KINDS + 2 * target.distinct):
        return None  # rows of so few kinds are bound to repeat
    return np.where(counts[kinds] <= MOST_COPIES, kinds, len(counts) + np.arange(len(kinds)))


def _draw(scope: Scope, target: Column) -> _Sample:
    plan, is_ranked = scope.plan, scope.task == "regression"
    places = scope.sample if is_ranked else _with_rare_classes(scope, target)
    rows = plan.rows[places]
    truth, previous = values_of(target, rows), values_of(target, plan.rows[places - 1])
    if is_ranked:
        ordered = np.sort(truth)
        truth, previous = _ranks(ordered, truth), _ranks(ordered, previous)
        naive_loss = 2 * float(truth.var())
    else:
        shares = np.unique(truth, return_counts=True)[1] / len(truth)
        naive_loss = 1 - float(shares @ shares)
    if plan.temporal:
        # In a series that moves slowly, the last value is a fine guess and a lag is no leak.
        naive_loss = min(naive_loss, _loss(previous, truth, is_ranked))
    groups = plan.groups(scope.table) if plan.grouped else None
    return _Sample(rows, truth, is_ranked, None if groups is None else groups[rows], naive_loss)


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


def _information(sample: _Sample) -> float:
    """Roughly, minus the log of the chance that noise would sort the targets perfectly."""
    sides = sample.truth > sample.truth.mean() if sample.is_ranked else sample.truth
    kinds, labels = np.unique(sides, return_inverse=True)
    if sample.groups is not None:
        cells = np.unique(sample.groups.astype(np.int64) * len(kinds) + labels)
        if len(cells) < 1.1 * len(np.unique(sample.groups)):
            labels = cells % len(kinds)  # the target belongs to the group, which so counts once
    counts = np.bincount(labels)
    return float((counts - 1) @ np.log(len(labels) / counts))


def _strength(column: Column, sample: _Sample) -> float:
    """The share of the naive loss that the best of a few guesses by this column removes."""
    values = values_of(column, sample.rows)
    if column.type == "text":
        # To a model, all text that it has not seen before is the same.
        _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
        values = np.where(counts[kinds] > 1, kinds, -1.0)
    order = np.argsort(values, kind="stable")
    values, truth = values[order], sample.truth[order]
    before, after = _neighbours(len(order), None if sample.groups is None else sample.groups[order])

    with np.errstate(invalid="ignore", over="ignore"):  # missing values are infinite
        is_nearer = np.abs(values - values[before]) <= np.abs(values - values[after])
    nearest = truth[np.where(is_nearer | (values == values[before]), before, after)]
    # The middle one of three guesses outvotes a stray label.
    left, right = truth[before], truth[after]
    voted = np.clip(left[before], np.minimum(left, right), np.maximum(left, right))
    losses = [_loss(guess, truth, sample.is_ranked) for guess in (nearest, voted)]
    if sample.is_ranked and values[0] < values[-1]:
        correlation = np.corrcoef(_ranks(values, values), truth)[0, 1]
        losses.append(2 * float(truth.var() * (1 - correlation**2)))
    return round(1 - min(losses) / sample.naive_loss, 4)


def _neighbours(count: int, groups: Rows | None) -> tuple[Rows, Rows]:
    """The nearest place on either side that is in another group. An end has just the one side."""
    places = np.arange(count)
    before, after = places - 1, places + 1
    if groups is not None:
        edges = np.flatnonzero(np.diff(groups, prepend=-1, append=-1))
        before, after = (edges[:-1] - 1).repeat(np.diff(edges)), edges[1:].repeat(np.diff(edges))
    return np.where(before < 0, after % count, before), np.where(after == count, before, after)


def _ranks(ordered: Floats, values: Floats) -> Floats:
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2


def _loss(guess: Floats, truth: Floats, is_ranked: bool) -> float:
    errors = guess - truth
    return float(errors @ errors if is_ranked else np.count_nonzero(errors)) / len(errors)
