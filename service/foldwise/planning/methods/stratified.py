"""Methods that give every fold the same mix of classes."""

import numpy as np

from foldwise.contract.problems import Refusal, listing
from foldwise.planning.codes import renumber
from foldwise.planning.cut import Cut
from foldwise.planning.folds import Draws, Folds, Integers, Pair
from foldwise.planning.methods.rows import test_count
from foldwise.planning.wording import counted


def stratified_k_fold(cut: Cut) -> Folds:
    cut.require(len(cut.rows), "row")
    codes, counts = renumber(cut.class_codes())
    require_a_large_class(cut, counts)
    by_class = np.argsort(codes.astype(np.min_scalar_type(len(counts))), kind="stable")
    members = sorted(np.split(by_class, np.cumsum(counts)[:-1]), key=lambda places: places[0])
    folds = np.arange(cut.n_folds)

    def assign(random: np.random.RandomState | None) -> Integers:
        # Lay the classes end to end in order of first appearance, and deal that line round the
        # folds: this fixes how many of each class a fold gets.
        tested_in = np.empty(len(codes), np.min_scalar_type(cut.n_folds))
        dealt = 0
        for places in members:
            rounds, extra = divmod(len(places), cut.n_folds)
            seats = folds.repeat(rounds + ((folds - dealt) % cut.n_folds < extra))
            if random is not None:
                random.shuffle(seats)
            tested_in[places] = seats
            dealt += len(places)
        return tested_in

    return cut.partitions(assign)


def stratified_shuffle_split(cut: Cut) -> Folds:
    return draw_stratified(cut, cut.n_folds, test_count(cut, len(cut.rows), "row"))


def draw_stratified(cut: Cut, draws: int, tested: int) -> Folds:
    # Importing scikit-learn takes a second, which no other method should have to wait for.
    from sklearn.model_selection import StratifiedShuffleSplit

    codes = cut.class_codes()
    _require_both_sides(cut, np.bincount(codes), tested)
    splitter = StratifiedShuffleSplit(draws, test_size=tested, random_state=cut.random())
    pairs = [Pair(cut.rows[train], cut.rows[test]) for train, test in splitter.split(codes, codes)]
    return Draws.of(cut.rows, pairs)


def require_a_large_class(cut: Cut, counts: Integers) -> None:
    assert cut.roles.classes is not None
    if cut.n_folds > counts.max():
        detail = (
            f"`{cut.setting}` is {cut.n_folds:,}, but the largest class of "
            f"`{cut.roles.classes.column}` has only {counted(int(counts.max()), 'row')} in "
            f"{cut.source}. Use fewer folds or a method without stratification, or set `task` to "
            "`regression` if the target is a quantity."
        )
        raise Refusal("too_few_class_rows", detail, cut.pointer)


def _require_both_sides(cut: Cut, counts: Integers, tested: int) -> None:
    assert cut.roles.classes is not None
    names, column = cut.roles.classes.names, cut.roles.classes.column
    if lone := [names[code] for code in np.flatnonzero(counts == 1)]:
        detail = (
            f"A stratified draw needs two rows of each class, but in {cut.source} `{column}` has "
            f"only one of {listing(lone)}. Add rows, or use a method without stratification."
        )
        raise Refusal("too_few_class_rows", detail, cut.pointer)
    smaller, classes = min(tested, len(cut.rows) - tested), np.count_nonzero(counts)
    if smaller < classes:
        detail = (
            f"A stratified draw needs room for all {classes:,} classes of `{column}` on each side, "
            f"but one side would have {counted(smaller, 'row')}. Use a fraction nearer to 0.5."
        )
        raise Refusal("too_few_class_rows", detail, cut.pointer)
