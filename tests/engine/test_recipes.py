"""Every model and step scores as the same scikit-learn pipeline does."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import dummy, ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn import feature_selection as selection
from sklearn import preprocessing as prep
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier, XGBRegressor

from foldwise.recipes.models import MODELS
from foldwise.recipes.steps import STEPS
from tests.engine.oracle import assert_same_scores, by_column, median, one_hot, then
from tests.engine.running import check_codes, evaluate, folds_of
from tests.engine.samples import FEATURES, NUMBERS, mixed

pytestmark = pytest.mark.filterwarnings("ignore")

SEED, FEW = {"random_state": 42}, {"n_estimators": 8}
LOGISTIC, RIDGE = {"type": "logistic_regression"}, {"type": "ridge_regression"}
BAYES, STUMP = (
    {"type": "gaussian_nb"},
    {"type": "decision_tree_regressor", "params": {"max_depth": 1}},
)
CLASSIFIERS = [("a", linear_model.LogisticRegression()), ("b", naive_bayes.GaussianNB())]
REGRESSORS = [("a", linear_model.Ridge()), ("b", tree.DecisionTreeRegressor(max_depth=1, **SEED))]


def plain(estimator, **params):
    seeded = SEED if "random_state" in estimator().get_params() else {}
    return params, estimator(**params | seeded)


MODEL_ORACLES = {
    "dummy_classifier": plain(dummy.DummyClassifier, strategy="stratified"),
    "dummy_regressor": plain(dummy.DummyRegressor, strategy="median"),
    "logistic_regression": plain(linear_model.LogisticRegression, C=0.3),
    "linear_regression": plain(linear_model.LinearRegression),
    "ridge_regression": plain(linear_model.Ridge, alpha=2),
    "lasso_regression": plain(linear_model.Lasso, alpha=0.05),
    "elasticnet_regression": plain(linear_model.ElasticNet, alpha=0.05),
    "sgd_classifier": plain(linear_model.SGDClassifier),
    "svc": plain(svm.SVC),
    "svr": plain(svm.SVR),
    "gaussian_nb": plain(naive_bayes.GaussianNB, var_smoothing=0.1),
    "decision_tree_classifier": plain(tree.DecisionTreeClassifier),
    "decision_tree_regressor": plain(tree.DecisionTreeRegressor),
    "random_forest_classifier": plain(ensemble.RandomForestClassifier, **FEW),
    "random_forest_regressor": plain(ensemble.RandomForestRegressor, **FEW),
    "extra_trees_classifier": plain(ensemble.ExtraTreesClassifier, **FEW),
    "extra_trees_regressor": plain(ensemble.ExtraTreesRegressor, **FEW),
    "gradient_boosting_classifier": plain(ensemble.GradientBoostingClassifier, **FEW),
    "gradient_boosting_regressor": plain(ensemble.GradientBoostingRegressor, **FEW),
    "hist_gradient_boosting_classifier": plain(ensemble.HistGradientBoostingClassifier, max_iter=8),
    "hist_gradient_boosting_regressor": plain(ensemble.HistGradientBoostingRegressor, max_iter=8),
    "adaboost_classifier": plain(ensemble.AdaBoostClassifier, **FEW),
    "adaboost_regressor": plain(ensemble.AdaBoostRegressor, **FEW),
    "k_neighbors_classifier": plain(neighbors.KNeighborsClassifier, n_neighbors=4),
    "k_neighbors_regressor": plain(neighbors.KNeighborsRegressor),
    "lgbm_classifier": (FEW, LGBMClassifier(verbose=-1, n_jobs=1, **FEW, **SEED)),
    "lgbm_regressor": (FEW, LGBMRegressor(verbose=-1, n_jobs=1, **FEW, **SEED)),
    "xgboost_classifier": (FEW, XGBClassifier(n_jobs=1, **FEW, **SEED)),
    "xgboost_regressor": (FEW, XGBRegressor(n_jobs=1, **FEW, **SEED)),
    "voting_classifier": (
        {"estimators": [LOGISTIC, BAYES], "voting": "soft", "weights": [3, 1]},
        ensemble.VotingClassifier(CLASSIFIERS, voting="soft", weights=[3, 1]),
    ),
    "voting_regressor": ({"estimators": [RIDGE, STUMP]}, ensemble.VotingRegressor(REGRESSORS)),
    "stacking_classifier": (
        {"estimators": [LOGISTIC, BAYES], "cv": 3},
        ensemble.StackingClassifier(CLASSIFIERS, cv=3),
    ),
    "stacking_regressor": (
        {"estimators": [RIDGE, STUMP], "final_estimator": RIDGE},
        ensemble.StackingRegressor(REGRESSORS, linear_model.Ridge()),
    ),
    "calibrated_classifier": ({"estimator": {"type": "svc"}}, CalibratedClassifierCV(svm.SVC())),
}
TAKE_NAN = ("decision_tree", "random_forest", "extra_trees", "hist_", "lgbm", "xgboost")


def scaled(scaler):
    return [by_column(number=then(scaler, median))]


def ordinal(**params):
    return prep.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, **params)


def on_numbers(transformer):
    """The numbers mixed into one block, in the place of the first of them."""
    return [
        make_column_transformer(
            (make_pipeline(median(), transformer), NUMBERS), (one_hot(), ["city", "plan"])
        )
    ]


def step(name, columns=None, **params):
    return {"type": name, "columns": columns, "params": params}


STEP_ORACLES = [
    ([step("simple_imputer")], [by_column(number=SimpleImputer)]),
    (
        [step("simple_imputer", strategy="most_frequent")],
        [
            by_column(
                number=partial(SimpleImputer, strategy="most_frequent"),
                text=then(partial(SimpleImputer, strategy="most_frequent"), one_hot),
            )
        ],
    ),
    (
        [step("simple_imputer", strategy="constant", fill_value="Nowhere")],
        [
            by_column(
                text=then(
                    partial(SimpleImputer, strategy="constant", fill_value="Nowhere"), one_hot
                )
            )
        ],
    ),
    (
        [step("simple_imputer", ["amount"], add_indicator=True)],
        [by_column(amount=SimpleImputer(add_indicator=True))],
    ),
    ([step("standard_scaler")], scaled(prep.StandardScaler)),
    ([step("min_max_scaler", feature_range=[1, 4])], scaled(partial(prep.MinMaxScaler, (1, 4)))),
    ([step("robust_scaler")], scaled(prep.RobustScaler)),
    ([step("power_transformer")], scaled(prep.PowerTransformer)),
    (
        [step("quantile_transformer", n_quantiles=9)],
        scaled(partial(prep.QuantileTransformer, n_quantiles=9)),
    ),
    (
        [step("one_hot_encoder", min_frequency=3, drop="first"), step("standard_scaler")],
        [
            by_column(
                number=lambda: "passthrough", text=partial(one_hot, min_frequency=3, drop="first")
            ),
            prep.StandardScaler(),
            median(),
        ],
    ),
    ([step("one_hot_encoder", ["visits"])], [by_column(visits=one_hot())]),
    ([step("ordinal_encoder")], [by_column(text=then(ordinal, median))]),
    (
        [
            step(
                "ordinal_encoder", ["visits", "plan"], categories=[[0, 2, 4], ["top", "low", "mid"]]
            )
        ],
        [
            by_column(
                plan=ordinal(categories=[["top", "low", "mid"]]),
                visits=ordinal(categories=[[0, 2, 4]]),
            )
        ],
    ),
    (
        [step("target_encoder")],
        [
            by_column(
                text=partial(
                    prep.TargetEncoder, target_type="continuous", cv=KFold(5, shuffle=True, **SEED)
                )
            )
        ],
    ),
    ([step("polynomial_features")], on_numbers(prep.PolynomialFeatures())),
    ([step("pca", n_components=2)], on_numbers(PCA(2))),
    (
        [step("pca", FEATURES, n_components=4), step("min_max_scaler")],
        [by_column(), PCA(4), prep.MinMaxScaler()],
    ),
    (
        [step("select_k_best", FEATURES, k=4), step("standard_scaler")],
        [by_column(), selection.SelectKBest(selection.f_regression, k=4), prep.StandardScaler()],
    ),
    (
        [step("one_hot_encoder"), step("variance_threshold", threshold=0.1)],
        [by_column(), selection.VarianceThreshold(0.1)],
    ),
]


def test_every_model_and_step_has_an_oracle():
    assert set(MODEL_ORACLES) == set(MODELS)
    tested = {each["type"] for steps, _ in STEP_ORACLES for each in steps}
    assert tested | {"tfidf_vectorizer"} == set(STEPS)


def run(frame, target, model, **fields):
    job = {"feature_columns": FEATURES, "cv_config": {"n_folds": 3}} | fields
    result = evaluate(frame, target_column=target, model=model, **job)
    return result, folds_of(result)


@pytest.mark.parametrize("name", MODEL_ORACLES)
def test_a_model_scores_as_in_scikit_learn(name):
    frame, (params, estimator) = mixed(), MODEL_ORACLES[name]
    classifies = MODELS[name].task == "classification"
    target, metrics = ("late", ["accuracy", "roc_auc"]) if classifies else ("price", ["mse", "r2"])
    if hasattr(estimator, "predict_proba"):
        metrics.append("log_loss")
    result, pairs = run(frame, target, {"type": name, "params": params}, metrics=metrics)
    columns = by_column(number=lambda: "passthrough") if name.startswith(TAKE_NAN) else by_column()
    y = (frame.late == "yes").astype(int) if classifies else frame.price
    if name == "xgboost_regressor":  # scikit-learn would score its float32 in float32
        estimator = ensemble.VotingRegressor([("only", estimator)], weights=[1.0])
    # scikit-learn adds up XGBoost's log loss in float32.
    tolerance = 1e-6 if name == "xgboost_classifier" else 1e-9
    assert_same_scores(result, make_pipeline(columns, estimator), frame, y, pairs, tolerance)


@pytest.mark.parametrize("name", ["logistic_regression", "svc", "gradient_boosting_classifier"])
def test_a_multiclass_model_scores_as_in_scikit_learn(name):
    frame, (params, estimator) = mixed(), MODEL_ORACLES[name]
    result, pairs = run(frame, "size", {"type": name, "params": params})
    assert_same_scores(result, make_pipeline(by_column(), estimator), frame, frame["size"], pairs)


@pytest.mark.parametrize(("steps", "oracle"), STEP_ORACLES)
def test_a_step_scores_as_in_scikit_learn(steps, oracle):
    # Lasso's coordinate descent stops early, so it would notice columns in another order.
    frame, model = mixed(), {"type": "lasso_regression", "params": {"alpha": 0.01}}
    result, pairs = run(frame, "price", model, preprocessing=steps)
    pipeline = make_pipeline(*oracle, linear_model.Lasso(0.01))
    assert_same_scores(
        result,
        pipeline,
        frame,
        frame.price,
        pairs,
    )


def test_tfidf_scores_as_in_scikit_learn():
    frame = mixed()
    frame["note"] = frame.city + " was " + frame.plan.shift(1)
    steps = [step("tfidf_vectorizer", ["note"], ngram_range=[1, 2])]
    result, pairs = run(frame, "price", RIDGE, preprocessing=steps, feature_columns=["note", "age"])
    columns = make_column_transformer(
        ("passthrough", ["age"]), (TfidfVectorizer(ngram_range=(1, 2)), "note"), sparse_threshold=0
    )
    filled = frame.fillna({"note": ""})
    assert_same_scores(
        result, make_pipeline(columns, linear_model.Ridge()), filled, frame.price, pairs
    )


def test_dates_are_days_since_1970():
    frame = mixed()
    result, pairs = run(frame, "price", RIDGE, feature_columns=["day"])
    days = (frame[["day"]] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert_same_scores(result, linear_model.Ridge(), days, frame.price, pairs)


def test_a_wide_encoded_matrix_is_sparse():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=6000), "shop": rng.integers(4000, size=6000)})
    frame = frame.assign(y=frame.x + frame.shop % 2, shop="s" + frame.shop.astype(str))
    result, pairs = run(frame, "y", RIDGE, feature_columns=None)
    assert result["recipe"]["matrix"] == "sparse"
    encoder = prep.OneHotEncoder(handle_unknown="ignore")
    columns = make_column_transformer(("passthrough", ["x"]), (encoder, ["shop"]))
    converged = make_pipeline(columns, linear_model.Ridge(tol=1e-12))
    assert_same_scores(result, converged, frame, frame.y, pairs)


def test_choosing_ten_of_two_thousand_noise_columns_scores_at_chance():
    def auc(frame, **job):
        result = evaluate(frame, target_column="y", model=LOGISTIC, **job)
        return result["aggregated_metrics"]["roc_auc"]["mean"]

    honest = []
    for seed in range(4):  # one table alone can be 0.1 from chance
        noise = np.random.default_rng(seed).normal(size=(200, 2000))
        frame = pd.DataFrame(noise).add_prefix("x").assign(y=[0, 1] * 100)
        honest.append(auc(frame, preprocessing=[step("select_k_best")]))
    assert np.mean(honest) == pytest.approx(0.5, abs=0.06)

    chosen_on_all_rows = selection.SelectKBest().fit(noise, frame.y).get_support()
    assert auc(frame, feature_columns=list(frame.columns[:-1][chosen_on_all_rows])) > 0.7


def test_class_weights_name_classes_as_written():
    frame, weights = mixed(), {"s": 5, "l": 0.5}
    result, pairs = run(frame, "size", LOGISTIC | {"params": {"class_weight": weights}})
    pipeline = make_pipeline(by_column(), linear_model.LogisticRegression(class_weight=weights))
    assert_same_scores(result, pipeline, frame, frame["size"], pairs)


def test_the_result_echoes_the_steps_that_were_added():
    steps = [step("standard_scaler", ["age"]), step("one_hot_encoder"), step("ordinal_encoder")]
    result, _ = run(mixed(), "price", RIDGE, preprocessing=steps)
    assert [
        (s["type"], s["columns"], s["automatic"]) for s in result["recipe"]["preprocessing"]
    ] == [
        ("standard_scaler", ["age"], False),
        ("one_hot_encoder", ["city", "plan"], False),
        ("simple_imputer", ["amount"], True),
    ]
    assert result["recipe"]["model"]["params"] == SEED
    assert "idle_step" in check_codes(result)


def grouped(frame, splitter, target):
    return list(splitter(5).split(frame, frame[target], frame.customer))


INNER_FOLDS = {
    "target encoding keeps groups whole": (
        "price",
        {"cv_type": "group_k_fold", "group_column": "customer"},
        {"model": RIDGE, "preprocessing": [step("target_encoder")]},
        lambda rows: make_pipeline(
            by_column(text=partial(prep.TargetEncoder, cv=grouped(rows, GroupKFold, "price"))),
            linear_model.Ridge(),
        ),
    ),
    "target encoding is unshuffled in time": (
        "size",
        {"cv_type": "time_series_split"},
        {"model": BAYES, "preprocessing": [step("target_encoder")]},
        lambda _: make_pipeline(
            by_column(text=partial(prep.TargetEncoder, cv=StratifiedKFold(5))),
            naive_bayes.GaussianNB(),
        ),
    ),
    "stacking keeps groups whole": (
        "price",
        {"cv_type": "group_k_fold", "group_column": "customer"},
        {"model": {"type": "stacking_regressor", "params": {"estimators": [RIDGE, STUMP]}}},
        lambda rows: make_pipeline(
            by_column(),
            ensemble.StackingRegressor(REGRESSORS, cv=grouped(rows, GroupKFold, "price")),
        ),
    ),
    "calibration keeps groups whole": (
        "late",
        {"cv_type": "stratified_group_k_fold", "group_column": "customer"},
        {"model": {"type": "calibrated_classifier", "params": {"estimator": BAYES}}},
        lambda rows: make_pipeline(
            by_column(),
            CalibratedClassifierCV(
                naive_bayes.GaussianNB(), cv=grouped(rows, StratifiedGroupKFold, "late")
            ),
        ),
    ),
}


@pytest.mark.parametrize("rule", INNER_FOLDS)
def test_folds_inside_a_recipe_follow_the_policy(rule):
    frame, (target, cv_config, recipe, oracle) = mixed(), INNER_FOLDS[rule]
    metrics = ["mse" if target == "price" else "log_loss"]
    cv_config = cv_config | {"n_folds": 2}
    result, pairs = run(frame, target, cv_config=cv_config, metrics=metrics, **recipe)
    for fold, pair in zip(result["folds"], pairs, strict=True):
        one_fold = result | {"folds": [fold]}
        assert_same_scores(one_fold, oracle(frame.iloc[pair[0]]), frame, frame[target], [pair])


def test_default_folds_inside_a_recipe_make_do_with_few_groups():
    frame = mixed().assign(site=list("abc") * 50)
    cv_config = {"cv_type": "group_k_fold", "group_column": "site", "n_folds": 3}
    results = [
        run(frame, "price", RIDGE, cv_config=cv_config, preprocessing=[encoder])[0]
        for encoder in (step("target_encoder"), step("target_encoder", cv=2))
    ]
    assert results[0]["aggregated_metrics"] == results[1]["aggregated_metrics"]


@pytest.mark.parametrize("passthrough", [None, False, True])
def test_an_ensemble_gets_nan_if_every_model_that_reads_the_matrix_takes_it(passthrough):
    member = {"type": "decision_tree_classifier"}
    model = {"type": "calibrated_classifier", "params": {"estimator": member}}
    if passthrough is not None:
        params = {"estimators": [member], "passthrough": passthrough}
        model = {"type": "stacking_classifier", "params": params}
    added = [each["type"] for each in run(mixed(), "late", model)[0]["recipe"]["preprocessing"]]
    assert ("simple_imputer" in added) == bool(passthrough)


def test_an_imputer_for_another_marker_copes_with_real_gaps():
    frame, steps = mixed(), [step("simple_imputer", missing_values=0)]
    result, pairs = run(frame, "price", RIDGE, preprocessing=steps)
    columns = by_column(number=then(median, partial(SimpleImputer, missing_values=0)))
    assert_same_scores(
        result, make_pipeline(columns, linear_model.Ridge()), frame, frame.price, pairs
    )


def test_a_text_column_that_is_empty_in_training_is_dropped_as_in_scikit_learn():
    frame = mixed().assign(city=["Oslo", "Lima"] + [np.nan] * 148)
    steps = [step("simple_imputer", ["city", "plan"], strategy="most_frequent")]
    job = {"feature_columns": ["city", "plan"], "cv_config": {"n_folds": 3, "shuffle": False}}
    result, pairs = run(frame, "price", RIDGE, preprocessing=steps, **job)
    oracle = make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot(), linear_model.Ridge())
    assert_same_scores(result, oracle, frame[["city", "plan"]].astype(object), frame.price, pairs)
