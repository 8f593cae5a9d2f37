"""The stratified group placement, on shapes in which ties and near ties are common."""

import numpy as np
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from foldwise.planning.codes import renumber
from foldwise.planning.methods.balance import balance_classes

pytestmark = pytest.mark.filterwarnings("ignore:The least populated class", "ignore:The number of")


def assert_placed_alike(groups, y, n_folds, seed):
    (groups, sizes), (classes, totals) = renumber(groups), renumber(y)
    random = None if seed is None else np.random.RandomState(seed)
    ours = balance_classes(groups, len(sizes), classes, totals, n_folds)(random)[groups]
    theirs = np.empty_like(ours)
    splitter = StratifiedGroupKFold(n_folds, shuffle=seed is not None, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(y, y, groups)):
        theirs[test] = fold
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("classes", [2, 3, 7, 8, 9, 50, 140])
@pytest.mark.parametrize("shape", ["singletons", "equal", "uneven", "pure"])
def test_groups_are_placed_as_scikit_learn_places_them(shape, classes):
    for seed in range(3):
        random = np.random.default_rng([classes, seed])
        rows = int(random.integers(150, 250))
        groups = {
            "singletons": random.permutation(rows),
            "equal": np.arange(rows) // 4,
        }.get(shape, (random.random(rows) ** 3 * 70).astype(int))
        y = (random.random(rows) ** 3 * classes).astype(int)
        y = y[groups] if shape == "pure" else y
        assert_placed_alike(groups, y, (2, 5, 9)[seed], seed or None)


def test_near_ties_after_one_huge_group_go_to_the_smaller_fold():
    random = np.random.default_rng(0)
    groups = np.concatenate([np.zeros(60_000, int), random.integers(1, 150, 500)])
    assert_placed_alike(groups, random.integers(0, 3, len(groups)), 5, None)
