"""Test rows that are copies of training rows, beyond what few-valued columns give by chance."""

from collections.abc import Iterator, Sequence
from math import comb, prod, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.audit.hashing import MOST_COPIES, Hashes, hash_column, hash_rows
from foldwise.audit.identifiers import is_row_id
from foldwise.audit.scope import Scope, values_of
from foldwise.contract.checks import Check
from foldwise.planning import Rows
from foldwise.tables import Column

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
    # A copied row often gets an id of its own.
    features = [column for column in scope.features if not is_row_id(column)]
    columns = [*features, scope.target] if scope.target else features
    if not features or any(column.distinct == scope.table.rows for column in columns):
        return
    hashes = hash_rows(columns)
    if not _equal_pairs(hashes):
        return
    twins = _twins_across_sides(hashes, scope)
    if len(twins.rows) < _FEWEST_ROWS or twins.share < _SMALLEST_SHARE:
        return
    observed = twins.rate * comb(len(hashes), 2)
    if all(
        observed > _TIMES_CHANCE * (expected + sqrt(expected)) + 1
        for expected in _pairs_by_chance(hashes, columns, scope)
    ):
        yield Check(
            code="duplicate_rows",
            severity="warning",
            message=f"{twins.share:.1%} of test rows are copies of a training row, far more than "
            "chance explains. A model can score on them from memory.",
            remedy="Remove the copies, or give them one group id and split by group.",
            evidence={"share": twins.share, "examples": twins.rows[:_EXAMPLES].tolist()},
        )


def _twins_across_sides(hashes: Hashes, scope: Scope) -> _Twins:
    _, kinds, copies = np.unique(hashes, return_inverse=True, return_counts=True)
    has_twin = np.zeros(len(hashes), bool)
    found = tested = matches = comparisons = 0
    for train, test in scope.pairs():
        # A row that a given fold puts on both sides is no copy of itself.
        in_training = np.bincount(kinds.take(train), minlength=len(copies)) * (copies > 1)
        twins = in_training.take(kinds.take(test))
        has_twin[test[twins > 0]] = True
        found += int(np.count_nonzero(twins))
        matches += int(twins.sum())
        tested += len(test)
        comparisons += len(train) * len(test)
    return _Twins(np.flatnonzero(has_twin), round(found / tested, 4), matches / comparisons)


def _pairs_by_chance(hashes: Hashes, columns: Sequence[Column], scope: Scope) -> Iterator[float]:
    """Estimates of how many pairs of equal rows the table would have if none were copied."""
    rows = scope.plan.rows[scope.sample]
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
