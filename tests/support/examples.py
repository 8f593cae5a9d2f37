"""Small datasets and job requests for testing the service itself."""

from itertools import count

import numpy as np
import pandas as pd

from tests.support.calls import upload

_seeds = count(1000)


def frame(rows=60, seed=None):
    """Without a seed, a table that no other test of this process has."""
    rng = np.random.default_rng(next(_seeds) if seed is None else seed)
    x = rng.normal(size=(rows, 3))
    y = x @ [2, -1, 0.5] + rng.normal(size=rows)
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "y": y})


def quick_job(api, **more):
    model = {"type": "ridge_regression"}
    return {"dataset_id": upload(api, frame()), "target_column": "y", "model": model, **more}


def slow_job(api, trees=1500, folds=4, seed=None, **more):
    """A fold takes about a second for each thousand trees."""
    return {
        "dataset_id": upload(api, frame(rows=400, seed=seed)),
        "target_column": "y",
        "cv_config": {"n_folds": folds},
        "model": {"type": "gradient_boosting_regressor", "params": {"n_estimators": trees}},
        **more,
    }


def endless_job(api, **more):
    """It runs for far longer than any test."""
    return slow_job(api, trees=1_000_000, **more)


def scores(result):
    return [fold["metrics"] for fold in result["folds"]], result["aggregated_metrics"]
