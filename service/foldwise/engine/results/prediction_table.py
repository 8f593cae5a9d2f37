"""Predictions as the columns that callers see."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.engine.spec import Target
from foldwise.planning import Rows
from foldwise.scoring.predictions import Predictions, Truth

BATCH_ROWS = 65_536


def prediction_columns(target: Target, predictions: Predictions) -> dict[str, Any]:
    columns = {"prediction": _as_written(target, predictions.predicted)}
    if predictions.probabilities is not None:
        for name, column in zip(target.class_names, predictions.probabilities.T, strict=True):
            columns[f"probability_{name}"] = column
    elif predictions.scores is not None and target.positive is not None:
        columns["score"] = predictions.scores[:, target.positive]
    elif predictions.scores is not None:
        for name, column in zip(target.class_names, predictions.scores.T, strict=True):
            columns[f"score_{name}"] = pa.array(column, mask=np.isinf(column))
    return columns


def prediction_table(
    target: Target, tests: Sequence[Rows], truth: Truth, predictions: Predictions
) -> pa.Table:
    """A line for each row of each test side, in the dataset's row order.

    `truth` is that of every dataset row, and `predictions` are the sides' own, end to end.
    """
    rows = np.concatenate(tests)
    folds = np.repeat(np.arange(1, len(tests) + 1, dtype=np.int32), [len(test) for test in tests])

    def batch(lines: NDArray[np.intp]) -> pa.RecordBatch:
        known = {
            "row": rows[lines].astype(np.int64),
            "fold": folds[lines].astype(np.int64),
            "actual": _as_written(target, truth.values[rows[lines]]),
        }
        return pa.record_batch(known | prediction_columns(target, predictions.take(lines)))

    order = np.argsort(rows, kind="stable")
    starts = range(0, len(order), BATCH_ROWS)
    return pa.Table.from_batches(batch(order[start : start + BATCH_ROWS]) for start in starts)


def _as_written(target: Target, values: NDArray[Any]) -> Any:
    return pa.array(target.classes).take(values) if target.classes else values
