"""Using a job's final model on new rows."""

from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow as pa

from foldwise.contract.jobs import Predicted
from foldwise.contract.problems import Refusal
from foldwise.contract.results import Result, ThresholdSelection
from foldwise.engine.failures import watched
from foldwise.engine.final_model import fit_final
from foldwise.engine.inputs import Inputs
from foldwise.engine.learners.recipe import feature_frame
from foldwise.engine.predicting import predict
from foldwise.engine.results.prediction_table import prediction_columns
from foldwise.engine.spec import JobSpec
from foldwise.engine.threads import one_thread
from foldwise.ingest import conform
from foldwise.tables import Table


def rows_to_predict(spec: JobSpec, table: Table, new: Table) -> Table:
    """Conform new rows. A misspelt key in some of them would pass for a missing value."""
    rows = conform(new, table, spec.features, "/rows")
    gappy = [each.name for each in rows.columns if each.missing and each.name in new.names]
    for name in set(new.names) - set(table.names):
        if meant := get_close_matches(name, gappy, n=1, cutoff=0.85):
            detail = (
                f"Some rows lack `{meant[0]}`, and the dataset has no `{name}`. Is it misspelt?"
            )
            raise Refusal("unknown_column", detail, "/rows")
    return rows


def predict_rows(inputs: Inputs, result: Result, model: Any, rows: Table) -> Predicted:
    everything, spec = np.arange(rows.rows), inputs.spec
    with one_thread(), watched("Predicting"):
        features = feature_frame(rows, spec.features, everything)
        predictions = predict(model, features, inputs.learner.labels)
    table = pa.table({"row": everything, **prediction_columns(spec.target, predictions)})
    threshold = _threshold_of(result)
    return Predicted(
        predictions=table.to_pylist(), threshold=threshold.threshold if threshold else None
    )


def refit(inputs: Inputs, result: Result) -> Any:
    params = result.tuning.best_params if result.tuning else {}
    with one_thread(), watched("The final model"):
        return fit_final(inputs, params, _threshold_of(result))


def _threshold_of(result: Result) -> ThresholdSelection | None:
    return result.nested_cv.threshold_selection if result.nested_cv else None
