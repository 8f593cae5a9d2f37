"""The caller's own pipeline, and the command with no service, beside scikit-learn."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import foldwise
from benchmarks.harness import heading, report, side_by_side
from benchmarks.jobs import same_scores, warm_peer
from benchmarks.samples import FEATURES, NUMBERS, TEXT, mixed

ORDERS = str(Path(__file__).parent.parent / "examples" / "orders.csv")
COMMAND = "--target late --model random_forest_classifier --cv-type group_k_fold --group-column"
SCRIPT = f"""
import pandas as pd
from sklearn import ensemble, model_selection as cv
rows = pd.read_csv({ORDERS!r})
X, model = pd.get_dummies(rows.iloc[:, 2:-1]), ensemble.RandomForestClassifier()
print(cv.cross_val_score(model, X, rows.late, groups=rows.customer, cv=cv.GroupKFold()))
"""
ORDINARY = {
    "forest, 5k rows": (5_000, RandomForestClassifier(random_state=0)),
    "histogram boosting, 20k rows": (20_000, HistGradientBoostingClassifier(random_state=0)),
    "logistic, 200k rows": (200_000, LogisticRegression()),
}
NESTED = {
    "nested logistic, 4 C, 20k rows": (20_000, LogisticRegression(), {"C": [0.01, 0.1, 1, 10]}),
    "nested forest, 3 sizes, 2k rows": (
        2_000,
        RandomForestClassifier(random_state=0),
        {"n_estimators": [20, 40, 60]},
    ),
}


def pipeline_of(model: Any) -> Pipeline:
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((StandardScaler(), NUMBERS), (encoder, list(TEXT)))
    return Pipeline([("columns", columns), ("model", clone(model))])


def _folds(count: int, seed: int) -> StratifiedKFold:
    return StratifiedKFold(count, shuffle=True, random_state=seed)


def _ours(evaluate: Any, frame: pd.DataFrame, config: Any, seed: int, **job: Any) -> list[float]:
    job |= {"target_column": "late", "feature_columns": FEATURES, "metrics": ["roc_auc"]}
    result = evaluate(frame, cv_config=config | {"random_state": seed}, progress=False, **job)
    return [fold.metrics["roc_auc"] for fold in result.folds]


def _peer(frame: pd.DataFrame, model: Any, grid: Any, seed: int) -> Any:
    if grid:
        model = GridSearchCV(model, grid, scoring="roc_auc", cv=_folds(3, seed))
    X, y, folds = frame[FEATURES], frame.late, _folds(5, seed)
    scores = cross_validate(model, X, y, cv=folds, scoring="roc_auc", n_jobs=2)["test_score"]
    if grid:  # the final model, which foldwise gives too
        model.set_params(n_jobs=2).fit(X, y)
    return scores


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def run(api: httpx.Client) -> None:
    heading("your own pipeline, and the command")
    client = foldwise.Client(str(api.base_url))
    for name, (rows, model, *space) in (ORDINARY | NESTED).items():
        frame, own = mixed(rows), pipeline_of(model)
        grid = space and {f"model__{key}": values for key, values in space[0].items()}
        config = {"cv_type": "nested_cv"} if grid else {}
        job = {"model": own, "tuning": {"search_space": grid} if grid else None}
        for way, evaluate, target in (
            (name, foldwise.evaluate, 1 / 1.1),
            ("  through a client", client.evaluate, None),
        ):
            warm_peer()
            ours = partial(_ours, evaluate, frame, config, **job)
            times = side_by_side(ours, partial(_peer, frame, own, grid), same_scores, 3)
            report(way, *times, target, "n_jobs=2")

    command = ["-m", "foldwise", "run", ORDERS, *COMMAND.split(), "customer"]
    times = side_by_side(
        lambda _: _python(*command), lambda _: _python("-c", SCRIPT), lambda *_: None, 7
    )
    report("foldwise run, on the example", *times, 1 / 1.2, "a five-line script")
