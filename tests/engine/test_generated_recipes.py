"""Whatever the recipe, every route through foldwise gives what scikit-learn gives by hand."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import log_loss, mean_squared_error

import foldwise
from foldwise.engine import folds
from foldwise.engine.shortcuts.preprocessing import unprocessed
from foldwise.recipes import matrix_form
from foldwise.recipes.saving import load, save
from tests.engine.generating import case_of
from tests.engine.running import plan_of

pytestmark = pytest.mark.filterwarnings("ignore")

SEEDS = range(40)


def close_to(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-8)


def answers(model, rows):
    return model.predict_proba(rows) if is_classifier(model) else model.predict(rows)


def by_hand(case, train, test):
    """The oracle, fitted on these rows, and its score on those."""
    X, y = case.features, case.frame.y
    model = clone(case.oracle).fit(X.iloc[train], y.iloc[train])
    loss = log_loss if is_classifier(model) else mean_squared_error
    return model, loss(y.iloc[test], answers(model, X.iloc[test]))


def fold_scores(case, result):
    return [fold.metrics[case.metric] for fold in result.folds]


@pytest.fixture(params=["dense", "sparse"])
def form(request, monkeypatch):
    if request.param != "dense":
        monkeypatch.setattr(matrix_form, "DENSE_CELLS", 0)
        monkeypatch.setattr(matrix_form, "DENSE_COLUMNS", 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_folds_holdout_and_saved_model_equal_the_recipe_by_hand(seed, form, monkeypatch):
    case = case_of(seed)
    result = foldwise.evaluate(case.frame, n_jobs=1, **case.job)
    plan = plan_of(result)
    expected = [by_hand(case, *pair)[1] for pair in plan.folds]
    assert fold_scores(case, result) == close_to(expected)

    oracle, score = by_hand(case, plan.rows, plan.holdout_rows["test"])
    assert result.holdouts["test"].metrics[case.metric] == close_to(score)
    saved = load(save(result.final_model()))
    assert answers(saved, case.new_rows) == close_to(answers(oracle, case.new_rows))
    assert list(getattr(saved, "classes_", [])) == list(getattr(oracle, "classes_", []))
    assert len(saved[:-1].get_feature_names_out()) == oracle[-1].n_features_in_

    monkeypatch.setattr(folds, "preprocess", unprocessed)
    without_shortcuts = foldwise.evaluate(case.frame, n_jobs=1, **case.job)
    assert fold_scores(case, without_shortcuts) == close_to(expected)


def test_the_cases_cover_both_forms_and_every_step(monkeypatch):
    monkeypatch.setattr(matrix_form, "DENSE_CELLS", 0)
    monkeypatch.setattr(matrix_form, "DENSE_COLUMNS", 0)
    cases = [case_of(seed) for seed in SEEDS]
    assert len({step["type"] for case in cases for step in case.job["preprocessing"]}) == 13
    jobs = (case.job | {"holdouts": None} for case in cases)
    results = [foldwise.evaluate(c.frame, **j) for c, j in zip(cases[:25], jobs, strict=False)]
    assert 0.2 < np.mean([result.recipe.matrix == "sparse" for result in results]) < 0.8


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_a_saved_model_can_be_cloned_and_fitted_on_other_rows(seed):
    case = case_of(seed)
    saved = foldwise.evaluate(case.frame, n_jobs=1, **case.job).final_model()
    oracle, _ = by_hand(case, np.arange(70), np.arange(70))
    again = clone(saved).fit(case.features[:70], case.frame.y[:70])
    assert answers(again, case.new_rows) == close_to(answers(oracle, case.new_rows))
