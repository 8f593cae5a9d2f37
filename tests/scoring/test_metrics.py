from functools import partial

import numpy as np
import pytest
from sklearn import metrics as oracle

from foldwise.scoring.metrics import METRICS, score
from foldwise.scoring.predictions import Predictions, Truth
from foldwise.scoring.threshold import best_threshold

AVERAGED = {
    f"{name}{suffix}": partial(getattr(oracle, f"{name}_score"), average=average, zero_division=0)
    for name in ("precision", "recall", "f1")
    for suffix, average in (("", "binary"), ("_macro", "macro"), ("_weighted", "weighted"))
}
OF_DECISIONS = AVERAGED | {
    "accuracy": oracle.accuracy_score,
    "balanced_accuracy": oracle.balanced_accuracy_score,
    "matthews_corrcoef": oracle.matthews_corrcoef,
}
OF_PROBABILITIES = {
    "roc_auc": oracle.roc_auc_score,
    "roc_auc_ovr": partial(oracle.roc_auc_score, multi_class="ovr"),
    "pr_auc": oracle.average_precision_score,
    "log_loss": oracle.log_loss,
    "brier": oracle.brier_score_loss,
}
OF_NUMBERS = {
    "mse": oracle.mean_squared_error,
    "rmse": oracle.root_mean_squared_error,
    "mae": oracle.mean_absolute_error,
    "r2": oracle.r2_score,
    "explained_variance": oracle.explained_variance_score,
    "mape": oracle.mean_absolute_percentage_error,
}


def test_every_metric_has_an_oracle():
    assert set(METRICS) == {*OF_DECISIONS, *OF_PROBABILITIES, *OF_NUMBERS}


@pytest.mark.parametrize("seed", range(12))
def test_classification_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    n_classes = (2, 2, 4)[seed % 3]
    y = np.append(np.arange(n_classes), rng.integers(n_classes, size=60))
    votes = rng.integers(4, size=(len(y), n_classes)) + np.eye(n_classes)[0]  # ties and zeros
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1) * (seed < 9)
    weights = rng.uniform(0.1, 3, len(y)) if seed % 2 else None
    truth = Truth(y, weights, n_classes, positive=1 if n_classes == 2 else None)
    ranked = probabilities[:, 1] if n_classes == 2 else probabilities

    expected = {
        name: metric(y, given, sample_weight=weights)
        for table, given in ((OF_DECISIONS, predicted), (OF_PROBABILITIES, ranked))
        for name, metric in table.items()
        if n_classes == 2 or not METRICS[name].multiclass_twin
    }
    ours = score(expected, truth, Predictions(predicted, probabilities))
    assert ours == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_regression_metrics_equal_scikit_learns(seed):
    y, predicted, weights = np.random.default_rng(seed).uniform(0.1, 9, (3, 40))
    weights = weights if seed % 2 else None
    expected = {name: of(y, predicted, sample_weight=weights) for name, of in OF_NUMBERS.items()}
    ours = score(expected, Truth(y, weights), Predictions(predicted))
    assert ours == pytest.approx(expected, abs=1e-12)


def test_a_fold_without_positive_rows_leaves_their_metrics_undefined():
    truth = Truth(np.zeros(3, int), n_classes=2, positive=1)
    predictions = Predictions(np.array([0, 0, 1]), np.array([[0.9, 0.1], [0.8, 0.2], [0.4, 0.6]]))
    names = [name for name, metric in METRICS.items() if metric.task == "classification"]
    undefined = {name for name, value in score(names, truth, predictions).items() if value is None}
    assert undefined == {
        "roc_auc", "roc_auc_ovr", "pr_auc", "recall", "f1", "balanced_accuracy", "matthews_corrcoef"
    }  # fmt: skip


@pytest.mark.parametrize(
    ("values", "undefined"),
    [
        ([2.0], {"r2", "explained_variance"}),
        ([0.1, 0.1, 0.1], {"r2", "explained_variance"}),
        ([0.0, 2.0], {"mape"}),
    ],
)
def test_true_values_can_leave_regression_metrics_undefined(values, undefined):
    scores = score(OF_NUMBERS, Truth(np.array(values)), Predictions(np.ones(len(values))))
    assert {name for name, value in scores.items() if value is None} == undefined


@pytest.mark.parametrize("name", OF_DECISIONS)
@pytest.mark.parametrize("positive", [0, 1])
def test_the_threshold_is_the_best_of_trying_each_one(name, positive):
    rng = np.random.default_rng(len(name))
    probabilities = rng.integers(20, size=50) / 20
    is_positive = rng.random(50) < probabilities * 0.7
    weights = rng.integers(1, 4, 50).astype(float) if positive else None
    distinct = np.unique(probabilities)
    thresholds = sorted([0.5, *(distinct[1:] + distinct[:-1]) / 2], key=lambda t: abs(t - 0.5))
    scores = [
        round(OF_DECISIONS[name](is_positive, probabilities >= t, sample_weight=weights), 12)
        for t in thresholds
    ]
    truth = Truth(np.where(is_positive, positive, 1 - positive), weights, 2, positive)
    best = best_threshold(METRICS[name].of_tally, truth, probabilities)
    assert best == pytest.approx((thresholds[np.argmax(scores)], max(scores)))


def test_of_equally_good_thresholds_the_nearest_to_a_half_wins():
    truth = Truth(np.array([0, 0, 1, 1]), n_classes=2, positive=1)
    probabilities = np.array([0.1, 0.2, 0.6, 0.9])
    assert best_threshold(METRICS["accuracy"].of_tally, truth, probabilities) == (0.5, 1.0)
