import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures

from foldwise.client import Refused
from foldwise.client.skyulf import CV_SETTINGS, STEPS, translate
from tests.support.examples import frame
from tests.toolbox.running import ROOT


def step(transformer, **params):
    return {"name": "a step", "transformer": transformer, "params": params}


def pipeline(*steps, **modeling):
    return {"preprocessing": list(steps), "modeling": {"type": "ridge_regression", **modeling}}


def test_a_pipeline_scores_as_scikit_learn_does(client):
    table = frame()
    spec = pipeline(
        step("feature_target_split", target_column="y"),
        step("StandardScaler", columns=[]),
        step("MinMaxScaler", columns=["a", "b", "c"], feature_range=[0, 2]),
        step("PolynomialFeatures", auto_detect=True, degree=2, include_bias=False),
        params={"alpha": 3},
        cv_enabled=True,
        cv_type="k_fold",
        cv_folds=4,
        cv_random_state=7,
        cv_gap=0,
        cv_nested_type="auto",
        cv_test_size=None,
        tune_threshold=False,
    )
    model = make_pipeline(MinMaxScaler((0, 2)), PolynomialFeatures(include_bias=False), Ridge(3))
    folds = KFold(4, shuffle=True, random_state=7)
    expected = cross_val_score(model, table[["a", "b", "c"]], table.y, cv=folds).mean()
    assert client.evaluate(table, spec=spec, metrics=["r2"]).score == pytest.approx(expected)


def test_every_step_is_one_that_the_service_runs(client, orders):
    params = {
        "SimpleImputer": {"columns": ["amount"], "strategy": "mode", "fill_value": None},
        "OneHotEncoder": {"columns": ["city"], "drop_first": True, "drop_original": True},
        "OrdinalEncoder": {"columns": ["carrier"], "categories_order": ""},
        "TargetEncoder": {"columns": ["customer"], "target_column": "late"},
        "tfidf_vectorizer": {"columns": ["note"]},
        "PolynomialFeatures": {"columns": ["distance"], "output_prefix": "poly"},
        "PolynomialFeaturesNode": {"columns": ["amount"]},
        "UnivariateSelection": {"method": "select_k_best", "k": 3},
    }
    spec = pipeline(*(step(name, **params.get(name, {})) for name in STEPS), type="gaussian_nb")
    recipe = client.evaluate(orders.assign(note="by " + orders.carrier), spec=spec).recipe
    ran = [it for it in recipe.preprocessing if not it.automatic]
    assert [it.type for it in ran] == [twin.type for twin in STEPS.values()]
    assert ran[0].params["strategy"] == "most_frequent" and ran[6].params["drop"] == "first"


def test_the_defaults_that_skyulf_writes_out_keep_their_meaning():
    request = translate(
        pipeline(
            step("UnivariateSelection", method="SelectKBest", score_func="Auto", k=2),
            step("QuantileTransformer", subsample=None),
            cv_type="time_series_split",
            cv_shuffle=True,
            cv_time_column="",
            cv_group_column="",
        )
    )
    assert request["cv_config"] == {"cv_type": "time_series_split"}
    assert [it["params"] for it in request["preprocessing"]] == [{"k": 2}, {"subsample": None}]


def test_a_tuner_with_a_workflows_settings_at_the_top():
    tuner = {"type": "hyperparameter_tuner", "base_model": {"type": "svc"}, "n_jobs": 4}
    search = {"strategy": "grid", "search_space": {"C": [1, 2]}, "metric": "f1"}
    nested = {"cv_type": "nested_cv", "cv_nested_type": "time_series_split", "cv_inner_folds": 2}
    window = {"event_column": "at", "cv_gap": 1, "cv_test_size": 9, "cv_max_train_size": 50}
    modeling = tuner | search | {"n_trials": 1, "tune_threshold": True}
    assert translate({"modeling": modeling, **nested, **window, "cv_shuffle": False}) == {
        "model": {"type": "svc"},
        "preprocessing": [],
        "tuning": search,
        "tune_threshold": True,
        "cv_config": {"cv_type": "nested_cv", "cv_nested_type": "time_series_split"}
        | {"inner_folds": 2, "time_column": "at", "gap": 1, "test_size": 9}
        | {"max_train_size": 50, "shuffle": False},
    }


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        (pipeline(step("Oversampling")), "Oversampling"),
        (pipeline(step("TrainTestSplitter")), "holdouts"),
        (pipeline(step("UnivariateSelection", method="select_fdr")), "params.method"),
        (pipeline(step("OneHotEncoder", drop_original=False)), "drop_original"),
        (pipeline(step("tfidf_vectorizer", columns=["a", "b"])), "params.columns"),
        (pipeline(step("StandardScaler", no_such_thing=1)), "no_such_thing"),
        (pipeline(step("StandardScaler") | {"enabled": False}), "enabled"),
        (pipeline("StandardScaler"), "preprocessing.0"),
        (pipeline(cv_enabled=False), "cv_enabled"),
        (pipeline(cv_fold=3), "cv_fold"),
        (pipeline(event_column="a"), "event_column"),
        (pipeline(cv_type="time_series_split", cv_time_column="a", event_column="b"), "event_col"),
        (pipeline(cv_group_column="a"), "group_column"),
        (pipeline(cv_folds=3) | {"cv_folds": 4}, "cv_folds"),
        (pipeline(type="kmeans"), "kmeans"),
        (pipeline() | {"model": "svr"}, "`model`"),
        (pipeline() | {"serving": {}}, "serving"),
        ({"modeling": None}, "modeling"),
    ],
)
def test_what_cannot_be_translated_is_an_error_that_names_it(client, spec, named):
    with pytest.raises(Refused, match=named):
        client.evaluate(frame(seed=4), spec=spec, target_column="y")


def test_the_manual_lists_every_name():
    page = (ROOT / "docs" / "skyulf.md").read_text("utf-8")
    assert [name for name in (*CV_SETTINGS, *STEPS) if f"`{name}`" not in page] == []
