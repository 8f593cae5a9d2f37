"""How well one feature tells the target.

The sample is sorted by the feature, and each row's target is guessed from its neighbours alone. So
copies, monotone transforms and recodings all score near 1, and an id that knows nothing near 0.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from foldwise.audit.scope import Floats, values_of
from foldwise.planning import Rows
from foldwise.tables import Column


@dataclass(frozen=True, eq=False)
class Sample:
    """For each of `rows`: its target, its group, and in a temporal plan the previous target."""

    rows: Rows
    targets: Floats
    is_ranked: bool
    groups: Rows | None
    previous: Floats | None

    def where(self, kept: NDArray[np.bool_]) -> "Sample":
        groups = None if self.groups is None else self.groups[kept]
        previous = None if self.previous is None else self.previous[kept]
        return Sample(self.rows[kept], self.targets[kept], self.is_ranked, groups, previous)

    @cached_property
    def truth(self) -> Floats:
        """Class codes or ranks."""
        return self._scaled(self.targets)

    @cached_property
    def naive_loss(self) -> float:
        """The loss of a guess with no feature."""
        if self.is_ranked:
            blind = 2 * float(self.truth.var())
        else:
            shares = np.unique(self.truth, return_counts=True)[1] / len(self.truth)
            blind = 1 - float(shares @ shares)
        if self.previous is None:
            return blind
        # In a series that moves slowly, the last value is a fine guess and a lag is no leak.
        return min(blind, _loss(self._scaled(self.previous), self.truth, self.is_ranked))

    def _scaled(self, targets: Floats) -> Floats:
        return _ranks(np.sort(self.targets), targets) if self.is_ranked else targets


def information(sample: Sample) -> float:
    """Roughly, minus the log of the chance that noise would sort the targets perfectly."""
    sides = sample.truth > sample.truth.mean() if sample.is_ranked else sample.truth
    kinds, labels = np.unique(sides, return_inverse=True)
    if sample.groups is not None:
        cells = np.unique(sample.groups.astype(np.int64) * len(kinds) + labels)
        if len(cells) < 1.1 * len(np.unique(sample.groups)):
            labels = cells % len(kinds)  # the target belongs to the group, which so counts once
    counts = np.bincount(labels)
    return float((counts - 1) @ np.log(len(labels) / counts))


def strength_of(column: Column, sample: Sample) -> float:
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
