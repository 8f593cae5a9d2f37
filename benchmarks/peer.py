"""A job as a careful user would write it in scikit-learn, and the ways to run it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    cross_val_predict,
    cross_validate,
)
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.harness import timed

PILOT_SECONDS = 1
SCORERS = {"accuracy": "accuracy", "roc_auc": "roc_auc", "f1": "f1"} | {
    "mse": "neg_mean_squared_error",
    "r2": "r2",
}


class Setup(NamedTuple):
    n_jobs: int
    thread_limit: int | None
    cached: bool

    def __str__(self) -> str:
        threads = "1 thread" if self.thread_limit else "all threads"
        return f"n_jobs={self.n_jobs}, {threads}{', memory' * self.cached}"


# With `n_jobs=2`, joblib itself limits each process to its share of the threads.
SETUPS = [
    Setup(n_jobs, limit, cached)
    for n_jobs, limit in ((1, None), (1, 1), (2, 1))
    for cached in (False, True)
]


@dataclass
class Peer:
    features: pd.DataFrame
    y: Any
    model: Any
    metric_names: list[str]
    grid: dict[str, list[Any]] | None = None
    threshold: bool = False
    scaled: bool = True
    sparse: bool = False

    def ordinary(self, setup: Setup, seed: int) -> dict[str, Any]:
        with self._pipeline(setup, seed) as pipeline:
            scoring = {name: SCORERS[name] for name in self.metric_names}
            folds = self.folds(5, seed)
            return dict(
                cross_validate(
                    pipeline, self.features, self.y, cv=folds, scoring=scoring, n_jobs=setup.n_jobs
                )
            )

    def nested(self, setup: Setup, seed: int, most: int = 6) -> list[float]:
        """Every score of the final search and the five outer folds, or of the last few."""
        everything = np.arange(len(self.y))
        pairs = [(everything, everything[:0]), *self.folds(5, seed).split(self.features, self.y)]
        with self._pipeline(setup, seed) as pipeline:
            searches = (delayed(self._search)(pipeline, seed, *pair) for pair in pairs[-most:])
            return [score for scores in Parallel(setup.n_jobs)(searches) for score in scores]

    def folds(self, count: int, seed: int) -> Any:
        splitter = StratifiedKFold if is_classifier(self.model) else KFold
        return splitter(count, shuffle=True, random_state=seed)

    def _search(self, pipeline: Pipeline, seed: int, train: Any, test: Any) -> list[float]:
        grid = {f"model__{key}": values for key, values in (self.grid or {}).items()}
        rows, y, folds = self.features.iloc[train], self.y[train], self.folds(3, seed)
        search = GridSearchCV(pipeline, grid, cv=folds, scoring=SCORERS[self.metric_names[0]])
        scores = list(search.fit(rows, y).cv_results_["mean_test_score"])
        if self.threshold:
            winner = search.best_estimator_
            inner = cross_val_predict(winner, rows, y, cv=folds, method="predict_proba")
            alarms, hits, _ = metrics.roc_curve(y, inner[:, 1])
            scores.append((1 + np.max(hits - alarms)) / 2)  # the best balanced accuracy
        if len(test):
            scores.append(search.score(self.features.iloc[test], self.y[test]))
        return scores

    @contextmanager
    def _pipeline(self, setup: Setup, seed: int) -> Iterator[Pipeline]:
        model = clone(self.model)
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        numbers = list(self.features.select_dtypes("number"))
        text = [name for name in self.features if name not in numbers]
        columns = make_column_transformer(
            (StandardScaler() if self.scaled else "passthrough", numbers),
            (OneHotEncoder(handle_unknown="ignore", sparse_output=self.sparse), text),
        )
        steps = [("columns", columns)] * (self.scaled or bool(text)) + [("model", model)]
        with TemporaryDirectory() as cache, threadpool_limits(setup.thread_limit):
            yield Pipeline(steps, memory=cache if setup.cached else None)


def best_setup(pilot: Callable[[Setup], object]) -> Setup:
    def seconds(setup: Setup) -> float:
        times = [timed(lambda: pilot(setup))[0]]
        while sum(times) < PILOT_SECONDS:  # one short run is too noisy to choose by
            times.append(timed(lambda: pilot(setup))[0])
        return median(times)

    return min(SETUPS, key=seconds)
