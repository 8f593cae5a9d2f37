"""Sets of folds, each kept in a compact form and spelled out as indices only when asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.integer[Any]]
Integers = NDArray[np.integer[Any]]
Marks = NDArray[np.uint8]

TRAIN, TEST = 1, 2
_MOST_CELLS_AT_ONCE = 2**23


class Pair(NamedTuple):
    """Zero-based dataset rows, in the order that scikit-learn yields them."""

    train: Rows
    test: Rows


@dataclass(frozen=True, eq=False)
class Folds(Sequence[Pair]):
    """Folds cut from `rows`. A form adds the integer arrays that define them as fields."""

    rows: Rows

    def pair(self, index: int) -> Pair:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> Pair: ...
    @overload
    def __getitem__(self, index: slice) -> list[Pair]: ...
    def __getitem__(self, index: int | slice) -> Pair | list[Pair]:
        chosen = range(len(self))[index]
        return self.pair(chosen) if isinstance(chosen, int) else [self.pair(i) for i in chosen]

    def sizes(self) -> list[tuple[int, int]]:
        """The number of training and test rows in each fold."""
        return [(len(train), len(test)) for train, test in self]

    def marks(self, dataset_rows: int) -> Iterator[Marks]:
        """For each fold, a byte for each dataset row: 1 train, 2 test, 3 both, 0 neither."""
        for train, test in self:
            marks = _marked(train, dataset_rows)
            marks[test] |= TEST
            yield marks

    def tallies(self, codes: Integers, size: int) -> Iterator[tuple[Integers, Integers]]:
        """For each fold, how often each code is in training and in test. One code a dataset row."""
        for train, test in self:
            yield tally(codes, train, size), tally(codes, test, size)


@dataclass(frozen=True, eq=False)
class Complementary(Folds):
    """Folds that train on every row that they do not test, so the test rows tell all."""

    def test(self, index: int) -> Rows:
        raise NotImplementedError

    def marks(self, dataset_rows: int) -> Iterator[Marks]:
        used = _marked(self.rows, dataset_rows)
        for index in range(len(self)):
            marks = used.copy()
            marks[self.test(index)] = TEST
            yield marks

    def tallies(self, codes: Integers, size: int) -> Iterator[tuple[Integers, Integers]]:
        total = tally(codes, self.rows, size)
        for index in range(len(self)):
            test = tally(codes, self.test(index), size)
            yield total - test, test


@dataclass(frozen=True, eq=False)
class Partitions(Complementary):
    """`tested_in[repeat, i]` is the fold that tests `rows[i]`, or `n_folds` if none does."""

    tested_in: Integers
    n_folds: Integers

    @classmethod
    def of(cls, rows: Rows, tested_in: Sequence[Integers], n_folds: int) -> Self:
        narrow = np.stack(tested_in, dtype=np.min_scalar_type(n_folds), casting="unsafe")
        return cls(rows, narrow, np.array(n_folds))

    def __len__(self) -> int:
        return len(self.tested_in) * int(self.n_folds)

    def _is_tested(self, index: int) -> NDArray[np.bool_]:
        repeat, fold = divmod(index, int(self.n_folds))
        is_tested: NDArray[np.bool_] = self.tested_in[repeat] == fold
        return is_tested

    def test(self, index: int) -> Rows:
        return self.rows.compress(self._is_tested(index))

    def pair(self, index: int) -> Pair:
        is_tested = self._is_tested(index)
        return Pair(self.rows.compress(~is_tested), self.rows.compress(is_tested))

    def sizes(self) -> list[tuple[int, int]]:
        tested = (int(np.count_nonzero(self._is_tested(index))) for index in range(len(self)))
        return [(len(self.rows) - count, count) for count in tested]

    def marks(self, dataset_rows: int) -> Iterator[Marks]:
        if len(self.rows) < dataset_rows:
            return super().marks(dataset_rows)
        # A partition keeps the dataset's order, so here `rows` is 0, 1, 2 and so on.
        return (self._is_tested(index).view(np.uint8) + TRAIN for index in range(len(self)))

    def tallies(self, codes: Integers, size: int) -> Iterator[tuple[Integers, Integers]]:
        cells = (int(self.n_folds) + 1) * size
        if cells > _MOST_CELLS_AT_ONCE:
            yield from super().tallies(codes, size)
            return
        own = codes.take(self.rows)
        for tested_in in self.tested_in:
            cell = np.multiply(tested_in, size, dtype=np.intp)
            cell += own
            by_fold = np.bincount(cell, minlength=cells).reshape(-1, size)
            total = by_fold.sum(axis=0)
            yield from ((total - test, test) for test in by_fold[:-1])


@dataclass(frozen=True, eq=False)
class Draws(Complementary):
    """`orders[fold]` is `rows` in some order, and its first `tested[fold]` are the test rows."""

    orders: Integers
    tested: Integers

    @classmethod
    def of(cls, rows: Rows, pairs: Sequence[Pair]) -> Self:
        orders = np.concatenate([side for train, test in pairs for side in (test, train)])
        return cls(rows, orders.reshape(len(pairs), -1), np.array([len(p.test) for p in pairs]))

    def __len__(self) -> int:
        return len(self.orders)

    def test(self, index: int) -> Rows:
        return self.orders[index, : self.tested[index]]

    def pair(self, index: int) -> Pair:
        return Pair(self.orders[index, self.tested[index] :], self.test(index))


@dataclass(frozen=True, eq=False)
class Windows(Folds):
    """Stretches of `rows`, which are in time order.

    `bounds[fold]` holds the start and stop of training, then of the test. `tied[fold]` rows were
    cut from the end of training. If outcomes take time, `rows[i]` trains from fold `known_from[i]`.
    """

    bounds: Integers
    tied: Integers
    known_from: Integers

    def __len__(self) -> int:
        return len(self.bounds)

    def pair(self, index: int) -> Pair:
        return self._sides(self.rows, index)

    def tallies(self, codes: Integers, size: int) -> Iterator[tuple[Integers, Integers]]:
        own = codes.take(self.rows).astype(np.intp)
        for index in range(len(self)):
            train, test = self._sides(own, index)
            yield np.bincount(train, minlength=size), np.bincount(test, minlength=size)

    def _sides(self, values: Integers, index: int) -> Pair:
        start, stop, test_start, test_stop = self.bounds[index]
        train = values[start:stop]
        if len(self.known_from):
            train = train[self.known_from[start:stop] <= index]
        return Pair(train, values[test_start:test_stop])


@dataclass(frozen=True, eq=False)
class Listed(Folds):
    """Any folds at all: each one's training rows and then its test rows, end to end."""

    indices: Integers
    offsets: Integers

    @classmethod
    def of(cls, rows: Rows, pairs: Sequence[Pair]) -> Self:
        sides = [side for pair in pairs for side in pair]
        return cls(rows, np.concatenate(sides), np.cumsum([0, *map(len, sides)]))

    def __len__(self) -> int:
        return len(self.offsets) // 2

    def pair(self, index: int) -> Pair:
        start, middle, stop = self.offsets[2 * index : 2 * index + 3]
        return Pair(self.indices[start:middle], self.indices[middle:stop])


def tally(codes: Integers, rows: Rows, size: int) -> Integers:
    return np.bincount(codes.take(rows), minlength=size)


def _marked(train: Rows, dataset_rows: int) -> Marks:
    marks = np.zeros(dataset_rows, np.uint8)
    marks[train] = TRAIN
    return marks
