"""The final model: fitted on all training rows, scored on holdouts, saved, and used to predict."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import skops.io
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

from foldwise.contract.jobs import Predicted
from foldwise.contract.problems import Refusal, listing
from foldwise.contract.recipes import Params
from foldwise.contract.results import HoldoutResult, Result, ThresholdSelection
from foldwise.jobs.holdouts import holdout_data
from foldwise.planning import Rows
from foldwise.scoring.metrics import score
from foldwise.scoring.predictions import Predictions
from foldwise.tables import Table
from foldwise_worker.evaluation.failures import watched
from foldwise_worker.evaluation.fitting import predict_with, prepare
from foldwise_worker.evaluation.portable import portable
from foldwise_worker.evaluation.prediction_table import prediction_columns
from foldwise_worker.evaluation.threads import one_thread
from foldwise_worker.evaluation.work import Work

# All that a model of ours is made of.
TRUSTED = (
    "sklearn.", "numpy.", "scipy.sparse.", "pandas.", "lightgbm.", "xgboost.",
    "operator.attrgetter", "operator.itemgetter", "operator.methodcaller", "functools.partial",
    "collections.",
)  # fmt: skip


def fit_final(
    work: Work, params: Params, threshold: ThresholdSelection | None, cores: int = 1
) -> Any:
    """Fit a new pipeline that takes raw columns and gives labels as the caller wrote them."""
    # New rows may have gaps where the training rows had none.
    candidate = work.candidate(params, expect_gaps=True)
    training = prepare(work, candidate, work.plan.rows, as_written=True)
    model = training.fit(candidate.recipe.model, cores)
    target = work.spec.target
    if threshold and target.positive is not None:
        model = FixedThresholdClassifier(
            FrozenEstimator(model),
            threshold=threshold.threshold,
            pos_label=target.classes[target.positive],
            response_method="predict_proba",
        ).fit(training.matrix, training.context.y)
    return portable(training.preprocessor, work.table, model)


def score_holdouts(work: Work, pipeline: Any) -> dict[str, HoldoutResult]:
    spec, results = work.spec, {}
    for name, planned in work.plan.summary.holdouts.items():
        table, rows, truth = holdout_data(
            name, work.table, work.plan, work.others, spec.target, spec.features
        )
        metrics = score(spec.metrics, truth, _predict(work, pipeline, table, rows))
        results[name] = HoldoutResult(rows=len(rows), metrics=metrics, split=planned.split)
    return results


def save(pipeline: Any) -> bytes:
    return bytes(skops.io.dumps(pipeline))


def refit(work: Work, result: Result) -> bytes:
    params = result.tuning.best_params if result.tuning else {}
    with one_thread(), watched("The final model"):
        return save(fit_final(work, params, _threshold_of(result)))


def predict(work: Work, result: Result, model: bytes, rows: Table) -> Predicted:
    everything = np.arange(rows.rows)
    with one_thread(), watched("Predicting"):
        predictions = _predict(work, _load(model), rows, everything)
    table = pa.table({"row": everything, **prediction_columns(work.spec.target, predictions)})
    threshold = _threshold_of(result)
    return Predicted(
        predictions=table.to_pylist(), threshold=threshold.threshold if threshold else None
    )


def _threshold_of(result: Result) -> ThresholdSelection | None:
    return result.nested_cv.threshold_selection if result.nested_cv else None


def _load(model: bytes) -> Any:
    types = skops.io.get_untrusted_types(data=model)
    if foreign := [name for name in types if not name.startswith(TRUSTED)]:
        detail = f"The stored model holds {listing(foreign)}, which foldwise never saves."
        raise Refusal("model_untrusted", detail)
    return skops.io.loads(model, trusted=types)


def _predict(work: Work, pipeline: Any, table: Table, rows: Rows) -> Predictions:
    columns = {name: table[name].values for name in work.spec.features}
    frame = pa.table(columns).take(rows).to_pandas() if columns else pd.DataFrame(index=rows)
    matrix = pipeline[:-1].transform(frame) if len(pipeline) > 1 else frame
    vocabulary = np.array(work.spec.target.classes) if work.spec.target.classes else None
    return predict_with(pipeline[-1], matrix, vocabulary)
