"""Holdouts, and the model that a job hands back."""

import io

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn import metrics
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import foldwise
from foldwise.recipes.models import MODELS
from foldwise.recipes.saving import load, save
from tests.engine.oracle import by_column
from tests.engine.running import evaluate, plan_of
from tests.engine.samples import FEATURES, mixed
from tests.engine.test_recipes import MODEL_ORACLES, STEP_ORACLES, step

pytestmark = pytest.mark.filterwarnings("ignore")

LOGISTIC = {"type": "logistic_regression"}
THRESHOLDED = {
    "target_column": "late",
    "feature_columns": FEATURES,
    "model": LOGISTIC,
    "cv_config": {"cv_type": "nested_cv", "cv_nested_type": "k_fold", "n_folds": 2},
    "tuning": {"search_space": {"C": [0.03, 0.3, 3]}},
    "tune_threshold": True,
}


def predict(result, frame):
    return download(result).predict(frame)


def download(result):
    """The final model, by way of its file."""
    data = save(result.answer.final_model())
    assert not any("foldwise" in name for name in skops.io.get_untrusted_types(data=data))
    return load(data)


@pytest.mark.parametrize(("steps", "oracle"), STEP_ORACLES)
def test_the_saved_steps_equal_a_fit_on_all_rows(steps, oracle):
    frame, new = mixed(), mixed(100, seed=5)
    job = {"target_column": "price", "feature_columns": FEATURES, "cv_config": {"n_folds": 2}}
    result = evaluate(
        frame, model={"type": "ridge_regression"}, preprocessing=steps, refit=True, **job
    )
    expected = make_pipeline(*oracle, Ridge()).fit(frame, frame.price).predict(new)
    assert download(result).predict(new) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", MODEL_ORACLES)
def test_every_model_is_saved_and_predicts_labels_as_written(name):
    params, oracle = MODEL_ORACLES[name]
    target = "price" if oracle.__sklearn_tags__().estimator_type == "regressor" else "size"
    frame, new = mixed(gaps=False), mixed(100, seed=5, gaps=False)
    job = {"target_column": target, "feature_columns": FEATURES, "cv_config": {"n_folds": 2}}
    result = evaluate(frame, model={"type": name, "params": params}, refit=True, **job)
    predicted = predict(result, new[FEATURES])
    pipeline = make_pipeline(by_column(), clone(oracle))
    if target == "price":
        assert list(predicted) == pytest.approx(pipeline.fit(frame, frame.price).predict(new))
    else:
        labels, y = np.unique(frame["size"], return_inverse=True)
        assert list(predicted) == list(labels[pipeline.fit(frame, y).predict(new)])


def test_a_sparse_model_is_saved_too():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=6000), "shop": rng.integers(4000, size=6000)})
    frame = frame.assign(y=frame.x + frame.shop % 2, shop="s" + frame.shop.astype(str))
    job = {"model": {"type": "ridge_regression"}, "cv_config": {"n_folds": 2}, "refit": True}
    result = evaluate(frame, target_column="y", **job)
    assert result["recipe"]["matrix"] == "sparse"
    assert metrics.r2_score(frame.y, download(result).predict(frame)) > 0.9


def test_holdouts_are_scored_by_a_new_fit_on_the_other_rows():
    frame, later = mixed(), mixed(90, seed=3)
    holdouts = {"test": {"fraction": 0.2}, "validation": later}
    result = evaluate(frame, holdouts=holdouts, **THRESHOLDED)
    held = plan_of(result).holdout_rows["test"].tolist()
    training = frame.drop(index=held)
    pipeline = make_pipeline(by_column(), LogisticRegression(**result["tuning"]["best_params"]))
    pipeline.fit(training, training.late)
    threshold = result["nested_cv"]["threshold_selection"]["threshold"]
    for name, rows in (("test", frame.iloc[held]), ("validation", later)):
        probabilities, scores = (
            pipeline.predict_proba(rows)[:, 1],
            result["holdouts"][name]["metrics"],
        )
        assert scores["log_loss"] == pytest.approx(
            metrics.log_loss(rows.late, probabilities), abs=1e-9
        )
        assert scores["f1"] == pytest.approx(
            metrics.f1_score(rows.late == "yes", probabilities >= threshold)
        )


def test_a_holdouts_targets_choose_nothing():
    frame, job = mixed(), THRESHOLDED | {"holdouts": {"test": {"fraction": 0.3}}}
    before = evaluate(frame, **job)
    held = plan_of(before).holdout_rows["test"].tolist()
    frame.loc[held, "late"] = frame.late[held].map({"yes": "no", "no": "yes"})
    after = evaluate(frame, **job)
    assert (after["tuning"], after["nested_cv"]) == (before["tuning"], before["nested_cv"])
    assert after["holdouts"]["test"]["metrics"] != before["holdouts"]["test"]["metrics"]


def test_predicting_needs_no_group_or_clock_and_keeps_the_order():
    frame = mixed()[["age", "customer", "price"]]
    cv_config = {"cv_type": "group_k_fold", "group_column": "customer"}
    job = {"model": {"type": "ridge_regression"}, "cv_config": cv_config, "refit": True}
    result = evaluate(frame, target_column="price", **job)
    new = pd.read_csv(io.StringIO("age\n2\n0\n1\n"))
    expected = Ridge().fit(frame[["age"]], frame.price).predict(new)
    assert list(predict(result, new)) == pytest.approx(expected)


WEIGHTED = [
    {"type": name, "params": MODEL_ORACLES[name][0]}
    for name in MODEL_ORACLES
    if "class_weight" in MODELS[name].parameters and MODELS[name].task == "classification"
]


@pytest.mark.parametrize("calibrated", [False, True])
@pytest.mark.parametrize("model", WEIGHTED, ids=[model["type"] for model in WEIGHTED])
def test_class_weights_follow_their_class_however_it_is_written(model, calibrated):
    def answers(low, high):
        frame = mixed().assign(y=lambda f: np.where(f.late == "yes", high, low))
        weighted = model | {"params": model["params"] | {"class_weight": {str(low): 9}}}
        if calibrated:
            params = {"estimator": weighted, "ensemble": False, "cv": 2}
            weighted = {"type": "calibrated_classifier", "params": params}
        job = {"feature_columns": FEATURES, "cv_config": {"n_folds": 2}, "refit": True}
        result = evaluate(frame, target_column="y", model=weighted, **job)
        return list(download(result).predict(frame) == high)

    assert answers(1, 2) == answers("no", "yes") == answers(0, 1)


SPELLINGS = [(1, 2), (0, 2), (-1, 1), (False, True), ("a", "b")]
TEMPERATURE = {"method": "temperature", "estimator": LOGISTIC}
CLASSIFIERS = [
    *(
        {"type": name, "params": params}
        for name, (params, _) in MODEL_ORACLES.items()
        if MODELS[name].task == "classification"
    ),
    {"type": "calibrated_classifier", "params": TEMPERATURE},
    {
        "type": "adaboost_classifier",
        "params": {"n_estimators": 2, "estimator": {"type": "xgboost_classifier"}},
    },
]


@pytest.mark.parametrize("model", CLASSIFIERS, ids=[model["type"] for model in CLASSIFIERS])
def test_the_spelling_of_labels_changes_no_score(model):
    def scores(low, high):
        frame = mixed().assign(y=lambda it: np.where(it.late == "yes", high, low))
        job = {"feature_columns": ["age", "amount"], "cv_config": {"n_folds": 2}, "model": model}
        holdouts = {"test": {"fraction": 0.3}}
        result = evaluate(frame, target_column="y", positive_label=high, holdouts=holdouts, **job)
        return result["aggregated_metrics"], result["holdouts"]["test"]["metrics"]

    expected = scores(0, 1)
    assert [scores(*spelling) for spelling in SPELLINGS] == [expected] * len(SPELLINGS)


def test_calibration_copes_with_a_class_that_its_training_rows_lack():
    frame = pd.DataFrame({"x": [0] * 2 + [1, 2] * 29, "y": ["a"] * 2 + ["b", "c"] * 29})
    cv_config = {"cv_type": "k_fold", "n_folds": 2, "shuffle": False}
    model = {"type": "calibrated_classifier", "params": TEMPERATURE | {"cv": 2}}
    rows = evaluate(frame, target_column="y", cv_config=cv_config, model=model).answer
    assert (rows.predictions_frame().query("fold == 1 and actual == 'c'").probability_c > 0.9).all()


def test_a_saved_model_grows_in_step_with_its_recipe():
    def size(count):
        columns = [["amount", "age"], ["age", "visits"]]
        steps = [step("standard_scaler", columns[at % 2]) for at in range(count)]
        job = {"feature_columns": FEATURES, "model": "ridge_regression", "refit": True}
        model = evaluate(mixed(), target_column="price", preprocessing=steps, **job).answer
        assert len(model.final_model()) == count + 4  # read, an imputer, columns and the model
        return len(save(model.final_model()))

    assert size(16) - size(8) < 2.2 * (size(8) - size(4))


def test_the_models_columns_have_names():
    job = {"feature_columns": ["amount", "plan", "visits"], "model": "ridge_regression"}
    result = evaluate(mixed(), target_column="price", refit=True, **job)
    names = ["amount", "plan_low", "plan_mid", "plan_top", "visits"]
    assert list(download(result)[:-1].get_feature_names_out()) == names


@pytest.mark.parametrize("holder", [None, "calibrated_classifier", "adaboost_classifier"])
def test_boosting_that_stops_early_on_a_metric_is_saved(holder):
    params = {"early_stopping": True, "scoring": "roc_auc", "max_iter": 3}
    model = {"type": "hist_gradient_boosting_classifier", "params": params}
    model = {"type": holder, "params": {"estimator": model}} if holder else model
    job = {"feature_columns": FEATURES, "cv_config": {"n_folds": 2}, "refit": True}
    result = evaluate(mixed(), target_column="late", model=model, **job)
    before = result.answer.final_model().predict_proba(mixed())
    assert (download(result).predict_proba(mixed()) == before).all()


def test_a_column_that_is_empty_or_has_any_name_reaches_the_saved_model():
    frame = mixed()[["age", "city", "price"]].assign(empty=np.nan, **{"x__y|(": "k", "2": 1.5})
    steps = ["simple_imputer", step("standard_scaler", ["empty"]), "pca"]
    job = {"preprocessing": steps, "model": "ridge_regression", "holdouts": {"test": frame[:99]}}
    result = evaluate(frame, target_column="price", **job)
    error = metrics.mean_squared_error(frame.price[:99], predict(result, frame[:99]))
    assert result["holdouts"]["test"]["metrics"]["mse"] == pytest.approx(error)


@pytest.mark.parametrize(
    "steps",
    [
        [step("polynomial_features", ["x", "x^2"]), step("polynomial_features")],
        [step("simple_imputer", ["x"], add_indicator=True)],
        [
            step("simple_imputer", ["x"], add_indicator=True),
            step("simple_imputer", ["x"], add_indicator=True, missing_values=0),
        ],
        [step("one_hot_encoder"), step("standard_scaler", ["word"])],
    ],
)
def test_columns_and_words_may_be_called_what_a_step_calls_its_outputs(steps):
    def scores(names, word):
        frame = mixed().replace({"city": {"Oslo": word}})
        frame["amount"] = frame.amount.round()
        frame = frame[["amount", "age", "visits", "city", "price"]].set_axis([*names, "y"], axis=1)
        renamed = dict(zip(clashing, names, strict=True))
        named = [
            it | {"columns": it["columns"] and [renamed[n] for n in it["columns"]]} for it in steps
        ]
        job = {"model": "k_neighbors_regressor", "holdouts": {"test": {"fraction": 0.3}}}
        result = evaluate(frame, target_column="y", preprocessing=named, **job)
        return (
            result.answer.score,
            result["holdouts"]["test"]["metrics"]["mse"],
            predict(result, frame[:2]).sum(),
        )

    clashing = ["x", "x^2", "missingindicator_x", "word"]
    assert scores(clashing, "nan") == pytest.approx(scores(list("abcd"), "nap"))


@pytest.mark.parametrize("weights", ["balanced", {"1": 9}])
@pytest.mark.parametrize("model", WEIGHTED, ids=[model["type"] for model in WEIGHTED])
def test_class_weights_reach_a_text_label_that_looks_like_a_number(model, weights):
    def answers(low, high):
        frame = mixed().assign(y=lambda it: np.where(it.late == "yes", high, low))
        dataset = foldwise.read(frame, column_types={"y": "text"})
        given = weights if weights == "balanced" else {low: 9}
        weighted = model | {"params": model["params"] | {"class_weight": given}}
        job = {"feature_columns": ["age", "visits"], "cv_config": {"n_folds": 2}, "refit": True}
        return list(
            predict(evaluate(dataset, target_column="y", model=weighted, **job), frame) == high
        )

    assert answers("1", "2+") == answers("a", "b")
