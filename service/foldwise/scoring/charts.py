"""Curves, a confusion matrix and residuals from a job's out-of-fold predictions."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from numpy.typing import NDArray

from foldwise.contract.base import label_text
from foldwise.contract.results import Result
from foldwise.contract.summaries import Charts, ClassCurves, Confusion, Histogram, Points
from foldwise.scoring.predictions import Floats, Predictions, Scored, Truth

MOST_CONFUSED_CLASSES = 20
MOST_CURVES = 6
CURVE_POINTS = 150
CALIBRATION_BINS = 10
SAMPLE_POINTS = 500
WORST_POINTS = 10
RESIDUAL_BINS = 30

Positions = NDArray[np.integer[Any]]


def of_fold(predictions: pa.Table, fold: int | None) -> pa.Table:
    return predictions if fold is None else predictions.filter(pc.equal(predictions["fold"], fold))


def charts_of(
    result: Result, predictions: pa.Table, weights: Floats | None, fold: int | None
) -> Charts:
    """`weights` has an entry for each dataset row. Rows that weigh nothing are not drawn."""
    table = of_fold(predictions, fold)
    if weights is None:
        weights = np.ones(len(table))
    else:
        weights = weights[table["row"].to_numpy()]
        table, weights = table.filter(weights > 0), weights[weights > 0]
    charts = Charts(fold=fold, rows=len(table))
    if not len(table):
        return charts
    sides = table["actual"], table["prediction"]
    if not result.classes:
        actual, predicted = (side.to_numpy() for side in sides)
        residuals = _histogram(actual - predicted, weights)
        return replace(charts, sample=_sample(actual, predicted), residuals=residuals)

    actual, predicted = (pc.index_in(side, pa.array(result.classes)).to_numpy() for side in sides)
    truth = Truth(actual, weights, len(result.classes))
    names = [label_text(label) for label in result.classes]
    if result.positive_label is None:
        drawn = _commonest(truth, MOST_CURVES).tolist()
    else:
        drawn = [result.classes.index(result.positive_label)]
    curves = [_curves(table, names[label], actual == label, weights) for label in drawn]
    return replace(
        charts,
        confusion=_confusion(truth, predicted, names),
        curves=[each for each in curves if each],
    )


def _commonest(truth: Truth, most: int) -> Positions:
    return np.sort(np.argsort(-truth.class_weights(), kind="stable")[:most])


def _confusion(truth: Truth, predicted: Positions, names: list[str]) -> Confusion:
    shown = _commonest(truth, MOST_CONFUSED_CLASSES)
    labels: list[str | None] = [names[label] for label in shown]
    if len(shown) < len(names):
        labels.append(None)
    place = np.full(len(names), len(shown))
    place[shown] = np.arange(len(shown))
    size = len(labels)
    cells = np.bincount(place[truth.values] * size + place[predicted], truth.weights, size * size)
    return Confusion(labels=labels, cells=cells.astype(float).reshape(size, size).tolist())


def _curves(
    table: pa.Table, name: str, is_label: NDArray[np.bool_], weights: Floats
) -> ClassCurves | None:
    """None if the model ranks no rows, or if all or none of them are of this class."""
    columns = (f"probability_{name}", f"score_{name}", "score")
    column = next((each for each in columns if each in table.column_names), None)
    if column is None or is_label.all() or not is_label.any():
        return None
    # A class has no score in a fold that never trained on it.
    scores = table[column].fill_null(-np.inf).to_numpy()
    first_or_rest = Truth((~is_label).view(np.uint8), weights, n_classes=2, positive=0)
    ranked = Predictions(first_or_rest.values, scores=scores[:, None])
    [(hits, alarms)] = Scored(first_or_rest, ranked).curves
    recall = hits / hits[-1]
    return ClassCurves(
        label=name,
        share=first_or_rest.mean(is_label),
        roc=_thinned(np.append(0, alarms / alarms[-1]), np.append(0, recall)),
        precision_recall=_thinned(recall, hits / (hits + alarms)),
        calibration=_calibration(scores, is_label, weights) if column == columns[0] else None,
    )


def _thinned(x: Floats, y: Floats) -> Points:
    """Keep points at equal distances along the curve, and both of its ends."""
    if len(x) > CURVE_POINTS:
        travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
        stops = np.linspace(0, travelled[-1], CURVE_POINTS)
        kept = np.unique([*np.searchsorted(travelled, stops[:-1]), len(x) - 1])
        x, y = x[kept], y[kept]
    return Points(x=x.round(4).tolist(), y=y.round(4).tolist())


def _calibration(probabilities: Floats, is_label: NDArray[np.bool_], weights: Floats) -> Points:
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], probabilities)
    totals = np.bincount(bins, weights)
    said, seen = (
        np.bincount(bins, weights * values)[totals > 0] / totals[totals > 0]
        for values in (probabilities, is_label)
    )
    return _thinned(said, seen)


def _sample(actual: Floats, predicted: Floats) -> Points:
    """A seeded sample that always has the worst misses, which chance alone would hide."""
    if len(actual) > SAMPLE_POINTS:
        by_miss = np.argpartition(-np.abs(actual - predicted), WORST_POINTS)
        worst, others = by_miss[:WORST_POINTS], by_miss[WORST_POINTS:]
        drawn = np.random.default_rng(0).choice(others, SAMPLE_POINTS - WORST_POINTS, replace=False)
        kept = np.sort(np.append(worst, drawn))
        actual, predicted = actual[kept], predicted[kept]
    return Points(x=actual.tolist(), y=predicted.tolist())


def _histogram(residuals: Floats, weights: Floats) -> Histogram:
    low, high = residuals.min(), residuals.max()
    # NumPy refuses a number of bins if the residuals differ only by rounding, but takes edges.
    edges = np.unique(np.linspace(low, high, RESIDUAL_BINS + 1))
    if len(edges) == 1:
        edges = np.array([low - 0.5, high + 0.5])
    heights, _ = np.histogram(residuals, edges, weights=weights)
    return Histogram(edges=edges.tolist(), heights=heights.tolist())
