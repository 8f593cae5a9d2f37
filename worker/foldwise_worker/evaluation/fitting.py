"""Fitting one model on one set of training rows, and reading its predictions."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.recipes import Model
from foldwise.planning import Rows
from foldwise.recipes.building import build_model
from foldwise.recipes.context import Context
from foldwise.recipes.models import MODELS
from foldwise.recipes.steps import reads_words
from foldwise.scoring.predictions import OUTPUTS, Floats, Output, Predictions
from foldwise_worker.evaluation.matrices import Matrix, Preprocessor, fit_layout
from foldwise_worker.evaluation.work import Candidate, Work


@dataclass(frozen=True)
class Training:
    """Preprocessed training rows, ready for any model that shares their layout."""

    preprocessor: Preprocessor
    matrix: Matrix
    context: Context
    weights: Floats | None
    # What stands for each class in `y`; None for regression.
    vocabulary: NDArray[Any] | None

    def fit(self, model: Model, cores: int = 1) -> Any:
        estimator = build_model(model, self.context)
        weights = {} if self.weights is None else {"sample_weight": self.weights}
        if cores == 1 or not MODELS[model.type].threaded:
            return estimator.fit(self.matrix, self.context.y, **weights)
        estimator.set_params(n_jobs=cores).fit(self.matrix, self.context.y, **weights)
        # Threads would add up the trees' votes in an order that changes from run to run.
        return estimator.set_params(n_jobs=None)


def prepare(work: Work, candidate: Candidate, rows: Rows, as_written: bool = False) -> Training:
    """Fit the preprocessing. `as_written` keeps text and labels as the caller wrote them."""
    truth, target = work.truth.take(rows), work.spec.target
    vocabulary = None
    if target.classes:
        vocabulary = np.array(target.classes) if as_written else np.arange(len(target.classes))
    context = work.context_for(rows, truth, vocabulary)
    words = as_written or any(map(reads_words, candidate.recipe.steps))
    preprocessor, matrix = fit_layout(candidate.layout, words, work.table, rows, context)
    return Training(preprocessor, matrix, context, truth.weights, vocabulary)


def predict_with(
    estimator: Any,
    matrix: Matrix,
    vocabulary: NDArray[Any] | None,
    needs: Collection[Output] = OUTPUTS,
    predicts_likeliest: bool = False,
) -> Predictions:
    """Predict once. Classes come back as positions in `vocabulary`, absent ones included."""
    if vocabulary is None:
        return Predictions(_finite(estimator.predict(matrix)))

    def by_class(columns: Floats, absent: float) -> Floats:
        spread = np.full((len(columns), len(vocabulary)), absent)
        spread[:, vocabulary.searchsorted(estimator.classes_)] = columns
        return spread

    probabilities = scores = predicted = None
    if any(need != "predictions" for need in needs):
        if hasattr(estimator, "predict_proba"):
            columns = _finite(estimator.predict_proba(matrix))
            if columns.min() < -1e-6 or columns.max() > 1 + 1e-6:
                raise ValueError("The model gave probabilities outside 0 to 1.")
            probabilities = by_class(columns, 0.0)
            predicted = estimator.classes_[columns.argmax(axis=1)] if predicts_likeliest else None
        elif hasattr(estimator, "decision_function"):
            score = _finite(estimator.decision_function(matrix))
            scores = by_class(
                np.column_stack([-score, score]) if score.ndim == 1 else score, -np.inf
            )
    if predicted is None:
        predicted = estimator.predict(matrix)
    return Predictions(vocabulary.searchsorted(predicted), probabilities, scores)


def _finite(values: NDArray[Any]) -> Floats:
    if not np.isfinite(values).all():
        raise ValueError("The model predicted NaN or infinity. Scaling the features may help.")
    return np.asarray(values, float)
