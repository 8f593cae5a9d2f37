"""Plans: from the request until the caller holds every fold's indices."""

from typing import Any

import httpx
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn import model_selection as splitters

from benchmarks.harness import answer, heading, report, side_by_side, upload
from benchmarks.samples import events

GROUPED = {"group_column": "customer"}
# Each method's settings, its scikit-learn splitter for a seed, and its target.
METHODS: dict[str, tuple[dict[str, Any], Any, float]] = {
    "stratified_group_k_fold": (
        GROUPED,
        lambda seed: splitters.StratifiedGroupKFold(shuffle=True, random_state=seed),
        12,
    ),
    "group_k_fold": (GROUPED | {"shuffle": False}, lambda _: splitters.GroupKFold(), 8),
    "stratified_k_fold": (
        {},
        lambda seed: splitters.StratifiedKFold(shuffle=True, random_state=seed),
        5,
    ),
    "k_fold": ({}, lambda seed: splitters.KFold(shuffle=True, random_state=seed), 0.5),
    "shuffle_split": (
        {},
        lambda seed: splitters.ShuffleSplit(5, test_size=0.2, random_state=seed),
        0.5,
    ),
    "time_series_split": ({}, lambda _: splitters.TimeSeriesSplit(), 0.5),
}


def compare_plans(
    api: httpx.Client, frame: pd.DataFrame, method: str, runs: int
) -> tuple[float, float]:
    dataset, (settings, splitter, _) = upload(api, frame), METHODS[method]
    labels, times = frame.label.to_numpy(), frame["at"].to_numpy()
    groups = frame.customer.to_numpy() if "group_column" in settings else None

    def ours(seed: int) -> list[Any]:
        cv_config = {"cv_type": method, "random_state": seed, **settings}
        request = {"dataset_id": dataset, "target_column": "label", "cv_config": cv_config}
        plan = answer(api.post("/v1/plans", params={"indices": "none"}, json=request))
        export = api.get(f"/v1/plans/{plan['id']}/export", params={"format": "arrow"})
        folds = pa.ipc.open_stream(export.content).read_all()
        sides = folds["train_indices"], folds["test_indices"]
        return [[side.values.to_numpy() for side in fold] for fold in zip(*sides, strict=True)]

    def peer(seed: int) -> list[Any]:
        folds = splitter(seed).split(times, labels, groups)
        if method != "time_series_split":
            return list(folds)
        order = np.argsort(times, kind="stable")
        return [(order[train], order[test]) for train, test in folds]

    return side_by_side(ours, peer, np.testing.assert_equal, runs)


def run(api: httpx.Client) -> None:
    heading("5-fold plans: 1M rows, 50k text groups")
    frame = events(1_000_000, 50_000)
    for method, (_, _, target) in METHODS.items():
        report(method, *compare_plans(api, frame, method, 3 if target > 5 else 7), target)

    heading("5-fold plans: other shapes")
    for shape, frame in {
        "100k singletons": events(100_000, 100_000),
        "200k, 50 classes": events(200_000, 10_000, 50),
        "2k rows": events(2_000, 100),
    }.items():
        for method in list(METHODS)[:3]:
            report(
                f"{method}, {shape}",
                *compare_plans(api, frame, method, 3),
                None,
            )
