"""Predictions as the columns that callers see."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.jobs.spec import Target
from foldwise.planning import Rows
from foldwise.scoring.predictions import Predictions, Truth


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
    order = np.argsort(rows, kind="stable")
    table = pa.table({
        "row": rows[order].astype(np.int64),
        "fold": folds[order],
        "actual": _as_written(target, truth.values[order]),
        **prediction_columns(target, predictions.take(order)),
    })  # fmt: skip
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table, max_chunksize=65_536)
    return bytes(sink.getvalue())


def _as_written(target: Target, values: NDArray[Any]) -> Any:
    return pa.array(target.classes).take(values) if target.classes else values
