"""Dense or sparse. A matrix is sparse only where that cannot be the reason for a worse score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from foldwise.contract.problems import Refusal, listing
from foldwise.recipes.layout import Matrix, Slot, origins_of
from foldwise.recipes.tags import InputTags, Sparse
from foldwise.tables import Column

# Past both of these, a sparse matrix is worth having.
DENSE_CELLS = 10_000_000
DENSE_COLUMNS = 500
# On a wide matrix, least squares stays accurate for numbers up to this size beside 0 and 1.
LARGEST_UNSCALED = 1e5


@dataclass(frozen=True)
class MatrixSizes:
    columns: Mapping[str, Column]
    target: Column
    rows: int
    fewest_training_rows: int
    max_dense_cells: int

    def needing_scale(self, slots: list[Slot], tags: InputTags, sparse: bool) -> list[Slot]:
        """The slots whose size would ruin a least-squares fit, unless they are scaled first."""
        wide = sparse or sum(slot.width for slot in slots) > self.fewest_training_rows
        at_risk = tags.large_numbers == "scaling" or (
            tags.large_numbers == "scaling if wide" and wide
        )
        is_encoded = any(slot.mostly_zeros for slot in slots)
        return list(filter(self.is_large, slots)) if at_risk and is_encoded else []

    def dense(self, slots: list[Slot], reader: str, pointer: str) -> Matrix:
        """For a step that takes nothing else. It refuses the job if that is too large."""
        return Matrix(slots, self.is_sparse(slots, InputTags(), reader, pointer))

    def is_sparse(
        self, slots: list[Slot], tags: InputTags, reader: str, pointer: str, growth: float = 1
    ) -> bool:
        """Choose the form for a reader that makes `growth` columns of each, or refuse the job."""
        width = sum(slot.width for slot in slots) * max(growth, 1)
        cells = width * self.rows
        too_large = cells > self.max_dense_cells
        worthwhile = tags.sparse is Sparse.SAME and cells > DENSE_CELLS and width > DENSE_COLUMNS
        if not (too_large or worthwhile):
            return False
        remedy = self._why_dense(slots, tags)
        if remedy and too_large:
            raise Refusal(
                "limit_exceeded",
                f"{reader} needs a dense matrix of about {cells:,.0f} cells, but the limit is "
                f"{self.max_dense_cells:,} (`FOLDWISE_MAX_DENSE_CELLS`). {remedy}",
                pointer,
            )
        return not remedy

    def _why_dense(self, slots: list[Slot], tags: InputTags) -> str | None:
        """What stands in the way of a sparse matrix, with the remedy."""
        if tags.sparse is Sparse.WRONG or not any(slot.mostly_zeros for slot in slots):
            widest = max(slots, key=lambda slot: slot.width)
            return (
                f"{listing(widest.origins, 3)} alone gives about {widest.width:,.0f} of its "
                "columns. Leave that out, or give it a narrower step such as `target_encoder`."
            )
        gappy = [slot for slot in slots if slot.has_gaps]
        if gappy and tags.takes_nan and not tags.sparse_takes_nan:
            return (
                f"In a sparse one it could not see the gaps in {listing(origins_of(gappy), 3)}. "
                "Fill them with a `simple_imputer` step."
            )
        large = [slot for slot in self.needing_scale(slots, tags, True) if slot.mostly_zeros]
        if tags.large_numbers == "dense":
            large = [slot for slot in slots if self.is_large(slot) and self._is_offset(slot)]
        if large:
            return (
                f"On a sparse one its solver would fail on {listing(origins_of(large), 3)}, "
                "whose values are very large. Scale them in an earlier step."
            )
        return None

    def is_large(self, slot: Slot) -> bool:
        sizes = (self._magnitude(self.columns[name]) for name in slot.origins)
        return bool(slot.power) and max(sizes) > LARGEST_UNSCALED ** (1 / slot.power)

    def _is_offset(self, slot: Slot) -> bool:
        """Whether its values differ too little, for their size, to survive being centred late."""
        columns = (self.columns[name] for name in slot.origins)
        return any(
            it.type != "text" and it.magnitude() > LARGEST_UNSCALED * np.nanstd(it.numbers())
            for it in columns
        )

    def _magnitude(self, column: Column) -> float:
        if column.type != "text":
            return column.magnitude()
        # Encoders give a value's rank, or a mean of the target.
        return max(column.distinct, self.target.magnitude() if self.target.is_numeric else 1)
