"""A 64-bit hash of each row that is a sum over its columns, so that one can be taken out again."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foldwise.audit.scope import EVERY_ROW, values_of
from foldwise.planning import Rows
from foldwise.tables import Column

Hashes = NDArray[np.uint64]

MOST_COPIES = 10  # a row that occurs more often than this is common rather than copied


def hash_rows(columns: Sequence[Column], rows: Rows | slice = EVERY_ROW) -> Hashes:
    hashes = hash_column(columns[0], 0, rows)
    for place, column in enumerate(columns[1:], 1):
        hashes += hash_column(column, place, rows)
    return hashes


def hash_column(column: Column, place: int, rows: Rows | slice = EVERY_ROW) -> Hashes:
    bits = (values_of(column, rows) + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    bits += np.uint64((place + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(multiplier)
    bits ^= bits >> np.uint64(32)
    return bits
