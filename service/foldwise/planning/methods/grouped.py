"""Methods that keep each group whole."""

from heapq import heapreplace

import numpy as np

from foldwise.planning.codes import renumber
from foldwise.planning.cut import Cut
from foldwise.planning.folds import Draws, Folds, Integers, Pair, Partitions
from foldwise.planning.methods.balance import balance_classes
from foldwise.planning.methods.rows import deal, test_count
from foldwise.planning.methods.stratified import require_a_large_class


def group_k_fold(cut: Cut) -> Folds:
    groups, sizes = _enough_groups(cut)

    def assign(random: np.random.RandomState | None) -> Integers:
        if random is None:
            return _balance_sizes(sizes, cut.n_folds).take(groups)
        return deal(len(sizes), cut.n_folds, random).take(groups)

    return cut.partitions(assign)


def stratified_group_k_fold(cut: Cut) -> Folds:
    groups, sizes = _enough_groups(cut)
    classes, counts = renumber(cut.class_codes())
    require_a_large_class(cut, counts)
    # Each group is tried in every fold, and each try reads every fold.
    cells = len(sizes) * cut.n_folds**2 * (cut.config.n_repeats or 1)
    finding = f"Balancing {len(sizes):,} groups over {cut.n_folds:,} folds takes {cells:,} cells"
    cut.limits.enforce("max_plan_cells", cells, finding, cut.pointer)
    assign = balance_classes(groups, len(sizes), classes, counts, cut.n_folds)
    return cut.partitions(lambda random: assign(random).take(groups))


def leave_one_group_out(cut: Cut) -> Folds:
    groups, sizes = renumber(cut.group_codes())
    cut.admit(len(sizes))
    return Partitions.of(cut.rows, [groups], len(sizes))


def group_shuffle_split(cut: Cut) -> Folds:
    return draw_groups(cut, cut.n_folds, test_count(cut, count_groups(cut), "group"))


def count_groups(cut: Cut) -> int:
    return int(np.count_nonzero(np.bincount(cut.group_codes())))


def draw_groups(cut: Cut, draws: int, tested: int) -> Folds:
    groups, sizes = renumber(cut.group_codes())
    random = cut.random()
    pairs = []
    for _ in range(draws):
        drawn = np.zeros(len(sizes), bool)
        drawn[random.permutation(len(sizes))[:tested]] = True
        is_tested = drawn.take(groups)
        pairs.append(Pair(cut.rows[~is_tested], cut.rows[is_tested]))
    return Draws.of(cut.rows, pairs)


def _enough_groups(cut: Cut) -> tuple[Integers, Integers]:
    assert cut.roles.groups is not None
    groups, sizes = renumber(cut.group_codes())
    cut.require(len(sizes), "group", cut.roles.groups.name)
    return groups, sizes


def _balance_sizes(sizes: Integers, n_folds: int) -> Integers:
    """Put each group, largest first, in the fold that has the fewest rows so far."""
    order = np.argsort(sizes, kind="stable")[::-1]
    # An entry is rows * n_folds + fold, so that a tie goes to the first fold.
    heap = list(range(n_folds))
    lightest = [heapreplace(heap, heap[0] + step) for step in (sizes[order] * n_folds).tolist()]
    fold_of = np.empty(len(sizes), np.min_scalar_type(n_folds))
    fold_of[order] = np.array(lightest) % n_folds
    return fold_of
