"""A job that cannot work is refused before it is queued, with the cause and the field."""

import numpy as np
import pandas as pd
import pytest

import foldwise
from tests.engine.running import evaluate, refusal
from tests.engine.samples import FEATURES, mixed

LOGISTIC, NESTED = {"type": "logistic_regression"}, {"cv_type": "nested_cv"}
GROUPED = {"cv_type": "group_k_fold", "group_column": "customer"}
SOUND = {"target_column": "late", "feature_columns": FEATURES, "model": LOGISTIC}


def model(name, **params):
    return {"model": {"type": name, "params": params}}


def steps(*given):
    return {
        "preprocessing": [dict(zip(("type", "columns", "params"), s, strict=False)) for s in given]
    }


def space(strategy="grid", **values):
    return {"tuning": {"strategy": strategy, "search_space": values}}


def voting(depth):
    members = [voting(depth - 1) if depth > 1 else LOGISTIC]
    return {"type": "voting_classifier", "params": {"estimators": members}}


CASES = [
    (model("logistic_regresion"), "/model/type", "Did you mean `logistic_regression`?"),
    (model("svc", gama=1), "/model/params/gama", "Did you mean `gamma`?"),
    (model("svc", C=-1), "/model/params/C", "Got -1"),
    (model("svc", class_weight={"Yes!": 2}), "/model/params/class_weight", "Did you mean `yes`?"),
    (model("xgboost_classifier", max_depth=2.5), "/model/params/max_depth", "whole number"),
    (
        model("lgbm_classifier", forcedsplits_filename="x"),
        "/model/params/forcedsplits_filename",
        "no parameter",
    ),
    (model("ridge_regression"), "/target_column", "text"),
    (model("voting_classifier"), "/model/params/estimators", "at least one"),
    (
        model("voting_classifier", estimators=[LOGISTIC] * 2),
        "/model/params/estimators/1/name",
        "distinct",
    ),
    (
        model("voting_classifier", estimators=[{"type": "svr"}]),
        "/model/params/estimators/0/type",
        "for regression",
    ),
    (model("calibrated_classifier", cv="prefit"), "/model/params/cv", "number of folds"),
    ({"model": voting(5)}, "/model" + "/params/estimators/0" * 5, "FOLDWISE_MAX_ENSEMBLE_DEPTH"),
    (
        model("stacking_classifier", estimators=[{"type": "calibrated_classifier"}])
        | {"cv_config": GROUPED},
        "/model/params/estimators/0",
        "groups whole",
    ),
    (model("logistic_regression", l1_ratio=1, solver="lbfgs"), "/model/params/solver", "`saga`"),
    (
        model("voting_classifier", estimators=[{"type": "svc"}], voting="soft"),
        "/model/params/voting",
        "`svc` does not",
    ),
    (
        model("voting_classifier", estimators=[LOGISTIC], weights=[1, 2]),
        "/model/params/weights",
        "2 weights",
    ),
    (
        model("adaboost_classifier", estimator={"type": "k_neighbors_classifier"}),
        "/model/params/estimator",
        "weights rows",
    ),
    (
        model("dummy_classifier", strategy="constant"),
        "/model/params/constant",
        "needs a `constant`",
    ),
    (model("svc", kernel="precomputed"), "/model/params/kernel", "reads features"),
    (
        model("hist_gradient_boosting_classifier", monotonic_cst={"age": 1}),
        "/model/params/monotonic_cst",
        "by position",
    ),
    (
        model("xgboost_classifier", scale_pos_weight=9) | {"positive_label": "no"},
        "/model/params/scale_pos_weight",
        "sorts last",
    ),
    (
        model("lgbm_classifier", scale_pos_weight=9) | {"positive_label": "no"},
        "/model/params/scale_pos_weight",
        "sorts last",
    ),
    (
        model("k_neighbors_classifier", n_neighbors=121),
        "/model/params/n_neighbors",
        "only 120 rows",
    ),
    (model("calibrated_classifier", cv=40) | {"cv_config": GROUPED}, "/model/params/cv", "groups"),
    (
        steps(("polynomial_features", None, {"degree": []})),
        "/preprocessing/0/params/degree",
        "upper bound",
    ),
    (
        steps(("target_encoder", None, {"target_type": "continuous"})),
        "/preprocessing/0/params/target_type",
        "holds classes",
    ),
    (
        model("sgd_classifier", loss="log_loss") | space(loss=["hinge"]) | {"metrics": ["brier"]},
        "/metrics/0",
        "does not give",
    ),
    ({"model": None}, "/model", "needs `model`"),
    ({"task": "regression"}, "/task", "model for classification"),
    ({"target_column": "price"}, "/target_column", "regress"),
    ({"metrics": ["rocauc"]}, "/metrics/0", "Did you mean `roc_auc`?"),
    ({"metrics": ["f1", "mse"]}, "/metrics/1", "is for regression"),
    ({"metrics": ["f1"], "target_column": "size"}, "/metrics/0", "Use `f1_macro`"),
    (model("svc") | {"metrics": ["log_loss"]}, "/metrics/0", "needs probabilities"),
    ({"gate": {"min": {"acuracy": 1}}}, "/gate/min/acuracy", "Did you mean `accuracy`?"),
    ({"feature_columns": ["amuont"]}, "/feature_columns/0", "Did you mean `amount`?"),
    ({"feature_columns": ["age", "late"]}, "/feature_columns/1", "is the target"),
    ({"feature_columns": ["customer"], "cv_config": GROUPED}, "/feature_columns/0", "`cv_config`"),
    ({"feature_columns": []}, "/feature_columns", "at least one feature"),
    ({"exclude_columns": ["age"]}, "/feature_columns/2", "is excluded"),
    (steps(("scaler",)), "/preprocessing/0/type", "Did you mean"),
    (steps(("standard_scaler", ["late"])), "/preprocessing/0/columns/0", "is the target"),
    (
        steps(("standard_scaler", ["price"])),
        "/preprocessing/0/columns/0",
        "not in `feature_columns`",
    ),
    (steps(("standard_scaler", ["city"])), "/preprocessing/0/columns", "`city` is text"),
    (steps(("tfidf_vectorizer", ["age"])), "/preprocessing/0/columns", "takes text"),
    (
        steps(("tfidf_vectorizer", None, {"input": "filename"})),
        "/preprocessing/0/params/input",
        "no parameter",
    ),
    (steps(("pca",), ("robust_scaler", ["age"])), "/preprocessing/1/columns", "has mixed"),
    (
        steps(("select_k_best", None, {"score_func": "f_regression"})),
        "/preprocessing/0/params/score_func",
        "no score_func",
    ),
    ({"positive_label": "maybe"}, "/positive_label", "not a class"),
    ({"positive_label": "s", "target_column": "size"}, "/positive_label", "3 classes"),
    ({"weight_column": "customer"}, "/weight_column", "text"),
    (
        {"weight_column": "amount", "feature_columns": ["age"]},
        "/weight_column",
        "missing or negative",
    ),
    (model("k_neighbors_classifier") | {"weight_column": "price"}, "/model", "cannot take weights"),
    (space(c=[1]), "/tuning/search_space/c", "Did you mean `C`?"),
    (space(**{"preprocessing.0.k": [1]}), "/tuning/search_space/preprocessing.0.k", "no parameter"),
    (space(C=[]), "/tuning/search_space/C", "no values"),
    (space(C={"low": 1, "high": 2}), "/tuning/search_space/C", "a grid needs a list"),
    (space("random", C={"low": 2, "high": 1}), "/tuning/search_space/C", "`low` below `high`"),
    (space("optuna", C={"low": 0, "high": 1, "log": True}), "/tuning/search_space/C", "above 0"),
    (space(C=[1] * 999, tol=[1] * 999, max_iter=[1] * 999), "/tuning", "FOLDWISE_MAX_FITS"),
    ({"timeout": 1e9}, "/timeout", "FOLDWISE_MAX_JOB_SECONDS"),
    ({"tune_threshold": True}, "/tune_threshold", "`nested_cv`"),
    ({"threshold_metric": "f1"}, "/threshold_metric", "`tune_threshold`"),
    ({"refit": False, "holdouts": {"test": {"fraction": 0.2}}}, "/refit", "final model"),
    *(
        ({"tune_threshold": True, "cv_config": NESTED} | change, pointer, cause)
        for change, pointer, cause in [
            ({"target_column": "size"}, "/tune_threshold", "3 classes"),
            (model("svr") | {"target_column": "price"}, "/tune_threshold", "regression target"),
            (model("svc"), "/tune_threshold", "needs probabilities"),
            ({"model": voting(1)}, "/tune_threshold", "soft voting"),
            ({"threshold_metric": "roc_auc"}, "/threshold_metric", "does not depend"),
        ]
    ),
]


@pytest.mark.parametrize(("change", "pointer", "cause"), CASES, ids=[case[2] for case in CASES])
def test_the_refusal_names_the_field_and_the_cause(change, pointer, cause):
    problem = refusal(mixed(), **SOUND | change)
    assert cause in problem.detail
    assert problem.pointer == pointer


def test_a_matrix_too_large_to_be_dense_names_its_column():
    frame = pd.DataFrame({"order": [f"o{n}" for n in range(20_000)], "y": np.arange(20_000) % 2})
    problem = refusal(frame, target_column="y", **model("gaussian_nb"))
    assert "`order`" in problem.detail and "FOLDWISE_MAX_DENSE_CELLS" in problem.detail


def test_a_holdout_with_a_class_of_its_own_is_refused():
    holdouts = {"test": mixed(seed=1).replace({"late": {"no": "nope"}})}
    assert "`nope`" in refusal(mixed(), holdouts=holdouts, **SOUND).detail


def on_plan(frame, plan, job, run):
    return run(
        foldwise.plan(frame, **plan), **{"model": LOGISTIC, "feature_columns": ["age"]} | job
    )


def test_a_job_on_a_plan_without_a_target_names_its_own():
    assert on_plan(mixed(), {}, {"target_column": "late"}, evaluate)["target_column"] == "late"


@pytest.mark.parametrize(
    ("plan", "job", "cause"),
    [
        ({}, {}, "needs `target_column`"),
        ({"target_column": "late"}, {"target_column": "size"}, "made for `late`"),
        ({"target_column": "visits"}, model("svr"), "classification"),
        ({"target_column": "late"}, {"cv_config": {"n_folds": 3}}, "cannot go with `plan_id`"),
        ({"target_column": "late"}, {"dataset_id": "another"}, "dataset"),
        ({}, {"target_column": "city"}, "rows"),
        ({}, {"target_column": "same"}, "class"),
        ({}, {"target_column": "late"} | model("svr"), "text"),
        ({"cv_config": {"shuffle": False}}, {"target_column": "early"}, "class"),
        ({"cv_config": GROUPED}, {"target_column": "customer"}, "`customer`"),
    ],
)
def test_a_job_must_agree_with_its_plan(plan, job, cause):
    answer = on_plan(mixed().assign(same="a", early=np.arange(150) < 9), plan, job, refusal)
    assert cause in answer.detail
