"""Candidates that share one fit score as separate fits do."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from foldwise.engine import fitting, search
from foldwise.engine.shortcuts.families import SHARED_FITS
from foldwise.recipes.models import MODELS
from tests.engine.oracle import SCORERS, by_column
from tests.engine.running import evaluate, folds_of
from tests.engine.samples import FEATURES, NUMBERS, mixed

pytestmark = pytest.mark.filterwarnings("ignore")

LENGTHS = {"n_estimators": [6, 1, 3], "max_depth": [2, 4]}
SPACES = {
    "ridge": {"alpha": [0.01, 30, 1], "fit_intercept": [True, False]},
    "random_forest": LENGTHS,
    "extra_trees": LENGTHS,
    "gradient_boosting": {"n_estimators": [6, 1, 3], "subsample": [0.6, 1.0]},
    "hist_gradient_boosting": {"max_iter": [40, 1, 5], "early_stopping": [True, False]},
    "k_neighbors": {"n_neighbors": [8, 1, 4], "weights": ["uniform", "distance"]},
}


@pytest.fixture
def fits(monkeypatch):
    """A list that grows with each call of the engine's fit function."""
    made, params = [], fitting.fit_params
    monkeypatch.setattr(fitting, "fit_params", lambda *given: made.append(1) or params(*given))
    return made


def assert_equals_grid_search(frame, name, metric, space):
    target = "price" if metric == "mse" else "size"
    result = evaluate(
        frame,
        target_column=target,
        feature_columns=FEATURES,
        cv_config={"n_folds": 2},
        model={"type": name},
        tuning={"search_space": space, "metric": metric},
        refit=False,
    )
    model = MODELS[name].estimator()
    if "random_state" in model.get_params():
        model.set_params(random_state=42)
    grid = GridSearchCV(
        Pipeline([("columns", by_column()), ("model", model)]),
        {f"model__{key}": values for key, values in space.items()},
        scoring=SCORERS.get(metric, metric),
        cv=folds_of(result),
        refit=False,
    ).fit(frame, frame[target])
    ours = [trial["score"] for trial in result["tuning"]["trials"]]
    assert ours == pytest.approx(grid.cv_results_["mean_test_score"], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        (name, metric)
        for name in MODELS
        if MODELS[name].estimator in SHARED_FITS
        for metric in (["mse"] if MODELS[name].task == "regression" else ["log_loss", "accuracy"])
    ],
)
def test_a_shortcut_equals_grid_search_with_fewer_fits(fits, name, metric):
    assert_equals_grid_search(mixed(gaps=False), name, metric, SPACES[name.rpartition("_")[0]])
    assert len(fits) == 2 * 2 + 2  # two families on two folds, then the winner's folds


@pytest.mark.parametrize("decimals", [0, 9])
def test_neighbours_that_are_tied_or_identical_are_counted_as_in_scikit_learn(decimals):
    frame = mixed(gaps=False).round({"amount": decimals, "age": decimals})
    frame.loc[:20, FEATURES] = frame.loc[100:120, FEATURES].to_numpy()
    assert_equals_grid_search(frame, "k_neighbors_classifier", "log_loss", SPACES["k_neighbors"])


@pytest.mark.parametrize("space", [{"alpha": [0, 1]}, {"alpha": [1, 2], "solver": ["sag"]}])
def test_ridge_fits_apart_where_sharing_would_change_it(fits, space):
    assert_equals_grid_search(mixed(), "ridge_regression", "mse", space)
    assert len(fits) == 2 * 2 + 2


def test_a_search_too_large_to_keep_its_predictions_chooses_the_same(monkeypatch):
    def chosen():
        result = evaluate(
            mixed(),
            target_column="late",
            feature_columns=FEATURES,
            cv_config={"cv_type": "nested_cv", "n_folds": 2},
            model={"type": "logistic_regression"},
            tuning={"search_space": {"C": list(np.geomspace(0.01, 9, 3).tolist())}, "timeout": 600},
            tune_threshold=True,
        )
        return result["nested_cv"]

    roomy = chosen()
    monkeypatch.setattr(search, "MOST_KEPT_NUMBERS", 0)
    assert chosen() == roomy


@pytest.mark.parametrize("name", ["random_forest_regressor", "extra_trees_regressor"])
def test_spare_cores_change_no_prediction(name):
    frame = mixed(gaps=False)
    data = fitting.TrainingData(frame[NUMBERS], frame.price, None, None, frame.index)
    one, two = (fitting.fit(MODELS[name].estimator(9, random_state=0), data, n) for n in (1, 2))
    assert list(one.predict(data.X)) == list(two.predict(data.X))


def test_a_large_alpha_does_not_blur_the_small_ones_after_it():
    frame = mixed(gaps=False).assign(amount=lambda f: f.amount / 1e4)
    assert_equals_grid_search(frame, "ridge_regression", "mse", {"alpha": [1e10, 1e-6, 1e10]})


def test_a_booster_that_stops_on_a_metric_is_still_cut_to_each_length():
    space = {"max_iter": [9, 1], "early_stopping": [True], "scoring": ["accuracy"]}
    assert_equals_grid_search(
        mixed(gaps=False), "hist_gradient_boosting_classifier", "log_loss", space
    )
