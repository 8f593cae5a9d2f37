"""How often the 95% interval holds the true score, by simulation.

The true score is the expected error, on new rows (of new groups), of the recipe fitted to a fresh
training set of a fold's size. It is taken as the mean of all simulated runs' own means, each of
which estimates it without bias.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import httpx
import numpy as np
import pandas as pd

from benchmarks.harness import run_job, upload

TABLES, ROWS, GROUPS = 1000, 300, 50
MODELS = {"ridge_regression": "mse", "decision_tree_classifier": "accuracy"}
PLANS = {
    "5-fold": {"cv_type": "k_fold"},
    "5-fold, 5 repeats": {"cv_type": "k_fold", "n_repeats": 5},
    "5-fold by group": {"cv_type": "group_k_fold", "group_column": "group"},
}


def table(seed: int, grouped: bool, classify: bool) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    group, x = rng.integers(GROUPS, size=ROWS), rng.normal(size=(ROWS, 5))
    noise = rng.normal(size=ROWS)
    if grouped:
        x, noise = x + rng.normal(size=(GROUPS, 5))[group], noise + rng.normal(size=GROUPS)[group]
    y = x @ [1, 0.5, 0.25, 0, 0] + noise
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y > 0 if classify else y)
    return frame.assign(group=group) if grouped else frame


def simulate(api: httpx.Client, model: str, cv_config: dict[str, Any], seed: int) -> list[float]:
    frame = table(seed, "group_column" in cv_config, classify=model.endswith("classifier"))
    request = {"target_column": "y", "model": {"type": model}, "cv_config": cv_config}
    result = run_job(api, request | {"dataset_id": upload(api, frame), "metrics": [MODELS[model]]})
    summary = result["aggregated_metrics"][MODELS[model]]
    return [summary["interval"]["low"], summary["mean"], summary["interval"]["high"]]


def run(api: httpx.Client) -> None:
    print(f"\ncoverage of the 95% interval, on {TABLES:,} tables of {ROWS} rows each")
    for model, metric in MODELS.items():
        for name, cv_config in PLANS.items():
            with ThreadPoolExecutor(3) as pool:
                runs = pool.map(partial(simulate, api, model, cv_config), range(TABLES))
            low, mean, high = np.array(list(runs)).T
            covered = np.mean((low <= mean.mean()) & (mean.mean() <= high))
            print(f"{model}, {metric}, {name}: {covered:.1%}", flush=True)
