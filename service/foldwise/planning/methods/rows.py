"""Methods that treat every row alike."""

from math import ceil

import numpy as np

from foldwise.contract.problems import Refusal
from foldwise.planning.cut import Cut
from foldwise.planning.folds import Draws, Folds, Integers, Partitions
from foldwise.planning.wording import counted


def k_fold(cut: Cut) -> Folds:
    cut.require(len(cut.rows), "row")
    return cut.partitions(lambda random: deal(len(cut.rows), cut.n_folds, random))


def leave_one_out(cut: Cut) -> Folds:
    count = len(cut.rows)
    cut.admit(count)
    return Partitions.of(cut.rows, [np.arange(count)], count)


def shuffle_split(cut: Cut) -> Folds:
    return draw_rows(cut, cut.n_folds, test_count(cut, len(cut.rows), "row"))


def draw_rows(cut: Cut, draws: int, tested: int) -> Folds:
    random = cut.random()
    orders = np.empty((draws, len(cut.rows)), cut.rows.dtype)
    for order in orders:
        order[:] = cut.rows.take(random.permutation(len(order)))
    return Draws(cut.rows, orders, np.full(draws, tested))


def deal(count: int, n_folds: int, random: np.random.RandomState | None) -> Integers:
    """A fold for each item, in runs of equal length. The first runs take any items left over."""
    folds = np.arange(n_folds, dtype=np.min_scalar_type(n_folds))
    runs = folds.repeat(count // n_folds + (folds < count % n_folds).astype(np.intp))
    if random is None:
        return runs
    dealt = np.empty_like(runs)
    dealt[random.permutation(count)] = runs
    return dealt


def test_count(cut: Cut, available: int, noun: str) -> int:
    """How many rows or groups `test_fraction` comes to, rounded up as scikit-learn does."""
    assert cut.config.test_fraction is not None
    tested = ceil(cut.config.test_fraction * available)
    if tested >= available:
        detail = (
            f"`test_fraction` is {cut.config.test_fraction}, which leaves none of "
            f"{counted(available, noun)} for training. Use a smaller fraction, or add {noun}s."
        )
        raise Refusal(f"too_few_{noun}s", detail, "/cv_config/test_fraction")
    return tested
