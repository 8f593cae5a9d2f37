"""Jobs: from the request to the result."""

from functools import partial
from statistics import geometric_mean
from typing import Any

import httpx
import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.datasets import load_iris
from threadpoolctl import threadpool_limits

from benchmarks.harness import heading, report, run_job, side_by_side, timed, upload
from benchmarks.peer import Peer, Setup, best_setup
from benchmarks.samples import FEATURES, mixed
from foldwise.recipes.models import MODELS

NESTED: dict[str, dict[str, list[Any]]] = {
    "logistic_regression": {"C": np.geomspace(1e-3, 1e4, 8).tolist()},
    "ridge_regression": {"alpha": np.geomspace(1e-2, 1e4, 12).tolist()},
    "hist_gradient_boosting_classifier": {"max_iter": [25, 50, 75, 100], "max_depth": [3, 6]},
    "random_forest_classifier": {"n_estimators": [20, 40, 60], "max_depth": [6, 10]},
    "k_neighbors_classifier": {"n_neighbors": [5, 11, 21, 31, 51]},
}
same_scores = partial(np.testing.assert_allclose, rtol=0, atol=1e-9)


def peer_of(frame: pd.DataFrame, model: str, **options: Any) -> Peer:
    estimator = MODELS[model].estimator()
    if is_classifier(estimator):
        y, names = (frame.late == "yes").to_numpy(int), ["roc_auc", "accuracy", "f1"]
    else:
        y, names = frame.price.to_numpy(), ["r2", "mse"]
    return Peer(frame[FEATURES], y, estimator, names, **options)


def request_of(dataset: str, model: str, peer: Peer) -> dict[str, Any]:
    return {
        "dataset_id": dataset,
        "target_column": "late" if is_classifier(peer.model) else "price",
        "feature_columns": list(peer.features),
        "preprocessing": [{"type": "standard_scaler"}] * peer.scaled,
        "model": {"type": model},
        "metrics": peer.metric_names,
    }


def compare_ordinary(
    api: httpx.Client, request: dict[str, Any], peer: Peer, runs: int
) -> tuple[float, float, Setup]:
    name = peer.metric_names[0]

    def ours(seed: int) -> Any:
        result = run_job(api, request | {"cv_config": {"random_state": seed}})
        return [fold["metrics"][name] for fold in result["folds"]]

    setup = best_setup(lambda setup: peer.ordinary(setup, 0))
    times = side_by_side(
        ours, lambda seed: peer.ordinary(setup, seed)[f"test_{name}"], same_scores, runs
    )
    return *times, setup


def compare_nested(
    api: httpx.Client, request: dict[str, Any], peer: Peer, runs: int
) -> tuple[float, float, Setup]:
    request = request | {"tuning": {"search_space": peer.grid}, "tune_threshold": peer.threshold}

    def ours(seed: int) -> Any:
        cv_config = {"cv_type": "nested_cv", "random_state": seed}
        result = run_job(api, request | {"cv_config": cv_config})
        nested, scores = result["nested_cv"], []
        for search in (result["tuning"] | nested, *nested["folds"]):
            scores += [trial["score"] for trial in search["trials"]]
            scores += [search["threshold_selection"]["oof_score"]] if peer.threshold else []
            scores += [search["outer_score"]] if "outer_score" in search else []
        return scores

    setup = best_setup(lambda setup: peer.nested(setup, 0, most=2))
    return *side_by_side(ours, partial(peer.nested, setup), same_scores, runs), setup


def warm_peer() -> None:
    """Start joblib's processes, so that no timing pays for that."""
    peer_of(mixed(200), "ridge_regression").ordinary(Setup(2, 1, False), 0)


def run_nested(api: httpx.Client) -> None:
    heading("nested 5x3, 20k rows")
    frame, ratios = mixed(20_000), []
    dataset = upload(api, frame)
    for model, grid in NESTED.items():
        warm_peer()
        peer = peer_of(frame, model, grid=grid, threshold=model == "logistic_regression")
        ours, theirs, setup = compare_nested(api, request_of(dataset, model, peer), peer, 3)
        ratios.append(report(model, ours, theirs, 1.8, str(setup)))
    mean = geometric_mean(ratios)
    print(f"{'geometric mean':71}{mean:8.2f}x  3x {'met' if mean >= 3 else 'MISSED'}")


def run_linear(api: httpx.Client) -> None:
    heading("ordinary 5-fold, linear models")
    warm_peer()
    iris = load_iris(as_frame=True).frame.rename(columns={"target": "late"})
    model = "logistic_regression"
    peer = Peer(iris.iloc[:, :4], iris.late, MODELS[model].estimator(), ["accuracy"], scaled=False)
    ours, theirs, setup = compare_ordinary(
        api, request_of(upload(api, iris), model, peer), peer, 21
    )
    report(f"{model}, iris", ours, theirs, 1, str(setup))

    for rows in (20_000, 200_000):
        frame = mixed(rows)
        dataset = upload(api, frame)
        for model in ("logistic_regression", "ridge_regression"):
            peer = peer_of(frame, model)
            ours, theirs, setup = compare_ordinary(api, request_of(dataset, model, peer), peer, 7)
            report(f"{model}, {rows // 1000}k", ours, theirs, 2, str(setup))


def run_trees(api: httpx.Client) -> None:
    heading("ordinary 5-fold, trees")
    warm_peer()
    frame = mixed(20_000)
    for model in ("random_forest_classifier", "hist_gradient_boosting_classifier"):
        peer = peer_of(frame, model, scaled=False)
        request = request_of(upload(api, frame), model, peer)
        ours, theirs, setup = compare_ordinary(api, request, peer, 5)
        report(f"{model}, 20k", ours, theirs, 1.1, str(setup))
        report("  its bare fits, divided by cores", ours, _bare_fits(peer), 0.8)


def _bare_fits(peer: Peer) -> float:
    matrix = pd.get_dummies(peer.features).to_numpy(float)
    folds = [(matrix[train], peer.y[train]) for train, _ in peer.folds(5, 1).split(matrix, peer.y)]
    with threadpool_limits(1):
        seconds, _ = timed(lambda: [peer.model.set_params(random_state=1).fit(*f) for f in folds])
    return seconds / joblib.cpu_count()
