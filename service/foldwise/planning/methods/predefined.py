"""The caller's own folds, from a column or as lists of rows."""

import numpy as np

from foldwise.contract.problems import Refusal
from foldwise.planning.codes import renumber
from foldwise.planning.cut import Cut
from foldwise.planning.folds import Folds, Listed, Pair, Partitions, Rows
from foldwise.planning.roles import FOLD_POINTER
from foldwise.planning.wording import these_rows
from foldwise.tables import Column

_NEVER_TESTED = -1


def predefined(cut: Cut) -> Folds:
    if cut.roles.fold_column is not None:
        return _from_column(cut, cut.roles.fold_column)
    assert cut.config.splits is not None
    cut.admit(len(cut.config.splits))
    usable = np.zeros(cut.roles.dataset_rows, bool)
    usable[cut.rows] = True
    pairs = [
        Pair(
            _side(split.train_indices, usable, f"/cv_config/splits/{index}/train_indices"),
            _side(split.test_indices, usable, f"/cv_config/splits/{index}/test_indices"),
        )
        for index, split in enumerate(cut.config.splits)
    ]
    return Listed.of(cut.rows, pairs)


def _from_column(cut: Cut, column: Column) -> Folds:
    """A fold for each value, in sorted order. As in `PredefinedSplit`, -1 is never tested."""
    codes = column.codes().take(cut.rows)
    if len(lacking := cut.rows[codes < 0]):
        detail = (
            f"Every row needs a fold, but `{column.name}` has no value in {these_rows(lacking)}. "
            "Fill them in, with -1 for a row that should only ever be trained on."
        )
        raise Refusal("missing_fold", detail, FOLD_POINTER)
    values = column.labels()
    spared = [code for code, value in enumerate(values) if str(value) == str(_NEVER_TESTED)]
    is_spared = np.isin(codes, spared)
    tested_in, sizes = renumber(np.where(is_spared, len(values), codes))
    n_folds = len(sizes) - int(is_spared.any())
    if n_folds == 0:
        detail = f"`{column.name}` is -1 in every row, so nothing is tested. Give some rows a fold."
        raise Refusal("missing_fold", detail, FOLD_POINTER)
    cut.admit(n_folds)
    return Partitions.of(cut.rows, [tested_in], n_folds)


def _side(indices: list[int], usable: np.ndarray, pointer: str) -> Rows:
    rows = np.array(indices, np.uint32)
    ordered = np.sort(rows)
    if len(rows) and ordered[-1] >= len(usable):
        detail = (
            f"There is no row {ordered[-1]}: the dataset has {len(usable):,} rows. "
            f"Use indices from 0 to {len(usable) - 1}."
        )
        raise Refusal("invalid_split", detail, pointer)
    if len(repeated := np.unique(ordered[1:][ordered[1:] == ordered[:-1]])):
        detail = f"One side lists {these_rows(repeated)} more than once. List each row once."
        raise Refusal("invalid_split", detail, pointer)
    return rows.compress(usable[rows])
