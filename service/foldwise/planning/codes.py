"""Work on integer codes, which stand in for labels, ids and timestamps throughout planning."""

import numpy as np

from foldwise.planning.folds import Integers


def renumber(codes: Integers) -> tuple[Integers, Integers]:
    """Close the gaps left by absent codes, keeping their order. Also gives each code's count."""
    counts = np.bincount(codes)
    present = counts > 0
    if present.all():
        return codes, counts
    return (np.cumsum(present, dtype=np.int32) - 1).take(codes), counts[present]


def stable_order(codes: Integers) -> Integers:
    """What a stable argsort gives, by a plain sort of each code packed with its position."""
    packed = codes.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(codes), dtype=np.uint32)
    packed.sort()
    return packed.astype(np.uint32)
