"""Predictions as the columns that callers see."""

import io
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.jobs.spec import Target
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


def out_of_fold_file(
    target: Target, rows: Rows, folds: NDArray[np.integer], truth: Truth, predictions: Predictions
) -> bytes:
    """An Arrow file with a line for each test row of each fold, in the dataset's row order."""

    def batch(lines: NDArray[np.intp]) -> pa.RecordBatch:
        known = {
            "row": rows[lines].astype(np.int64),
            "fold": folds[lines].astype(np.int64),
            "actual": _as_written(target, truth.values[lines]),
        }
        return pa.record_batch(known | prediction_columns(target, predictions.take(lines)))

    order, file = np.argsort(rows, kind="stable"), io.BytesIO()
    with pa.ipc.new_file(file, batch(order[:1]).schema) as writer:
        for start in range(0, len(order), BATCH_ROWS):
            writer.write_batch(batch(order[start : start + BATCH_ROWS]))
    return file.getvalue()


def _as_written(target: Target, values: NDArray[Any]) -> Any:
    return pa.array(target.classes).take(values) if target.classes else values
