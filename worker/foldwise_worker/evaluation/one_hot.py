"""One-hot encoding of text that is already coded, which needs a look-up and no search."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from foldwise.recipes.layout import Stage


class CodeEncoder:
    """Gives what `OneHotEncoder(handle_unknown="ignore")` gives for codes, with NaN for missing."""

    drop_idx_ = None

    def __init__(self, stage: Stage) -> None:
        # A missing value takes the place after a column's last code, so it sorts last.
        self._missing = np.array([slot.distinct for slot in stage.intake.slots])
        self._starts = np.cumsum([0, *(self._missing + 1)])

    @staticmethod
    def suits(stage: Stage) -> bool:
        is_plain = stage.step.params == {"handle_unknown": "ignore"}
        all_text = all(slot.is_text for slot in stage.intake.slots)
        return stage.step.type == "one_hot_encoder" and is_plain and all_text

    def fit_transform(self, codes: NDArray[np.float64], _: object) -> sparse.csr_matrix:
        places = self._places(codes)
        seen = np.bincount(places.ravel(), minlength=self._starts[-1]) > 0
        self.categories_ = [np.flatnonzero(part) for part in np.split(seen, self._starts[1:-1])]
        self._columns = np.where(seen, np.cumsum(seen) - 1, -1).astype(np.int32)
        return self._encode(places)

    def transform(self, codes: NDArray[np.float64]) -> sparse.csr_matrix:
        return self._encode(self._places(codes))

    def _places(self, codes: NDArray[np.float64]) -> NDArray[np.intp]:
        places: NDArray[np.intp] = np.fmin(codes, self._missing).astype(np.intp, order="C")
        places += self._starts[:-1]
        return places

    def _encode(self, places: NDArray[np.intp]) -> sparse.csr_matrix:
        rows, per_row = places.shape
        columns, row_starts = self._columns.take(places.ravel()), np.arange(rows + 1) * per_row
        if (unseen := np.flatnonzero(columns < 0)).size:
            columns, row_starts = (
                np.delete(columns, unseen),
                row_starts - unseen.searchsorted(row_starts),
            )
        shape = rows, int(self._columns.max()) + 1
        return sparse.csr_matrix((np.ones(len(columns)), columns, row_starts), shape)
