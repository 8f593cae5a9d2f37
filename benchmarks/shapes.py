"""Ordinary jobs on awkward tables, beside scikit-learn."""

import httpx
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_score

from benchmarks.harness import heading, report, run_job, side_by_side, upload
from benchmarks.jobs import compare_ordinary, request_of, same_scores, warm_peer
from benchmarks.peer import Peer
from benchmarks.samples import FEATURES, NUMBERS, mixed, words


def run(api: httpx.Client) -> None:
    heading("ordinary 5-fold: other shapes")
    warm_peer()
    rng = np.random.default_rng(1)
    wide = pd.DataFrame(rng.normal(size=(1000, 5000))).add_prefix("x")
    classes = mixed(20_000, seed=3)
    shops = mixed(300_000, seed=4).assign(shop=words("shop", rng.integers(100_000, size=300_000)))
    label = pd.qcut(classes.price, 50, labels=False)
    converged = Ridge(tol=1e-12)  # by default it stops short of the dense solver's answer
    peers = {
        "ridge, 1k rows of 5k columns": Peer(wide, (wide.x0 + wide.x1).to_numpy(), Ridge(), ["r2"]),
        "logistic, 20k rows, 50 classes": Peer(
            classes[FEATURES], label.to_numpy(), LogisticRegression(), ["accuracy"]
        ),
        "ridge, 300k rows, 100k text values": Peer(
            shops[[*NUMBERS, "shop"]], shops.price.to_numpy(), converged, ["r2"], sparse=True
        ),
    }
    for name, peer in peers.items():
        dataset = upload(api, peer.features.assign(late=peer.y, price=peer.y))
        model = "ridge_regression" if name.startswith("ridge") else "logistic_regression"
        ours, theirs, setup = compare_ordinary(api, request_of(dataset, model, peer), peer, 3)
        report(name, ours, theirs, None, str(setup))
    _leave_one_out(api, mixed(1000, seed=5))


def _leave_one_out(api: httpx.Client, frame: pd.DataFrame) -> None:
    request = {
        "dataset_id": upload(api, frame),
        "target_column": "price",
        "feature_columns": NUMBERS,
        "model": {"type": "linear_regression"},
        "metrics": ["mse"],
    }

    def ours(seed: int) -> list[float]:
        cv_config = {"cv_type": "leave_one_out", "random_state": seed}
        result = run_job(api, request | {"cv_config": cv_config})
        return [fold["metrics"]["mse"] for fold in result["folds"]]

    def peer(_: int) -> list[float]:
        x, y, scoring = frame[NUMBERS].to_numpy(), frame.price.to_numpy(), "neg_mean_squared_error"
        scores = cross_val_score(
            LinearRegression(), x, y, cv=LeaveOneOut(), scoring=scoring, n_jobs=2
        )
        return list(-scores)

    report("leave-one-out, 1k rows", *side_by_side(ours, peer, same_scores, 3), None, "n_jobs=2")
