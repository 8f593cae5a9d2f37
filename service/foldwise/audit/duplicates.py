"""Test rows that are copies of training rows, beyond what few-valued columns give by chance."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from math import comb, prod, sqrt
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.audit.hashing import MOST_COPIES, Hashes, hash_column, hash_rows
from foldwise.audit.identifiers import describing_features
from foldwise.audit.scope import Scope, values_of
from foldwise.contract.checks import Check
from foldwise.contract.problems import Refusal
from foldwise.ingest import conform
from foldwise.planning import Pair, Rows
from foldwise.tables import Column, Table

_FEWEST_ROWS = 3
_SMALLEST_SHARE = 0.005
_TIMES_CHANCE = 3
_MOST_DEPENDENCE = 20  # how far the other columns may raise the odds that one agrees
_EXAMPLES = 10


class _Twins(NamedTuple):
    """`rate` is the chance that a training row and a test row are the same."""

    rows: Rows
    share: float
    rate: float


def duplicate_rows(scope: Scope) -> Iterator[Check]:
    if not (features := describing_features(scope)):
        return
    columns = [*features, scope.target] if scope.target else features
    sample = scope.plan.rows[scope.sample]
    might_repeat = all(column.distinct < scope.table.rows for column in columns)
    if might_repeat and (twins := _copies(columns, sample, scope.pairs())):
        remedy = "Remove the copies, or give them one group id and split by group."
        yield _check(twins, "test rows", remedy)
    for name, holdout in scope.plan.summary.holdouts.items():
        if other := scope.supplied.get(holdout.dataset_id or ""):
            yield from _copies_in_supplied(name, other, columns, scope)


def _copies_in_supplied(
    name: str, other: Table, columns: Sequence[Column], scope: Scope
) -> Iterator[Check]:
    """Treat the holdout's rows as if they followed the training dataset's."""
    stacked, offset = [], scope.table.rows
    for column in columns:
        # No job can use a column that the holdout lacks or spells unreadably.
        with suppress(Refusal):
            theirs = conform(other, scope.table, [column.name])[column.name]
            stacked.append(_stacked(column, theirs))
    pair = Pair(scope.plan.rows, scope.plan.holdout_rows[name] + offset)
    if stacked and (twins := _copies(stacked, scope.plan.rows[scope.sample], [pair])):
        twins = twins._replace(rows=twins.rows - offset)
        remedy = "Remove the copies from one of the two datasets."
        yield _check(twins, f"the `{name}` holdout's rows", remedy, holdout=name)


def _stacked(ours: Column, theirs: Column) -> Column:
    """Both columns end to end, as numbers that are equal where the values are."""
    added = values_of(theirs)
    if ours.type == "text":
        known = pc.index_in(theirs.levels(), ours.levels()).fill_null(-1).to_numpy()
        codes = np.where(known < 0, ours.distinct + np.arange(len(known)), known)
        added = np.append(codes, np.inf)[theirs.codes()]
    values = np.concatenate([values_of(ours), added])
    return Column(ours.name, "number", pa.array(values), len(np.unique(values)))


def _check(twins: _Twins, tested: str, remedy: str, **evidence: str) -> Check:
    return Check(
        code="duplicate_rows",
        severity="warning",
        message=f"{twins.share:.1%} of {tested} are copies of a training row, far more than "
        "chance explains. A model can score on them from memory.",
        remedy=remedy,
        evidence={"share": twins.share, "examples": twins.rows[:_EXAMPLES].tolist(), **evidence},
    )


def _copies(columns: Sequence[Column], sample: Rows, pairs: Iterable[Pair]) -> _Twins | None:
    hashes = hash_rows(columns)
    if not _equal_pairs(hashes):
        return None
    twins = _twins_across_sides(hashes, pairs)
    if len(twins.rows) < _FEWEST_ROWS or twins.share < _SMALLEST_SHARE:
        return None
    observed = twins.rate * comb(len(hashes), 2)
    beyond_chance = all(
        observed > _TIMES_CHANCE * (expected + sqrt(expected)) + 1
        for expected in _pairs_by_chance(hashes, columns, sample)
    )
    return twins if beyond_chance else None


def _twins_across_sides(hashes: Hashes, pairs: Iterable[Pair]) -> _Twins:
    _, kinds, copies = np.unique(hashes, return_inverse=True, return_counts=True)
    has_twin = np.zeros(len(hashes), bool)
    found = tested = matches = comparisons = 0
    for train, test in pairs:
        # A row that a given fold puts on both sides is no copy of itself.
        in_training = np.bincount(kinds.take(train), minlength=len(copies)) * (copies > 1)
        twins = in_training.take(kinds.take(test))
        has_twin[test[twins > 0]] = True
        found += int(np.count_nonzero(twins))
        matches += int(twins.sum())
        tested += len(test)
        comparisons += len(train) * len(test)
    return _Twins(np.flatnonzero(has_twin), round(found / tested, 4), matches / comparisons)


def _pairs_by_chance(hashes: Hashes, columns: Sequence[Column], rows: Rows) -> Iterator[float]:
    """Estimates of how many pairs of equal rows the table would have if none were copied."""
    # Suspected copies must not vouch for themselves, but a very common row is just that.
    copies = np.unique(hashes[rows], return_counts=True)[1]
    suspects = _pairs_within(copies[copies <= MOST_COPIES])
    agreement = [
        (_equal_pairs(values_of(column, rows)) - suspects) / max(1, comb(len(rows), 2))
        for column in columns
    ]
    yield comb(len(hashes), 2) * prod(agreement)
    # That takes the columns for independent. However they depend on each other, rows that match
    # by chance come with near misses, which differ in one column. Copies do not.
    exact = _equal_pairs(hashes)
    for place, (column, rate) in enumerate(zip(columns, agreement, strict=True)):
        if rate < 1:
            near = _equal_pairs(hashes - hash_column(column, place)) - exact
            odds = rate / (1 - rate)
            yield near * max(odds, min(1, _MOST_DEPENDENCE * odds))


def _equal_pairs(values: NDArray[Any]) -> int:
    return _pairs_within(np.unique(values, return_counts=True)[1])


def _pairs_within(counts: NDArray[np.intp]) -> int:
    return int(counts @ (counts - 1)) // 2
