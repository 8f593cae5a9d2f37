"""Searches, nested CV and thresholds."""

import numpy as np
import optuna
import pandas as pd
import pytest
from scipy import stats
from sklearn import datasets, ensemble, metrics
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    RandomizedSearchCV,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline

from tests.engine.oracle import by_column
from tests.engine.running import check_codes, evaluate, failure, folds_of, predictions_of
from tests.engine.samples import FEATURES, mixed

pytestmark = pytest.mark.filterwarnings("ignore")

LOGISTIC, RIDGE = {"type": "logistic_regression"}, {"type": "ridge_regression"}
SHUFFLED = {"shuffle": True, "random_state": 42}
NESTED = {"cv_type": "nested_cv", "n_folds": 3, "inner_folds": 2}
WINDOW = {"gap": 2, "test_size": 20, "max_train_size": 70}
POLICIES = {
    "auto": ({}, lambda n: StratifiedKFold(n, **SHUFFLED)),
    "k_fold": ({}, lambda n: KFold(n, **SHUFFLED)),
    "stratified_k_fold": ({}, lambda n: StratifiedKFold(n, **SHUFFLED)),
    "time_series_split": (WINDOW, lambda n: TimeSeriesSplit(n, **WINDOW)),
    "group_k_fold": ({"group_column": "customer"}, lambda n: GroupKFold(n, **SHUFFLED)),
    "stratified_group_k_fold": (
        {"group_column": "customer"},
        lambda n: StratifiedGroupKFold(n, **SHUFFLED),
    ),
}


def late(frame=None, **fields):
    job = {"target_column": "late", "feature_columns": FEATURES, "model": LOGISTIC}
    return evaluate(mixed() if frame is None else frame, **job | fields)


def price(run=evaluate, **fields):
    job = {"target_column": "price", "feature_columns": FEATURES, "model": RIDGE}
    return run(mixed(), **job | fields)


def scores_of(search):
    return [trial["score"] for trial in search["trials"]]


@pytest.mark.parametrize("policy", POLICIES)
def test_nested_cv_equals_a_loop_over_grid_search(policy):
    frame, (settings, splitter) = mixed(), POLICIES[policy]
    result = late(
        cv_config=NESTED | settings | {"cv_nested_type": policy},
        preprocessing=[{"type": "select_k_best", "columns": FEATURES}],
        tuning={
            "search_space": {"C": [0.05, 5], "preprocessing.0.k": [2, 7]},
            "metric": "log_loss",
        },
    )

    def searched(rows):
        steps = [("columns", by_column()), ("pick", SelectKBest()), ("m", LogisticRegression())]
        grid = {"m__C": [0.05, 5], "pick__k": [2, 7]}
        search = GridSearchCV(Pipeline(steps), grid, scoring="neg_log_loss", cv=splitter(2))
        search.fit(rows, rows.late, groups=rows.customer)
        best = search.best_params_
        return search, {"C": best["m__C"], "preprocessing.0.k": best["pick__k"]}

    frame = frame.sort_values("day") if policy == "time_series_split" else frame
    outer = splitter(3).split(frame, frame.late, frame.customer)
    for fold, (train, test) in zip(result["nested_cv"]["folds"], outer, strict=True):
        search, best = searched(frame.iloc[train])
        assert fold["best_params"] == best
        assert fold["inner_best_score"] == pytest.approx(search.best_score_, abs=1e-9)
        outer_score = search.score(frame.iloc[test], frame.late.iloc[test])
        assert fold["outer_score"] == pytest.approx(outer_score, abs=1e-9)
    search, best = searched(frame)
    assert result["tuning"]["best_params"] == best
    assert scores_of(result["tuning"]) == pytest.approx(
        search.cv_results_["mean_test_score"], abs=1e-9
    )
    assert result["nested_cv"]["mean_score"] == -result["aggregated_metrics"]["log_loss"]["mean"]
    assert "selection_bias" not in check_codes(result)


def test_nested_svc_on_iris_gives_the_known_score():
    result = evaluate(
        datasets.load_iris(as_frame=True).frame,
        target_column="target",
        model={"type": "svc"},
        cv_config=NESTED
        | {"cv_nested_type": "k_fold", "n_folds": 4, "inner_folds": 4, "random_state": 0},
        tuning={"search_space": {"C": [1, 10, 100], "gamma": [0.01, 0.1]}, "metric": "accuracy"},
    )
    assert result["nested_cv"]["mean_score"] == pytest.approx(0.94683499, abs=1e-8)


def test_nested_cv_without_tuning_scores_the_one_candidate():
    result = price(cv_config=NESTED)
    assert result["aggregated_metrics"] == price(cv_config={"n_folds": 3})["aggregated_metrics"]
    fold, (train, _) = result["nested_cv"]["folds"][0], folds_of(result)[0]
    rows = mixed().iloc[train]
    pipeline, scoring = make_pipeline(by_column(), Ridge()), "neg_mean_squared_error"
    inner = cross_val_score(pipeline, rows, rows.price, cv=KFold(2, **SHUFFLED), scoring=scoring)
    assert (fold["best_params"], len(fold["trials"])) == ({}, 1)
    assert fold["inner_best_score"] == pytest.approx(inner.mean())


def test_an_outer_folds_targets_choose_nothing_for_it():
    job = {
        "cv_config": NESTED | {"cv_nested_type": "k_fold"},
        "preprocessing": [{"type": "target_encoder"}],
        "tuning": {"search_space": {"C": [0.01, 0.1, 1, 10]}},
        "tune_threshold": True,
    }
    frame, before = mixed(), late(**job)
    test = folds_of(before)[0][1]
    frame.loc[test, "late"] = frame.late[test].map({"yes": "no", "no": "yes"})
    (ours, second, _), (changed, other, _) = (
        result["nested_cv"]["folds"] for result in (before, late(frame, **job))
    )
    for chosen in ("best_params", "trials", "threshold_selection"):
        assert changed[chosen] == ours[chosen]
    assert changed["outer_score"] != ours["outer_score"]
    assert other["trials"] != second["trials"]


def test_a_random_search_draws_as_scikit_learns_does():
    space = {"alpha": {"low": 1, "high": 100, "log": True}, "fit_intercept": [True, False]}
    result = price(tuning={"strategy": "random", "search_space": space, "n_trials": 6})
    search = RandomizedSearchCV(
        make_pipeline(by_column(), Ridge()),
        {"ridge__alpha": stats.loguniform(1, 100), "ridge__fit_intercept": [True, False]},
        n_iter=6,
        cv=folds_of(result),
        scoring="neg_mean_squared_error",
        random_state=42,
    ).fit(mixed(), mixed().price)
    assert scores_of(result["tuning"]) == pytest.approx(
        search.cv_results_["mean_test_score"], abs=1e-9
    )
    assert result["aggregated_metrics"]["mse"]["mean"] == pytest.approx(-search.best_score_)


def test_an_optuna_search_equals_a_seeded_study():
    space = {"alpha": {"low": 0.01, "high": 100, "log": True}}
    tuning = {"strategy": "optuna", "search_space": space, "n_trials": 13, "metric": "r2"}
    result = price(tuning=tuning, cv_config={"n_folds": 2})
    frame, pairs = mixed(), folds_of(result)

    def objective(trial):
        model = Ridge(trial.suggest_float("alpha", 0.01, 100, log=True))
        return cross_val_score(
            make_pipeline(by_column(), model), frame, frame.price, cv=pairs
        ).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=42))
    study.optimize(objective, n_trials=13)
    assert scores_of(result["tuning"]) == pytest.approx([t.value for t in study.trials], abs=1e-9)


@pytest.mark.parametrize("strategy", ["random", "optuna"])
def test_a_range_is_whole_only_if_its_parameter_counts_things(strategy):
    space = {
        "max_depth": {"low": 1.0, "high": 9.0, "log": True},
        "ccp_alpha": {"low": 0, "high": 1},
    }
    tuning = {"strategy": strategy, "search_space": space}
    trials = price(model={"type": "decision_tree_regressor"}, tuning=tuning)["tuning"]["trials"]
    assert len(trials) == 20
    assert {trial["params"]["max_depth"] for trial in trials} <= set(range(1, 10))
    assert all(0 < trial["params"]["ccp_alpha"] < 1 and not trial["error"] for trial in trials)


def test_members_of_an_ensemble_are_tuned_by_name():
    members = [LOGISTIC | {"name": "linear"}, {"type": "gaussian_nb"}]
    model = {"type": "voting_classifier", "params": {"estimators": members, "voting": "soft"}}
    result = late(model=model, tuning={"search_space": {"estimators.linear.C": [0.01, 1]}})
    voting = ensemble.VotingClassifier(
        [("a", LogisticRegression()), ("b", GaussianNB())], voting="soft"
    )
    search = GridSearchCV(
        make_pipeline(by_column(), voting),
        {"votingclassifier__a__C": [0.01, 1]},
        cv=folds_of(result),
        scoring="roc_auc",
    ).fit(mixed(), mixed().late)
    assert scores_of(result["tuning"]) == pytest.approx(
        search.cv_results_["mean_test_score"], abs=1e-9
    )


def test_tuning_on_the_scored_folds_is_flagged_and_gets_no_interval():
    result = price(tuning={"search_space": {"alpha": [1, 10]}})
    (check,) = [check for check in result["checks"] if check["code"] == "selection_bias"]
    assert check["severity"] == "error" and "nested_cv" in check["remedy"]
    assert result["aggregated_metrics"]["mse"]["interval"] is None
    single = price(tuning={"search_space": {"alpha": [1]}})
    assert "selection_bias" not in check_codes(single)


def test_a_failed_trial_is_reported_and_cannot_win():
    model = {"type": "k_neighbors_regressor"}
    result = price(model=model, tuning={"search_space": {"n_neighbors": [-1, 999, 5]}})
    invalid, too_many, sound = result["tuning"]["trials"]
    assert "n_neighbors" in invalid["error"] and "n_neighbors" in too_many["error"]
    assert (invalid["score"], too_many["score"], sound["error"]) == (None, None, None)
    assert result["tuning"]["best_params"] == {"n_neighbors": 5}
    assert "failed_trials" in check_codes(result)


@pytest.mark.parametrize("cv_config", [{}, NESTED])
def test_a_search_without_a_valid_candidate_fails_the_job(cv_config):
    error = price(failure, cv_config=cv_config, tuning={"search_space": {"alpha": [-1, -2]}})
    assert error.code == "no_valid_candidate" and "alpha" in error.detail


def test_the_first_best_candidate_wins_a_tie():
    result = price(tuning={"search_space": {"max_iter": [7, 3, 9]}})
    assert result["tuning"]["best_params"] == {"max_iter": 7}
    assert "parameter_at_edge" not in check_codes(result)


@pytest.mark.parametrize("strategy", ["grid", "random", "optuna"])
def test_a_timeout_cuts_each_search_short_and_says_so(strategy):
    tuning = {"strategy": strategy, "search_space": {"alpha": [1, 2, 3]}, "timeout": 1e-6}
    result = price(cv_config=NESTED, tuning=tuning)
    for search in (result["tuning"], *result["nested_cv"]["folds"]):
        assert (len(search["trials"]), search["cut_short"]) == (1, True)
    assert "search_cut_short" in check_codes(result)


def test_n_trials_takes_the_start_of_a_grid():
    search = price(tuning={"search_space": {"alpha": [3, 1, 2]}, "n_trials": 2})["tuning"]
    assert [trial["params"]["alpha"] for trial in search["trials"]] == [3, 1]
    assert search["cut_short"]


@pytest.mark.parametrize(
    ("model", "space", "at_edge"),
    [
        ("ridge_regression", {"alpha": [1e3, 1e4, 1e5]}, True),
        ("ridge_regression", {"alpha": [1e-3, 3, 1e5]}, False),
        ("elasticnet_regression", {"l1_ratio": [0, 0.9, 1]}, False),  # nothing lies beyond
    ],
)
def test_a_best_parameter_at_the_edge_is_flagged(model, space, at_edge):
    result = price(model={"type": model}, tuning={"search_space": space})
    assert ("parameter_at_edge" in check_codes(result)) == at_edge


def test_a_threshold_comes_from_the_winners_inner_probabilities():
    tuning = {"search_space": {"C": [0.01, 1]}, "metric": "f1"}
    result = late(cv_config=NESTED, tuning=tuning, tune_threshold=True)
    frame, predictions = mixed(), predictions_of(result)

    def expected(rows, params):
        pipeline = make_pipeline(by_column(), LogisticRegression(**params))
        cv, y = StratifiedKFold(2, **SHUFFLED), rows.late == "yes"
        inner = cross_val_predict(pipeline, rows, y, cv=cv, method="predict_proba")[:, 1]
        distinct = np.unique(inner)
        tried = sorted([0.5, *(distinct[1:] + distinct[:-1]) / 2], key=lambda t: abs(t - 0.5))
        scores = [2 * (y & (inner >= t)).sum() / (y.sum() + (inner >= t).sum()) for t in tried]
        return pytest.approx({
            "threshold": tried[np.argmax(scores)], "metric": "f1", "oof_score": max(scores),
            "oof_rows": len(rows), "warmup_rows_excluded": 0,
        })  # fmt: skip

    for fold, (train, test) in zip(result["nested_cv"]["folds"], folds_of(result), strict=True):
        assert fold["threshold_selection"] == expected(frame.iloc[train], fold["best_params"])
        rows = predictions.iloc[test]
        decided = rows.probability_yes >= fold["threshold_selection"]["threshold"]
        assert list(rows.prediction == "yes") == list(decided)
        assert fold["outer_score"] == pytest.approx(metrics.f1_score(rows.actual == "yes", decided))
    assert result["nested_cv"]["threshold_selection"] == expected(
        frame, result["tuning"]["best_params"]
    )


def test_a_rare_class_with_tiny_probabilities_gets_a_working_threshold():
    rng = np.random.default_rng(0)
    rare = np.arange(6000) % 250 == 0
    frame = pd.DataFrame({"x": rng.normal(rare * 3.0), "y": np.where(rare, "fraud", "ok")})
    job = {"target_column": "y", "model": LOGISTIC | {"params": {"C": 0.002}}, "cv_config": NESTED}
    plain, tuned = (evaluate(frame, tune_threshold=on, **job) for on in (False, True))
    assert predictions_of(tuned).probability_fraud.max() < 0.01
    assert plain["aggregated_metrics"]["recall"]["mean"] == 0
    assert tuned["aggregated_metrics"]["balanced_accuracy"]["mean"] > 0.8
    assert tuned["aggregated_metrics"]["roc_auc"] == plain["aggregated_metrics"]["roc_auc"]


def test_temporal_warm_up_rows_are_left_out_of_the_threshold_and_counted():
    cv_config = NESTED | {"cv_nested_type": "time_series_split", "test_size": 20}
    nested = late(cv_config=cv_config, tune_threshold=True)["nested_cv"]
    selections = [each["threshold_selection"] for each in (*nested["folds"], nested)]
    assert [each["oof_rows"] for each in selections] == [40] * 4
    assert [each["warmup_rows_excluded"] for each in selections] == [50, 70, 90, 110]


def test_a_range_of_sample_sizes_counts_rows():
    tuning = {"strategy": "random", "search_space": {"max_samples": {"low": 50, "high": 99}}}
    model = {"type": "random_forest_regressor", "params": {"n_estimators": 1}}
    trials = price(model=model, tuning=tuning)["tuning"]["trials"]
    assert all(type(trial["params"]["max_samples"]) is int for trial in trials)


def test_the_candidates_decide_which_metrics_are_possible():
    tuning = {"search_space": {"loss": ["log_loss", "modified_huber"]}, "metric": "brier"}
    assert None not in scores_of(late(model={"type": "sgd_classifier"}, tuning=tuning)["tuning"])


@pytest.mark.parametrize("values", [10, 100, 1000])
def test_a_random_search_samples_a_space_of_any_size(values):
    names = ["ccp_alpha", "min_impurity_decrease", "min_weight_fraction_leaf", "max_features"]
    space = {name: np.linspace(0.01, 0.4, values) for name in [*names, "min_samples_leaf"]}
    space |= {
        name: range(2, values + 2) for name in ("max_depth", "max_leaf_nodes", "random_state")
    }
    tuning = {"strategy": "random", "search_space": space, "n_trials": 3}
    trials = price(model="decision_tree_regressor", tuning=tuning)["tuning"]["trials"]
    assert len({str(trial["params"]) for trial in trials}) == 3
    assert all(value in space[key] for trial in trials for key, value in trial["params"].items())
