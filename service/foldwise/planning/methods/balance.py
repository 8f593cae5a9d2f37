"""Place whole groups so that each class is spread evenly, exactly as `StratifiedGroupKFold` does.

Groups are placed one by one, the most lopsided first. Each goes to the fold that leaves the least
*imbalance*: the mean, over classes, of the standard deviation of the folds' shares of that class.
Rounding noise decides between folds that tie, so a match needs NumPy's own order of operations.
That is slow, so a quick estimate first rules out the folds that cannot win.
"""

from collections.abc import Callable, Iterable
from itertools import islice
from math import sqrt

import numpy as np

from foldwise.planning.folds import Integers

Mix = list[tuple[int, int]]  # a group's classes, each with its number of rows

_ABSOLUTE, _RELATIVE = 1e-8, 1e-5  # the tolerances of np.isclose
_PAIRWISE_FROM = 8  # NumPy adds fewer numbers than this from left to right
_BLOCK_CELLS = 2**20


def balance_classes(
    groups: Integers, n_groups: int, classes: Integers, totals: Integers, n_folds: int
) -> Callable[[np.random.RandomState | None], Integers]:
    """Prepare once for all repeats. The function returned gives a fold for each group."""
    cells, counts = np.unique(groups.astype(np.int64) * len(totals) + classes, return_counts=True)
    starts = np.searchsorted(cells, np.arange(n_groups + 1) * len(totals))
    lopsidedness = _row_deviations(cells, counts, starts, len(totals))
    lengths = np.diff(starts)

    def assign(random: np.random.RandomState | None) -> Integers:
        order = np.arange(n_groups) if random is None else random.permutation(n_groups)
        order = order[np.argsort(-lopsidedness[order], kind="stable")]
        spans = lengths[order]
        wanted = np.arange(len(cells)) + (starts[order] - np.cumsum(spans) + spans).repeat(spans)
        entries = zip((cells[wanted] % len(totals)).tolist(), counts[wanted].tolist(), strict=True)
        place = _Balance(totals.tolist(), n_folds).place
        fold_of = np.empty(n_groups, np.min_scalar_type(n_folds))
        fold_of[order] = [place(list(islice(entries, span))) for span in spans.tolist()]
        return fold_of

    return assign


def _row_deviations(cells: Integers, counts: Integers, starts: Integers, width: int) -> np.ndarray:
    """The standard deviation of each row of a sparse table, made dense a block at a time."""
    height, step = len(starts) - 1, max(1, _BLOCK_CELLS // width)
    deviations = []
    for first in range(0, height, step):
        stop = min(first + step, height)
        inside = slice(starts[first], starts[stop])
        block = np.zeros((stop - first) * width)
        block[cells[inside] - first * width] = counts[inside]
        deviations.append(block.reshape(-1, width).std(axis=1))
    return np.concatenate(deviations)


class _Balance:
    """How many rows of each class the folds hold so far."""

    def __init__(self, totals: list[int], n_folds: int) -> None:
        self.totals = totals
        self.folds = range(n_folds)
        self.sizes = [0] * n_folds
        self.held = [[0] * n_folds for _ in totals]
        self.placed = [0] * len(totals)
        # For each class, the variance of `held` times the square of n_folds: a whole number.
        self.scatter = [0] * len(totals)
        self.weights = [1 / (n_folds * total * len(totals)) for total in totals]
        self.imbalance = 0.0
        self.deviations = [0.0] * len(totals)
        self.outdated: set[int] = set()

    def place(self, mix: Mix) -> int:
        n_folds, scatter = len(self.sizes), self.scatter
        estimates = [0.0] * n_folds
        for label, count in mix:
            weight, slope = self.weights[label], 2 * n_folds * count
            self.imbalance -= weight * sqrt(scatter[label])
            scatter[label] += count * ((n_folds - 1) * count - 2 * self.placed[label])
            base = scatter[label]
            for fold, held in enumerate(self.held[label]):
                estimates[fold] += weight * sqrt(base + slope * held)

        # A near tie can pass the lead on from fold to fold, one tolerance at a time.
        least = min(estimates)
        reach = least + n_folds * (_ABSOLUTE + _RELATIVE * (self.imbalance + least))
        rivals = [fold for fold in self.folds if estimates[fold] <= reach]
        chosen = rivals[0] if len(rivals) == 1 else self._settle(rivals, mix)

        self.imbalance += estimates[chosen]
        for label, count in mix:
            scatter[label] += 2 * n_folds * count * self.held[label][chosen]
            self.held[label][chosen] += count
            self.placed[label] += count
            self.sizes[chosen] += count
            self.outdated.add(label)
        return chosen

    def _settle(self, rivals: list[int], mix: Mix) -> int:
        """Choose as scikit-learn does: less imbalance, or much the same and fewer rows."""
        self.outdated.difference_update([label for label, _ in mix])
        for label in self.outdated:
            self.deviations[label] = _deviation(self._shares(label))
        self.outdated.clear()

        trials = [(label, count, self._shares(label)) for label, count in mix]
        chosen, least = rivals[0], np.inf
        for fold in rivals:
            for label, count, shares in trials:
                before = shares[fold]
                shares[fold] = (self.held[label][fold] + count) / self.totals[label]
                self.deviations[label] = _deviation(shares)
                shares[fold] = before
            imbalance = _mean(self.deviations)
            if imbalance < least or (
                imbalance - least <= _ABSOLUTE + _RELATIVE * least
                and self.sizes[fold] < self.sizes[chosen]
            ):
                chosen, least = fold, imbalance
        return chosen

    def _shares(self, label: int) -> list[float]:
        total = self.totals[label]
        return [held / total for held in self.held[label]]


def _deviation(column: list[float]) -> float:
    """`np.std` down a column of a table, to the last bit."""
    mean = _add_up(column) / len(column)
    squares = 0.0
    for value in column:
        value -= mean
        squares += value * value
    return sqrt(squares / len(column))


def _mean(values: list[float]) -> float:
    """`np.mean`, to the last bit."""
    total = _add_up(values) if len(values) < _PAIRWISE_FROM else float(np.add.reduce(values))
    return total / len(values)


def _add_up(values: Iterable[float]) -> float:
    # From Python 3.12 on, the built-in `sum` corrects its rounding, and NumPy does not.
    total = 0.0
    for value in values:
        total += value
    return total
