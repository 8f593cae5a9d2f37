"""Whether a matrix is dense or sparse is never the reason for a worse score or a failed fit."""

import numpy as np
import pandas as pd
import pytest

from foldwise.recipes import matrix_form
from tests.engine.running import evaluate, refusal
from tests.engine.test_recipes import step

pytestmark = pytest.mark.filterwarnings("ignore")


def shops(rows=600, values=60, scale=1):
    rng = np.random.default_rng(0)
    shop, x = rng.integers(values, size=rows), rng.normal(size=rows)
    y = 2 * x + rng.normal(size=values)[shop] + rng.normal(size=rows)
    frame = pd.DataFrame({"x": (x + 3) * scale, "shop": [f"s{it}" for it in shop], "y": y})
    return frame.assign(gappy=pd.Series(rng.normal(size=rows)).mask(y > 1), high=y > 0)


def job(name, steps=(), features=("x", "shop"), **params):
    classifies = name.endswith("classifier") or name in ("logistic_regression", "svc")
    return {
        "target_column": "high" if classifies else "y",
        "feature_columns": list(features),
        "preprocessing": list(steps),
        "model": {"type": name, "params": params},
        "metrics": ["roc_auc" if classifies else "r2"],
        "cv_config": {"n_folds": 2},
        "holdouts": {"test": {"fraction": 0.2}},
    }


def scores(result):
    return [result.answer.score, *result["holdouts"]["test"]["metrics"].values()]


BOTH, GAPPY = ["x", "shop"], ["gappy", "shop"]
CAN_BE_SPARSE = [
    job("ridge_regression"),
    job("ridge_regression", alpha=0.01, fit_intercept=False),
    job("ridge_regression") | {"weight_column": "x", "feature_columns": GAPPY},
    job("linear_regression", [step("one_hot_encoder", drop="first")]),
    job("lasso_regression", alpha=0.01),
    job("svr"),
    job("decision_tree_classifier"),
    job("lgbm_regressor", features=GAPPY),
    job("voting_regressor", estimators=[{"type": "ridge_regression"}]),
    job("ridge_regression", [step("select_k_best", BOTH, k=30)]),
]
MUST_BE_DENSE = [
    (job("gaussian_nb") | {"target_column": "high", "metrics": ["roc_auc"]}, "`shop` alone"),
    (job("decision_tree_classifier", features=GAPPY), "gaps in `gappy`"),
    (job("xgboost_regressor", features=GAPPY), "gaps in `gappy`"),
    (job("k_neighbors_regressor", p=3), "`shop` alone"),
    (job("k_neighbors_regressor", metric="chebyshev"), "`shop` alone"),
    (job("ridge_regression", max_iter=2), "`shop` alone"),
    (job("ridge_regression", solver="saga"), "`shop` alone"),
    (job("ridge_regression", [step("pca", BOTH, n_components=0.9)]), "`pca` needs"),
    (job("ridge_regression", [step("one_hot_encoder"), step("quantile_transformer")]), "`quantile"),
    (
        job("svc", [step("select_k_best", BOTH, score_func="mutual_info_classif")]),
        "`select_k_best` needs",
    ),
]
SPARSE_ONLY_PAST_THE_LIMIT = [
    job("sgd_classifier"),
    job("k_neighbors_regressor"),
    job("xgboost_regressor"),
    job("logistic_regression", solver="saga"),
]


@pytest.fixture
def cross_the_line(monkeypatch):
    def cross():
        monkeypatch.setattr(matrix_form, "DENSE_CELLS", 0)
        monkeypatch.setattr(matrix_form, "DENSE_COLUMNS", 0)

    return cross


@pytest.mark.parametrize("fields", CAN_BE_SPARSE)
def test_a_sparse_matrix_scores_as_the_dense_one(fields, cross_the_line):
    frame = shops().assign(x=lambda it: it.x.abs())
    dense = evaluate(frame, **fields)
    cross_the_line()
    sparse = evaluate(frame, **fields)
    assert (dense["recipe"]["matrix"], sparse["recipe"]["matrix"]) == ("dense", "sparse")
    assert scores(sparse) == pytest.approx(scores(dense), abs=1e-8)


@pytest.mark.parametrize(("fields", "cause"), MUST_BE_DENSE)
def test_what_needs_a_dense_matrix_gets_one_or_is_refused(
    fields, cause, cross_the_line, monkeypatch
):
    before = scores(evaluate(shops(), **fields))
    cross_the_line()
    assert scores(evaluate(shops(), **fields)) == before
    monkeypatch.setenv("FOLDWISE_MAX_DENSE_CELLS", "5000")
    refused = refusal(shops(), **fields)
    assert refused.code == "limit_exceeded" and cause in refused.detail


@pytest.mark.parametrize("fields", SPARSE_ONLY_PAST_THE_LIMIT)
def test_another_algorithm_is_the_last_resort(fields, cross_the_line, monkeypatch):
    cross_the_line()
    assert evaluate(shops(), **fields)["recipe"]["matrix"] == "dense"
    monkeypatch.setenv("FOLDWISE_MAX_DENSE_CELLS", "5000")
    assert evaluate(shops(), **fields)["recipe"]["matrix"] == "sparse"


@pytest.mark.parametrize("steps", [[], [step("select_k_best", BOTH, k=40)]])
@pytest.mark.parametrize("values", [60, 5000])
@pytest.mark.parametrize("scale", [1e2, 1e4, 1e9])
def test_ridge_on_unscaled_numbers_is_right_on_both_sides(scale, values, steps, cross_the_line):
    fields = job("ridge_regression", steps)
    expected = scores(evaluate(shops(values=values, scale=10), **fields))
    frame = shops(values=values, scale=scale)
    assert scores(evaluate(frame, **fields)) == pytest.approx(expected, abs=2e-3)
    cross_the_line()
    assert scores(evaluate(frame, **fields)) == pytest.approx(expected, abs=2e-3)


def test_a_scaler_is_added_only_where_least_squares_needs_it(cross_the_line):
    def added(frame):
        steps = evaluate(frame, **job("ridge_regression"))["recipe"]["preprocessing"]
        return [
            it["columns"] for it in steps if it["type"] == "standard_scaler" and it["automatic"]
        ]

    assert added(shops(scale=1e9)) == []
    cross_the_line()
    assert (added(shops(scale=1e9)), added(shops())) == ([["x"]], [])


def test_the_final_model_has_the_form_of_the_folds_at_the_very_line(monkeypatch):
    frame, fields = shops(), job("decision_tree_classifier", features=GAPPY)
    monkeypatch.setattr(matrix_form, "DENSE_CELLS", 0)
    monkeypatch.setattr(matrix_form, "DENSE_COLUMNS", frame.shop.nunique() + 1)
    model = evaluate(frame, **fields).answer.final_model()
    assert np.isnan(model[:-1].transform(frame)[:, -1]).tolist() == frame.gappy.isna().tolist()


def test_a_selector_whose_outputs_are_parted_again_still_reads_a_sparse_matrix(monkeypatch):
    frame = shops().assign(note=lambda it: it.shop + " open")[["x", "shop", "note", "y"]]
    steps = [step("tfidf_vectorizer", ["note"]), step("select_k_best", k=4)]
    fields = job("ridge_regression", steps, ["x", "shop", "note"])
    dense = scores(evaluate(frame, **fields))
    monkeypatch.setenv("FOLDWISE_MAX_DENSE_CELLS", "5000")
    assert scores(evaluate(frame, **fields)) == pytest.approx(dense, abs=1e-8)


@pytest.mark.parametrize(
    ("fields", "change"),
    [
        (job("linear_regression"), lambda x: x * 1e7),
        (job("lasso_regression", alpha=1e-4), lambda x: x + 1e9),
    ],
)
def test_other_linear_models_cope_with_large_numbers_on_both_sides(fields, change, cross_the_line):
    expected, frame = scores(evaluate(shops(), **fields)), shops().assign(x=lambda it: change(it.x))
    assert scores(evaluate(frame, **fields)) == pytest.approx(expected, abs=1e-4)
    cross_the_line()
    assert scores(evaluate(frame, **fields)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("strategy", ["grid", "optuna"])
def test_the_limit_judges_a_searchs_candidates_and_not_its_defaults(strategy, monkeypatch):
    def searching(name, key, values):
        space = {f"preprocessing.0.{key}": values}
        tuning = {"search_space": space, "strategy": strategy, "n_trials": 2}
        return job("ridge_regression", [step(name, BOTH)]) | {"tuning": tuning}

    monkeypatch.setenv("FOLDWISE_MAX_DENSE_CELLS", "5000")
    assert evaluate(shops(), **searching("pca", "n_components", [2, 3])).answer.score > 0.5
    dense_only = searching("select_k_best", "score_func", ["mutual_info_regression"])
    assert refusal(shops(), **dense_only).code == "limit_exceeded"
