"""Seeded tables and recipes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn import ensemble, linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import get_tags

from tests.engine.by_hand import ENCODERS, SCALERS, SEED, by_hand

# Some names are what a step would call its outputs, or hold what a pattern would act on.
NUMBERS, TEXT = (
    ["a", "a^2", "missingindicator_a", "size (m²)", "kept_1__n"],
    ["city", "city_x", "{note}"],
)
LABELS = [[0, 1], [1, 2], [False, True], ["no", "yes"], [-1, 1], [3, 5, 9], ["a", "b", "c"]]
FOREST = {"n_estimators": 3, "max_depth": 3}
BOOSTER = {"n_estimators": 5, "min_child_samples": 3, "colsample_bytree": 0.5}
TIGHT = {"solver": "newton-cholesky", "tol": 1e-10}
CLASSIFIERS = [
    ("logistic_regression", TIGHT, linear_model.LogisticRegression(**TIGHT)),
    ("random_forest_classifier", FOREST, ensemble.RandomForestClassifier(**FOREST, **SEED)),
    (
        "calibrated_classifier",
        {"estimator": {"type": "gaussian_nb", "params": {"var_smoothing": 0.1}}, "cv": 2},
        CalibratedClassifierCV(GaussianNB(var_smoothing=0.1), cv=2),
    ),
]
# Lasso's early stop and a booster's draws would both notice columns in another order.
REGRESSORS = [
    ("ridge_regression", {}, linear_model.Ridge()),
    ("lasso_regression", {"alpha": 0.05}, linear_model.Lasso(0.05)),
    ("lgbm_regressor", BOOSTER, LGBMRegressor(verbose=-1, n_jobs=1, **BOOSTER, **SEED)),
]


class Case(NamedTuple):
    frame: pd.DataFrame
    new_rows: pd.DataFrame
    job: dict
    oracle: object

    @property
    def features(self):
        return self.frame.drop(columns="y")

    @property
    def metric(self):
        return self.job["metrics"][0]


def case_of(seed):
    rng = np.random.default_rng(seed)
    names = [*_some(rng, NUMBERS, least=2), *_some(rng, TEXT, least=0 if seed % 4 == 0 else 1)]
    names = list(map(str, rng.permutation(names)))
    labels = _one(rng, LABELS) if rng.random() < 0.5 else None
    frame = _table(rng, names, labels)
    name, params, model = _one(rng, CLASSIFIERS if labels else REGRESSORS)
    steps = _steps(rng, names)
    job = {
        "target_column": "y",
        "cv_config": {"n_folds": 2},
        "holdouts": {"test": {"fraction": 0.25}},
        "preprocessing": steps,
        "model": {"type": name, "params": params},
        "metrics": ["log_loss" if labels else "mse"],
    }
    new_rows = frame[names][:12].copy()
    new_rows.loc[:2, [name for name in names if name in TEXT]] = "never seen"
    if not get_tags(model).input_tags.allow_nan:  # or a new gap would depend on the matrix's form
        new_rows.iloc[5, 1:] = np.nan
    return Case(frame, new_rows, job, by_hand(steps, model))


def _table(rng, names, labels, rows=160):
    columns, signal = {}, rng.normal(size=rows)
    for name in names:
        if name in NUMBERS:
            columns[name] = pd.Series(rng.normal(rng.normal(), rng.uniform(0.5, 3), rows))
            signal += columns[name].to_numpy() * rng.normal() / 2
        else:
            codes = rng.geometric(rng.uniform(0.2, 0.5), rows)
            columns[name] = pd.Series(
                [f"w{code} v{code % 3}" if code != 2 else "nan" for code in codes], dtype="str"
            )
            signal += rng.normal(size=codes.max() + 1)[codes]
        if rng.random() < 0.3:
            columns[name] = columns[name].mask(rng.random(rows) < 0.15)
    y = signal if labels is None else np.array(labels)[pd.qcut(signal, len(labels), labels=False)]
    return pd.DataFrame(columns | {"y": y})


def _steps(rng, names):
    """Steps that can run: none takes text as numbers, or parts what an earlier one has mixed."""
    steps, text, groups = [], [name for name in names if name in TEXT], [[name] for name in names]
    kinds = [*SCALERS, *ENCODERS, "simple_imputer", "simple_imputer", "select_k_best"]
    kinds += ["variance_threshold", "pca", "polynomial_features", "one_hot_encoder"]
    for kind in rng.permutation(kinds)[: rng.integers(6)].tolist():
        params = _params(rng, kind)
        takes_text = kind in ENCODERS or params.get("strategy") == "most_frequent"
        suited = [
            it for it in groups if (it[0] in text and takes_text) or _is_numeric(it, text, kind)
        ]
        is_joint = kind in ("select_k_best", "variance_threshold", "pca", "polynomial_features")
        named = rng.random() < 0.5 and _some(rng, groups if is_joint else suited, least=1)
        taken = [name for group in named or suited for name in group]
        if kind == "pca" and len(taken) < 2:
            continue
        steps.append({"type": kind, "columns": taken if named else None, "params": params})
        if kind in ENCODERS or is_joint:
            text = [name for name in text if name not in taken]
        if taken and kind in ("pca", "polynomial_features"):
            groups = [taken, *(group for group in groups if group[0] not in taken)]
    return steps


def _is_numeric(group, text, kind):
    return group[0] not in text and kind not in ENCODERS


def _params(rng, kind):
    choices = {
        "standard_scaler": [{}, {"with_mean": False}],
        "robust_scaler": [{}, {"with_centering": False}],
        "quantile_transformer": [{"n_quantiles": 20}],
        "one_hot_encoder": [{}, {}, {"min_frequency": 4}],
        "simple_imputer": [{}, {"strategy": "most_frequent"}, {"add_indicator": True}],
        "select_k_best": [{"k": 2}, {"k": 4}],
        "variance_threshold": [{"threshold": 0.001}],
        "pca": [{"n_components": 1}, {"n_components": 0.9}],
        "polynomial_features": [{"interaction_only": True, "include_bias": False}],
    }
    return _one(rng, choices.get(kind, [{}]))


def _one(rng, options):
    return options[rng.integers(len(options))]


def _some(rng, options, least):
    count = rng.integers(min(least, len(options)), len(options) + 1)
    return [options[at] for at in rng.permutation(len(options))[:count]]
