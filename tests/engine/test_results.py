"""What an ordinary job reports."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import dummy, metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tests.engine.oracle import assert_same_scores, by_column
from tests.engine.running import check_codes, evaluate, failure, folds_of, predictions_of
from tests.engine.samples import FEATURES, mixed

SIX = pd.DataFrame({"y": [1, 3, 2, 4, 5, 3]})
LOGISTIC, RIDGE = {"type": "logistic_regression"}, {"type": "ridge_regression"}


def mean_of_six(n_folds, **fields):
    cv_config = {"cv_type": "k_fold", "n_folds": n_folds, "shuffle": False}
    model = {"type": "dummy_regressor"}
    return evaluate(SIX, target_column="y", cv_config=cv_config, model=model, **fields)


def price(**fields):
    job = {"target_column": "price", "feature_columns": FEATURES, "model": RIDGE}
    return evaluate(mixed(), **job | fields)


def test_three_folds_of_six_targets_give_the_scores_worked_by_hand():
    result = mean_of_six(3)
    assert [fold["metrics"]["mse"] for fold in result["folds"]] == [3.25, 1.0, 3.25]
    mse = result["aggregated_metrics"]["mse"]
    assert (mse["mean"], mse["pooled"], mse["min"], mse["max"]) == (2.5, 2.5, 1.0, 3.25)
    assert mse["std"] == pytest.approx(1.299, abs=1e-3)
    assert predictions_of(result).to_dict("list") == {
        "row": [0, 1, 2, 3, 4, 5],
        "fold": [1, 1, 2, 2, 3, 3],
        "actual": [1, 3, 2, 4, 5, 3],
        "prediction": [3.5, 3.5, 3, 3, 2.5, 2.5],
    }


def test_with_unequal_folds_the_weighted_mean_is_the_pooled_score():
    mse = mean_of_six(4)["aggregated_metrics"]["mse"]
    assert mse["weighted_mean"] == pytest.approx(mse["pooled"])
    assert mse["mean"] != pytest.approx(mse["pooled"])


def test_one_row_folds_leave_r2_null_but_pooled():
    result = mean_of_six(6, metrics=["r2", "explained_variance", "mae"])
    for name in ("r2", "explained_variance"):
        summary = result["aggregated_metrics"][name]
        assert (summary["mean"], summary["valid_folds"], summary["total_folds"]) == (None, 0, 6)
        assert summary["pooled"] == pytest.approx(1 - (6 / 5) ** 2)
    assert check_codes(result).count("undefined_metric") == 2
    assert result["aggregated_metrics"]["mae"]["interval"] is None
    assert "no_interval" in check_codes(result)


def test_one_undefined_fold_leaves_no_mean_of_the_survivors():
    frame = pd.DataFrame({"y": [1.5, 0, 2, 4, 5, 3]})
    job = {"model": {"type": "dummy_regressor"}, "cv_config": {"n_folds": 3}, "metrics": ["mape"]}
    mape = evaluate(frame, target_column="y", **job)["aggregated_metrics"]["mape"]
    assert (mape["mean"], mape["weighted_mean"], mape["valid_folds"]) == (None, None, 2)


def test_the_rare_class_is_positive_and_ranking_uses_its_column():
    frame = mixed().assign(y=lambda f: np.where(f.price > 22, "fraud", "ok"))
    result = evaluate(frame, target_column="y", feature_columns=FEATURES, model=LOGISTIC)
    assert result["positive_label"] == "fraud"
    rows = predictions_of(result)
    assert list(rows.actual) == list(frame.y)
    expected = metrics.average_precision_score(rows.actual == "fraud", rows.probability_fraud)
    assert result["aggregated_metrics"]["pr_auc"]["pooled"] == pytest.approx(expected)
    assert expected > 2 * (frame.y == "fraud").mean()


@pytest.mark.parametrize(
    ("common", "rare", "given", "positive"),
    [
        (1, 0, None, 1),
        (True, False, None, True),
        ("Yes", "no", None, "Yes"),
        (2, 1, None, 1),
        ("a", "b", "a", "a"),
        (1, 0, "0", 0),
    ],
)
def test_the_positive_label_is_echoed_as_written(common, rare, given, positive):
    frame = pd.DataFrame({"y": [common] * 10 + [rare] * 5})
    job = {"model": {"type": "dummy_classifier"}, "positive_label": given}
    assert repr(evaluate(frame, target_column="y", **job)["positive_label"]) == repr(positive)


def test_a_decision_score_rises_with_the_positive_class():
    job = {"feature_columns": FEATURES, "model": {"type": "svc"}, "positive_label": "no"}
    result = evaluate(mixed(), target_column="late", **job)
    rows = predictions_of(result)
    auc = metrics.roc_auc_score(rows.actual == "no", rows.score)
    assert result["aggregated_metrics"]["roc_auc"]["pooled"] == pytest.approx(auc)
    assert auc > 0.7
    assert "log_loss" not in result["aggregated_metrics"]


@pytest.mark.parametrize("model", ["logistic_regression", "xgboost_classifier"])
def test_probabilities_keep_their_names_when_training_rows_lack_a_class(model):
    frame = pd.DataFrame({"x": [0] * 2 + [1, 2] * 29, "y": ["a"] * 2 + ["b", "c"] * 29})
    cv_config = {"cv_type": "k_fold", "n_folds": 2, "shuffle": False}
    result = evaluate(frame, target_column="y", cv_config=cv_config, model={"type": model})
    first = predictions_of(result).query("fold == 1")
    assert (first.probability_a == 0).all()
    assert (first.query("actual == 'b'").probability_b > 0.5).all()
    assert (first.query("actual == 'c'").probability_c > 0.5).all()


def test_no_predicted_positive_gives_zero_precision_and_a_check():
    frame = pd.DataFrame({"y": [0] * 10 + [1] * 5})
    result = evaluate(frame, target_column="y", model={"type": "dummy_classifier"})
    assert result["aggregated_metrics"]["precision"]["mean"] == 0
    assert {"no_predicted_positive", "no_better_than_baseline"} <= set(check_codes(result))


def test_a_failed_fit_fails_the_job_and_names_the_fold():
    steps = [{"type": "select_k_best", "params": {"score_func": "chi2"}}]
    job = {"feature_columns": FEATURES, "preprocessing": steps, "model": LOGISTIC}
    error = failure(mixed(), target_column="late", **job)
    assert error.code == "fit_failed"
    assert error.detail.startswith("Fold ") and "`select_k_best` on `amount`" in error.detail


def test_a_fit_warning_becomes_one_check():
    model = LOGISTIC | {"params": {"max_iter": 1, "C": 2, "solver": "lbfgs"}}
    result = evaluate(mixed(), target_column="late", feature_columns=FEATURES, model=model)
    (check,) = [check for check in result["checks"] if check["code"] == "fit_warning"]
    assert check["message"].startswith("ConvergenceWarning")
    assert check["evidence"]["folds"] == [1, 2, 3, 4, 5]


def test_weights_reach_the_metrics():
    frame = pd.DataFrame({"y": [1, 0, 1, 0], "w": [9, 1, 9, 1]})
    model = {"type": "dummy_classifier", "params": {"strategy": "constant", "constant": 1}}
    job = {"weight_column": "w", "cv_config": {"n_folds": 2}, "metrics": ["accuracy"]}
    result = evaluate(frame, target_column="y", model=model, **job)
    assert result["aggregated_metrics"]["accuracy"]["mean"] == pytest.approx(0.9)


def test_weights_reach_the_fits():
    frame = mixed().assign(w=np.random.default_rng(1).uniform(0, 5, 150))
    job = {"feature_columns": FEATURES, "model": LOGISTIC, "weight_column": "w"}
    result = evaluate(frame, target_column="late", **job)
    for fold, (train, test) in zip(result["folds"], folds_of(result), strict=True):
        train, test = frame.iloc[train], frame.iloc[test]
        pipeline = make_pipeline(by_column(), LogisticRegression())
        pipeline.fit(train, train.late, logisticregression__sample_weight=train.w)
        loss = metrics.log_loss(test.late, pipeline.predict_proba(test), sample_weight=test.w)
        assert fold["metrics"]["log_loss"] == pytest.approx(loss, abs=1e-9)


@pytest.mark.parametrize("target", ["price", "size"])
def test_the_baseline_is_the_dummy_on_the_same_folds(target):
    frame, regression = mixed(), target == "price"
    names = ["mse", "r2"] if regression else ["accuracy", "log_loss"]
    job = {"target_column": target, "metrics": names, "cv_config": {"cv_type": "k_fold"}}
    model = {"type": "dummy_regressor" if regression else "dummy_classifier"}
    of_dummy = evaluate(frame, model=model, **job)
    oracle = dummy.DummyRegressor() if regression else dummy.DummyClassifier()
    assert_same_scores(of_dummy, oracle, frame, frame[target], folds_of(of_dummy))
    result = evaluate(
        frame, model=RIDGE if regression else LOGISTIC, feature_columns=FEATURES, **job
    )
    means = {name: of_dummy["aggregated_metrics"][name]["mean"] for name in names}
    assert result["baseline"]["metrics"] == pytest.approx(means)
    assert "no_better_than_baseline" not in check_codes(result)


def test_the_interval_is_the_corrected_t():
    result = price(cv_config={"n_folds": 4, "n_repeats": 2})
    scores = [fold["metrics"]["mse"] for fold in result["folds"]]
    error = np.sqrt((1 / 8 + 37.5 / 112.5) * np.var(scores, ddof=1))
    interval = result["aggregated_metrics"]["mse"]["interval"]
    expected = stats.t.interval(0.95, 7, np.mean(scores), error)
    assert (interval["low"], interval["high"]) == pytest.approx(expected)


def test_identical_repeats_do_not_narrow_the_interval():
    frame = mixed().assign(site=list("abc") * 50)
    job = {"target_column": "price", "feature_columns": FEATURES, "model": RIDGE}
    by_site = {"cv_type": "group_k_fold", "group_column": "site", "n_folds": 3}
    results = [evaluate(frame, cv_config=by_site | {"n_repeats": n}, **job) for n in (1, 4)]
    intervals = [result["aggregated_metrics"]["mae"]["interval"] for result in results]
    assert intervals[1] == pytest.approx(intervals[0])


def test_an_interval_stays_within_the_metrics_range():
    assert mean_of_six(3)["aggregated_metrics"]["mse"]["interval"]["low"] == 0


def test_a_temporal_plan_gets_no_interval_and_says_why():
    result = price(cv_config={"cv_type": "time_series_split"})
    assert result["aggregated_metrics"]["mse"]["interval"] is None
    assert any("temporal" in c["message"] for c in result["checks"] if c["code"] == "no_interval")


def test_a_macro_average_counts_a_class_whose_rows_weigh_nothing():
    frame = pd.DataFrame({"x": [0, 5, 9] * 20, "y": list("abc") * 20, "w": [1, 1, 0] * 20})
    frame.loc[frame.y == "c", "x"] = 0
    job = {"model": "decision_tree_classifier", "weight_column": "w", "metrics": ["f1_macro"]}
    result = evaluate(frame, target_column="y", **job)
    rows = predictions_of(result)
    expected = metrics.f1_score(frame.y, rows.prediction, average="macro", sample_weight=frame.w)
    assert result.answer.score == pytest.approx(expected) == pytest.approx(2 / 3)


def test_log_loss_clips_single_precision_as_scikit_learn_does():
    frame = pd.DataFrame({"x": [0, 1] * 100, "y": [0, 1] * 99 + [1, 0]})
    certain = {"learning_rate": 30, "n_estimators": 1}
    model = {"type": "xgboost_classifier", "params": certain}
    result = evaluate(frame, target_column="y", model=model, metrics=["log_loss"])
    rows = predictions_of(result)
    expected = metrics.log_loss(frame.y, rows[["probability_0", "probability_1"]].to_numpy())
    assert result["aggregated_metrics"]["log_loss"]["pooled"] == pytest.approx(expected, rel=1e-5)
    assert expected == pytest.approx(-np.log(np.finfo(np.float32).eps) / 100, rel=1e-3)
