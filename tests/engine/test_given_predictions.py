"""Scoring out-of-fold predictions that were made elsewhere."""

import pytest

import foldwise
from tests.engine.running import evaluate, predictions_of, refusal
from tests.engine.samples import FEATURES, mixed

SHUFFLES = {"cv_type": "shuffle_split", "n_folds": 4}


def fitted(target="late", model="logistic_regression"):
    job = {"target_column": target, "feature_columns": FEATURES, "cv_config": SHUFFLES}
    result = evaluate(mixed(), model={"type": model}, **job)
    return result, predictions_of(result), job


@pytest.mark.parametrize(
    ("target", "model"),
    [
        ("price", "svr"),
        ("late", "gaussian_nb"),
        ("late", "svc"),
        ("size", "gaussian_nb"),
        ("size", "svc"),
    ],
)
def test_our_own_export_in_any_order_scores_the_same(target, model):
    ours, rows, job = fitted(target, model)
    given = rows.sample(frac=1, random_state=0)
    theirs = evaluate(mixed(), predictions=given, gate={}, **job)
    assert theirs["aggregated_metrics"] == ours["aggregated_metrics"]
    assert theirs["verdict"]["passed"] and theirs["recipe"] is None
    assert foldwise.compare([ours.answer, theirs.answer]).pairs[0].mean_difference == 0


@pytest.mark.parametrize("dropped", ["probability_no", "probability_yes"])
def test_one_probability_column_is_enough_for_two_classes(dropped):
    ours, rows, job = fitted()
    given = rows.drop(columns=[dropped, "actual"])
    theirs = evaluate(mixed(), predictions=given, **job)
    for name in ("roc_auc", "log_loss"):
        means = [result["aggregated_metrics"][name]["mean"] for result in (ours, theirs)]
        assert means[0] == pytest.approx(means[1])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows[1:], "lacks rows"),
        (lambda rows: rows.iloc[[0, *range(len(rows))]], "repeats rows"),
        (lambda rows: rows.assign(fold=rows.fold - 1), "`fold` holds 0"),
        (lambda rows: rows.assign(row=rows.row + 1), "lacks rows"),
        (lambda rows: rows.assign(actual="no"), "`actual` differs"),
        (lambda rows: rows.assign(prediction="maybe"), "`maybe`, which is not a class"),
        (lambda rows: rows.assign(probability_no=0.9), "add up to 1"),
        (lambda rows: rows.drop(columns="prediction"), "`prediction`"),
    ],
)
def test_predictions_that_do_not_fit_the_plan_are_refused(spoil, cause):
    _, rows, job = fitted()
    problem = refusal(mixed(), predictions=spoil(rows), **job)
    assert cause in problem.detail
