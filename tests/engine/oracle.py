"""The plain scikit-learn route to the numbers that a job must give."""

import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import make_scorer, roc_auc_score
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.engine.samples import FEATURES, TEXT

SCORERS = {
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "log_loss": "neg_log_loss",
    # The built-in scorer prefers the decision function, which splits ties of rounded probabilities.
    "roc_auc": make_scorer(roc_auc_score, response_method=("predict_proba", "decision_function")),
}


def one_hot(**params):
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False, **params)


def median():
    return SimpleImputer(strategy="median")


def by_column(number=median, text=one_hot, **special):
    """Transform each feature by itself, so that its output takes its place."""
    return make_column_transformer(
        *(
            (special[name] if name in special else text() if name in TEXT else number(), [name])
            for name in FEATURES
        ),
        sparse_threshold=0,
    )


def then(*steps):
    """A factory of fresh pipelines, for `by_column`."""
    return lambda: make_pipeline(*(step() for step in steps))


def assert_same_scores(result, estimator, features, y, pairs, tolerance=1e-9):
    scoring = {name: SCORERS.get(name, name) for name in result["aggregated_metrics"]}
    expected = cross_validate(
        estimator, features, y, cv=pairs, scoring=scoring, error_score="raise"
    )
    for name, scorer in scoring.items():
        scores = expected[f"test_{name}"] * (-1 if str(scorer).startswith("neg_") else 1)
        ours = [fold["metrics"][name] for fold in result["folds"]]
        assert ours == pytest.approx(scores, abs=tolerance), name
