"""The outer folds as a stream of Arrow batches, made one fold at a time."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from foldwise.planning.folds import Folds, Rows

_INDICES = pa.list_(pa.uint32())
_BY_FOLD = pa.schema({"fold": pa.uint32(), "train_indices": _INDICES, "test_indices": _INDICES})
_BY_ROW = pa.schema({"fold": pa.uint32(), "role": pa.string(), "row": pa.uint32()})
_BATCH_ROWS = 2**18


def by_fold(folds: Folds) -> pa.RecordBatchReader:
    batches = (
        pa.record_batch([[number], _one_list(train), _one_list(test)], schema=_BY_FOLD)
        for number, (train, test) in enumerate(folds, 1)
    )
    return pa.RecordBatchReader.from_batches(_BY_FOLD, batches)


def by_row(folds: Folds) -> pa.RecordBatchReader:
    return pa.RecordBatchReader.from_batches(_BY_ROW, _row_batches(folds))


def _one_list(rows: Rows) -> pa.Array:
    return pa.ListArray.from_arrays(np.array([0, len(rows)], np.int32), rows)


def _row_batches(folds: Folds) -> Iterator[pa.RecordBatch]:
    longest = min(_BATCH_ROWS, len(folds.rows))
    roles = [pa.repeat(role, longest) for role in ("train", "test")]
    for number, pair in enumerate(folds, 1):
        for role, side in zip(roles, pair, strict=True):
            for start in range(0, len(side), longest):
                rows = side[start : start + longest]
                fold = np.full(len(rows), number, np.uint32)
                yield pa.record_batch([fold, role[: len(rows)], rows], schema=_BY_ROW)
