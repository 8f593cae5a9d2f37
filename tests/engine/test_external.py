"""The caller's own estimator is validated as scikit-learn would, and misuse is named."""

import traceback

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from catboost import CatBoostClassifier
from sklearn import ensemble, metrics
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder
from sklearn.svm import SVC

from tests.engine.oracle import SCORERS, assert_same_scores
from tests.engine.own_models import Scripted, pipeline
from tests.engine.running import check_codes, evaluate, failure, folds_of, plan_of, refusal
from tests.engine.samples import FEATURES, mixed

pytestmark = pytest.mark.filterwarnings("ignore")

LATE = {"target_column": "late", "feature_columns": FEATURES}
PRICE = {"target_column": "price", "feature_columns": ["age", "visits"]}
NESTED = {"cv_type": "nested_cv", "n_folds": 3, "inner_folds": 2}
GROUPED = {"cv_type": "group_k_fold", "group_column": "customer", "n_folds": 2}
TEMPORAL = {"cv_type": "time_series_split", "n_folds": 2}
CATBOOST = {"iterations": 8, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


@pytest.mark.parametrize(
    ("target", "model"),
    [("size", None), ("size", SVC()), ("size", KNeighborsClassifier()), ("price", Ridge())],
)
def test_a_pipeline_scores_as_in_cross_validate(target, model):
    frame, own = mixed(), pipeline(model)
    result = evaluate(frame, target_column=target, feature_columns=FEATURES, model=own)
    assert_same_scores(result, own, frame[FEATURES], frame[target], folds_of(result))
    assert frame.equals(mixed()) and not hasattr(own[-1], "n_features_in_")


@pytest.mark.parametrize("target", ["size", "flag"])
def test_catboost_takes_its_own_categories(target):
    frame = mixed(gaps=False).assign(flag=lambda it: it.late == "yes")
    model = CatBoostClassifier(cat_features=["city", "plan"], **CATBOOST)
    job = {"feature_columns": FEATURES, "metrics": ["accuracy"], "cv_config": NESTED}
    tuning = {"search_space": {"depth": [3]}}
    result = evaluate(frame, target_column=target, model=model, tuning=tuning, **job)
    for fold, (train, test) in zip(result["folds"], folds_of(result), strict=True):
        X, y = frame[FEATURES], frame[target]
        fitted = model.copy().set_params(depth=3).fit(X.iloc[train], y[train])
        assert fold["metrics"]["accuracy"] == pytest.approx(fitted.score(X.iloc[test], y[test]))
    assert "catboost" in result["provenance"]["versions"]


@pytest.mark.parametrize(
    ("model", "space"),
    [
        (None, {"model__C": [0.01, 1], "columns__pipeline__simpleimputer__strategy": ["median"]}),
        (None, {"model": [GaussianNB(), LogisticRegression(C=0.1)]}),
        (None, {"model__class_weight": [None, {"yes": 4}], "model__C": np.array([0.1, 1])}),
        (KNeighborsClassifier(), {"model__n_neighbors": [3, 9], "model__p": [1, 2]}),
        (ensemble.RandomForestClassifier(random_state=0), {"model__n_estimators": [2, 5]}),
    ],
)
def test_nested_cv_equals_a_loop_over_grid_search(model, space):
    frame, own = mixed(), pipeline(model)
    result = evaluate(frame, model=own, cv_config=NESTED, tuning={"search_space": space}, **LATE)
    inner = StratifiedKFold(2, shuffle=True, random_state=42)
    search = GridSearchCV(own, space, scoring=SCORERS["roc_auc"], cv=inner)
    X, y = frame[FEATURES], frame.late
    for fold, (train, test) in zip(result["nested_cv"]["folds"], folds_of(result), strict=True):
        search.fit(X.iloc[train], y[train])
        scores = [trial["score"] for trial in fold["trials"]]
        assert scores == pytest.approx(search.cv_results_["mean_test_score"], abs=1e-9)
        assert fold["outer_score"] == pytest.approx(search.score(X.iloc[test], y[test]), abs=1e-9)
    final = result.answer.final_model().predict_proba(X.copy())
    assert final == pytest.approx(search.fit(X.copy(), y).predict_proba(X.copy()))


def test_candidates_share_a_pipelines_steps_even_if_the_model_overwrites_its_matrix(monkeypatch):
    frame, fits, fit = mixed(), [], StandardScaler.fit
    own = make_pipeline(StandardScaler(with_mean=False), Ridge(copy_X=False))
    space = {"ridge__fit_intercept": [True, False], "ridge__alpha": [1, 99]}
    monkeypatch.setattr(StandardScaler, "fit", lambda *given: fits.append(1) or fit(*given))
    result = evaluate(frame, model=own, tuning={"search_space": space}, refit=False, **PRICE)
    assert len(fits) == 5 + 5  # the search, and then the winner's folds
    search = GridSearchCV(own, space, cv=folds_of(result), scoring=SCORERS["mse"])
    expected = search.fit(frame[["age", "visits"]], frame.price).cv_results_["mean_test_score"]
    assert [trial["score"] for trial in result["tuning"]["trials"]] == pytest.approx(expected)


def test_a_pipelines_steps_may_pass_on_a_plain_list():
    own = make_pipeline(FunctionTransformer(lambda X: X.to_numpy().tolist()), Ridge())
    result = evaluate(
        mixed(), model=own, tuning={"search_space": {"ridge__alpha": [1, 2]}}, **PRICE
    )
    assert [trial["error"] for trial in result["tuning"]["trials"]] == [None, None]


def test_a_constructor_that_changes_its_parameter_is_refused():
    class Drifting(Scripted):
        def __init__(self, level=0.5):
            self.level = level * 2

    assert "`clone` failed" in refusal(mixed(), model=Drifting(), **PRICE).detail


def test_candidates_that_print_alike_stay_apart():
    space = {"answer": [lambda X: X.age * 0, lambda X: X.age * 0 + 18]}
    result = evaluate(mixed(), model=Scripted(), tuning={"search_space": space}, **PRICE)
    assert result["tuning"]["best_params"]["answer"].endswith("<lambda> #2")
    assert set(result.answer.final_model().predict(mixed())) == {18}


@pytest.mark.parametrize("strategy", ["random", "optuna"])
def test_a_range_is_whole_only_if_its_parameter_counts_things(strategy):
    space = {"model__C": {"low": 1, "high": 9}, "model__max_iter": {"low": 50, "high": 90}}
    tuning = {"strategy": strategy, "search_space": space, "n_trials": 2}
    for trial in evaluate(mixed(), model=pipeline(), tuning=tuning, **LATE)["tuning"]["trials"]:
        assert {key: type(it) for key, it in trial["params"].items()} == {
            "model__C": float,
            "model__max_iter": int,
        }


def test_a_threshold_and_holdouts_work_as_for_a_catalog_model():
    frame, later, own = mixed(), mixed(90, seed=3), pipeline()
    holdouts = {"test": {"fraction": 0.2}, "validation": later}
    job = {"cv_config": NESTED, "tune_threshold": True, "positive_label": "no"}
    result = evaluate(frame, model=own, holdouts=holdouts, **job, **LATE)
    training = frame.iloc[plan_of(result).rows]
    X, y = training[FEATURES], training.late
    inner = StratifiedKFold(2, shuffle=True, random_state=42)
    chances = cross_val_predict(own, X, y, cv=inner, method="predict_proba")[:, 0]
    chosen = result["nested_cv"]["threshold_selection"]
    balanced = metrics.balanced_accuracy_score(y == "no", chances >= chosen["threshold"])
    assert chosen["oof_score"] == pytest.approx(balanced)

    decided = clone(own).fit(X, y).predict_proba(later[FEATURES])[:, 0] >= chosen["threshold"]
    assert list(result.answer.final_model().predict(later[FEATURES]) == "no") == list(decided)
    f1 = metrics.f1_score(later.late == "no", decided)
    assert result["holdouts"]["validation"]["metrics"]["f1"] == pytest.approx(f1)


@pytest.mark.parametrize("way", ["pipeline", "search", "target", "routing"])
def test_weights_reach_the_model_and_not_the_steps(way):
    frame = mixed().assign(w=np.random.default_rng(1).uniform(0, 5, 150))
    with sklearn.config_context(enable_metadata_routing=way == "routing"):
        own = make_pipeline(StandardScaler(), Ridge(50))
        if way == "routing":
            own[0].set_fit_request(sample_weight=False)
            own[1].set_fit_request(sample_weight=True)
        own = GridSearchCV(own, {"ridge__alpha": [50]}) if way == "search" else own
        own = TransformedTargetRegressor(own) if way == "target" else own
        result = evaluate(frame, model=own, weight_column="w", refit=True, **PRICE)
    X = frame[["age", "visits"]]
    oracle = make_pipeline(StandardScaler(), Ridge(50))
    expected = oracle.fit(X, frame.price, ridge__sample_weight=frame.w).predict(X)
    assert result.answer.final_model().predict(X) == pytest.approx(expected)


def test_a_model_that_only_looks_like_a_search_takes_weights():
    job = {"target_column": "late", "feature_columns": ["age"], "weight_column": "price"}
    assert evaluate(mixed(), model=LogisticRegressionCV(Cs=2), **job).answer.score > 0.5


def test_the_model_gets_the_named_columns_as_the_caller_has_them():
    frame = mixed().set_index("customer")
    frame = frame.assign(
        store=pd.Categorical(frame.visits),
        odd=["1,5", "2.5", "n/a"] * 50,
        tags=[[1]] * 150,
        far=[np.inf, 1] * 75,
        price=frame.price.astype("float32"),
    ).rename(columns={"age": " age "})
    names = ["tags", "store", "odd", " age ", "day", "far"]
    job = {"target_column": "price", "feature_columns": names, "refit": True}
    X, y = evaluate(frame, model=Scripted(), **job).answer.final_model().seen_
    assert X.equals(frame[names]) and y.equals(frame.price)


def test_a_polars_frame_stays_one_and_a_file_becomes_pandas(tmp_path):
    mixed().to_csv(path := tmp_path / "table.csv", index=False)
    job = {"target_column": "price", "feature_columns": ["city", "visits", "day"], "refit": True}
    polars, file = (
        evaluate(data, model=Scripted(), **job).answer.final_model().seen_[0]
        for data in (pl.from_pandas(mixed()), path)
    )
    assert polars.equals(pl.from_pandas(mixed()[job["feature_columns"]]))
    assert [dtype.kind for dtype in file.dtypes] == ["O", "i", "M"]


def test_probabilities_are_matched_to_classes_by_their_labels():
    class Backwards(GaussianNB):
        def fit(self, X, y):
            self.inner_ = GaussianNB().fit(X, y)
            self.classes_ = self.inner_.classes_[::-1]
            return self

        def predict_proba(self, X):
            return self.inner_.predict_proba(X)[:, ::-1]

        def predict(self, X):
            return self.inner_.predict(X)

    # As text, these sort in another order than foldwise's numbers.
    frame = mixed().assign(y=lambda it: it["size"].map({"s": "9", "m": "10", "l": "100"}))
    job = {"target_column": "y", "feature_columns": ["age", "visits"]}
    results = [evaluate(frame, model=it, **job) for it in (Backwards(), "gaussian_nb")]
    assert results[0].answer.score == results[1].answer.score
    pd.testing.assert_frame_equal(*(it.answer.predictions_frame() for it in results))


def test_the_record_says_what_was_fitted_and_by_whom():
    tuning = {"search_space": {"model__C": [1e-6, 1e-5, 1e-4]}, "metric": "log_loss"}
    result = evaluate(mixed(), model=pipeline(), tuning=tuning, gate={}, **LATE)
    model = result["recipe"]["model"]
    assert (model["type"], model["params"]["class"]) == ("external", "sklearn.pipeline.Pipeline")
    assert model["params"]["params"]["model__C"] == 1e-4
    assert model["params"]["versions"]["scikit-learn"] == sklearn.__version__
    assert result["provenance"]["fitted_by"] == "caller"
    assert {"selection_bias", "parameter_at_edge"} <= set(check_codes(result))
    assert not result["verdict"]["passed"]


def test_the_audit_sees_its_features():
    frame = mixed().assign(invoice=lambda it: it.price * 1.2)
    job = {"target_column": "price", "feature_columns": ["invoice"], "model": Ridge()}
    assert "target_leak" in check_codes(evaluate(frame, **job))


@pytest.mark.parametrize(
    ("model", "cv_config", "parameters"),
    [
        (LassoCV(), GROUPED, ["cv"]),
        (LassoCV(cv=TimeSeriesSplit()), GROUPED, ["cv"]),
        (
            make_pipeline(TargetEncoder(target_type="continuous"), Ridge()),
            TEMPORAL,
            ["targetencoder__cv"],
        ),
        (ensemble.HistGradientBoostingRegressor(early_stopping=True), TEMPORAL, ["early_stopping"]),
        (ensemble.GradientBoostingRegressor(n_iter_no_change=2), GROUPED, ["n_iter_no_change"]),
        (ensemble.HistGradientBoostingRegressor(max_iter=2), GROUPED, None),
        (LassoCV(), {"n_folds": 2}, None),
        (LassoCV(cv=TimeSeriesSplit()), TEMPORAL, None),
        (make_pipeline(GridSearchCV(Ridge(), {"alpha": [1]}, cv=GroupKFold(2))), GROUPED, None),
    ],
)
def test_folds_of_its_own_that_ignore_the_plan_get_a_check(model, cv_config, parameters):
    checks = evaluate(mixed(), model=model, cv_config=cv_config, **PRICE)["checks"]
    found = [
        it["evidence"]["parameters"] for it in checks if it["code"] == "inner_folds_ignore_plan"
    ]
    assert found == ([parameters] if parameters else [])


def test_a_part_that_was_fitted_beforehand_gets_a_check():
    frame = mixed()
    frozen = FrozenEstimator(GaussianNB().fit(frame[["age"]], frame.late))
    job = {"target_column": "late", "feature_columns": ["age"]}
    result = evaluate(frame, model=CalibratedClassifierCV(frozen), **job)
    assert "prefitted_estimator" in check_codes(result)


@pytest.mark.parametrize(
    ("change", "pointer", "cause"),
    [
        ({"model": object()}, "/model", "`object` has no `fit`"),
        ({"model": StandardScaler()}, "/model", "has no `predict`"),
        ({"model": Ridge}, "/model", "Give an instance"),
        ({"task": "classification"}, "/task", "one for regression"),
        ({"preprocessing": ["pca"]}, "/preprocessing", "adds no step"),
        ({"model": Scripted(), "weight_column": "price2"}, "/model", "cannot take weights"),
        (
            {
                "model": ensemble.VotingRegressor([("a", make_pipeline(Ridge()))]),
                "weight_column": "price2",
            },
            "/model",
            "metadata routing",
        ),
        ({"tuning": {"search_space": {"alpah": [1]}}}, "/tuning/search_space/alpah", "`alpha`?"),
        ({"tuning": {"search_space": {"alpha": 1}}}, "/tuning/search_space/alpha", "a list"),
        ({"model": {"type": "external"}}, "/model/params", "`class`"),
    ],
)
def test_misuse_is_refused_with_its_cause(change, pointer, cause):
    error = refusal(mixed().assign(price2=1), **PRICE | {"model": Ridge()} | change)
    assert (error.pointer, cause in error.detail) == (pointer, True), error


def test_labels_that_foldwise_would_read_as_one_are_refused():
    frame = mixed().assign(late=["yes", "no", "no "] * 50)
    assert refusal(frame, model=pipeline(), **LATE).code == "frame_mismatch"


@pytest.mark.parametrize("spell", [lambda it: " " + it.plan, lambda it: it.visits.astype(str)])
def test_a_frame_and_a_file_never_meet_in_different_spellings(tmp_path, spell):
    frame, later = (mixed(seed=seed).assign(plan=spell) for seed in (0, 1))
    frame.to_csv(training := tmp_path / "training.csv", index=False)
    later.to_csv(path := tmp_path / "later.csv", index=False)
    job = LATE | {"model": pipeline()}
    assert "as a frame" in refusal(frame, holdouts={"test": path}, **job).detail
    files, mix = (evaluate(training, holdouts={"test": it}, **job) for it in (path, later))
    assert mix["holdouts"]["test"]["metrics"] == pytest.approx(files["holdouts"]["test"]["metrics"])


def test_a_holdout_file_gets_the_training_frames_categories(tmp_path):
    frame, later = mixed(), mixed(seed=1).replace({"plan": {"low": "new"}})
    later.to_parquet(path := tmp_path / "later.parquet")
    job = LATE | {"model": ensemble.HistGradientBoostingClassifier(max_iter=5)}
    frame, later = (it.astype({"city": "category", "plan": "category"}) for it in (frame, later))
    file, own = (evaluate(frame, holdouts={"test": it}, **job) for it in (path, later))
    assert file["holdouts"] == own["holdouts"]


def test_a_stack_with_its_default_final_model_is_an_estimator():
    frame, own = mixed(), pipeline(ensemble.StackingClassifier([("bayes", GaussianNB())]))
    result = evaluate(frame, model=own, metrics=["log_loss"], **LATE)
    assert_same_scores(result, own, frame[FEATURES], frame.late, folds_of(result))


def test_booleans_with_gaps_are_a_target():
    frame = mixed().assign(late=lambda it: (it.late == "yes").astype(object).mask(it.visits == 0))
    assert evaluate(frame, model=pipeline(), missing_target="exclude", **LATE).answer.score > 0.6


@pytest.mark.parametrize(
    "make",
    [
        lambda cv: LassoCV(cv=cv),
        lambda cv: ensemble.StackingRegressor([("ridge", Ridge())], cv=cv),
        lambda cv: TransformedTargetRegressor(GridSearchCV(Ridge(), {"alpha": [1, 99]}, cv=cv)),
        lambda cv: make_pipeline(
            make_column_transformer((TargetEncoder(cv=cv), ["visits"])), Ridge()
        ),
    ],
)
def test_a_cv_that_splits_by_group_gets_the_plans_groups(make):
    frame, own = mixed(), make(GroupKFold(3))
    result = evaluate(frame, model=own, cv_config=GROUPED, refit=True, **PRICE)
    X, splits = frame[["age", "visits"]], list(GroupKFold(3).split(frame, groups=frame.customer))
    expected = make(splits).fit(X, frame.price).predict(X)
    assert result.answer.final_model().predict(X) == pytest.approx(expected)
    assert "inner_folds_ignore_plan" not in check_codes(result)


def divides_by_zero(X):
    return 1 // 0


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    ("job", "place"),
    [
        ({}, "Fold "),
        ({"cv_config": NESTED, "refit": False}, "Fold "),
        ({"tuning": {"search_space": {"level": [1, 2]}}}, "on fold 1"),
    ],
)
def test_an_error_names_the_fold_and_keeps_the_callers_traceback(job, place, n_jobs):
    error = failure(mixed(), model=Scripted(divides_by_zero), n_jobs=n_jobs, **PRICE, **job)
    assert place in error.detail and "ZeroDivisionError" in error.detail
    assert "in divides_by_zero" in "".join(traceback.format_exception(error))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda X: np.ones(1), "shape (1,)"),
        (lambda X: np.ones((len(X), 2)), "shape (30, 2)"),
        (lambda X: np.full(len(X), np.nan), "NaN"),
    ],
)
def test_answers_that_cannot_be_scored_fail_the_job(answer, cause):
    assert cause in failure(mixed(), model=Scripted(answer), **PRICE).detail
