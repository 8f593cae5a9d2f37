"""Asking a fitted estimator for its predictions, and making sure that they are sound."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from foldwise.recipes.models import kind_of_estimator
from foldwise.recipes.tags import outputs_of
from foldwise.scoring.predictions import OUTPUTS, SUM_TOLERANCE, Output, Predictions


class Labels:
    """The labels that an estimator is trained on, each with its place among the job's classes."""

    def __init__(self, positions: dict[Any, int], n_classes: int) -> None:
        # Some libraries give a label back as text.
        self._positions = {str(label): at for label, at in positions.items()} | positions
        self.n_classes = n_classes

    @classmethod
    def in_order(cls, labels: Collection[Any]) -> "Labels":
        return cls({label: position for position, label in enumerate(labels)}, len(labels))

    def positions(self, labels: Any) -> NDArray[np.intp]:
        codes, distinct = pd.factorize(np.asarray(labels), use_na_sentinel=False)
        try:
            found = np.array([self._positions[label] for label in distinct.tolist()], np.intp)
        except KeyError as error:
            raise ValueError(f"The model gave {error}, which is not a class.") from None
        positions: NDArray[np.intp] = found[codes]
        return positions


def predict(
    estimator: Any, X: Any, labels: Labels | None, needs: Collection[Output] = OUTPUTS
) -> Predictions:
    """Predict once. Classes come back as positions, with a column for absent ones too."""
    rows = X.shape[0] if hasattr(X, "shape") else len(X)
    while type(estimator) is Pipeline:  # so that each step runs once, whatever is asked for
        X, estimator = transform(estimator.steps[:-1], X), estimator.steps[-1][1]
    if labels is None:
        return Predictions(_finite(_one_each(estimator.predict(X), rows)).astype(float, copy=False))

    outputs = outputs_of(estimator) if {*needs} != {"predictions"} else set()
    probabilities = scores = predicted = None
    if "probabilities" in outputs:
        columns = _finite(estimator.predict_proba(X))
        probabilities = _by_class(columns, rows, estimator, labels, absent=0)
        if columns.min() < -1e-6 or np.abs(columns.sum(axis=1) - 1).max() > SUM_TOLERANCE:
            raise ValueError("The model's probabilities are negative, or do not add up to 1.")
        if (kind := kind_of_estimator(estimator)) and kind.predicts_likeliest:
            predicted = probabilities.argmax(axis=1)
    elif "ranking" in outputs:
        score = _finite(estimator.decision_function(X)).astype(float, copy=False)
        columns = np.column_stack([-score, score]) if score.size == rows else score
        scores = _by_class(columns, rows, estimator, labels, absent=-np.inf)
    if predicted is None:
        predicted = labels.positions(_one_each(estimator.predict(X), rows))
    return Predictions(predicted, probabilities, scores)


def transform(steps: Iterable[tuple[str, Any]], X: Any) -> Any:
    for _, step in steps:
        X = X if step in (None, "passthrough") else step.transform(X)
    return X


def _by_class(
    columns: NDArray[Any], rows: int, estimator: Any, labels: Labels, absent: float
) -> NDArray[Any]:
    positions = labels.positions(estimator.classes_)
    if columns.shape != (rows, len(positions)):
        wanted = f"{rows:,} rows and {len(positions)} classes"
        raise ValueError(f"The model gave an array of shape {columns.shape} for {wanted}.")
    by_class = np.full((rows, labels.n_classes), absent, columns.dtype)
    by_class[:, positions] = columns
    return by_class


def _one_each(predicted: Any, rows: int) -> NDArray[Any]:
    values = np.asarray(predicted)
    if values.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"The model gave predictions of shape {values.shape} for {rows:,} rows.")
    return values.ravel()


def _finite(given: Any) -> NDArray[Any]:
    """Single precision is kept, since `log_loss` clips by the type."""
    values = np.asarray(given)
    values = values if values.dtype == np.float32 else values.astype(float, copy=False)
    if not np.isfinite(values).all():
        raise ValueError("The model predicted NaN or infinity. Scaling the features may help.")
    return values
