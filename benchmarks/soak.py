"""Mixed jobs from many clients, while workers, an API and Redis are killed at random.

Everything runs on loopback. From the checkout: `python -m benchmarks.soak [--jobs N]`.
It fails if a job is lost, a score changes, an answer is a 5xx other than a 503 during an
outage, or memory keeps growing afterwards.
"""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import psutil

from tests.support.calls import ok, run_job, upload
from tests.support.cluster import Cluster, fitting_processes, free_port, wait_for_workers
from tests.support.examples import frame, scores
from tests.support.processes import Foldwise, eventually

CLIENTS = 32
LONGEST_SECONDS = 1800
# A request that meets the end of an outage is answered a moment later.
OUTAGE_SLACK_SECONDS = 1
MOST_GROWTH = 0.05

Json = dict[str, Any]


def mixed_requests(api: httpx.Client) -> list[Json]:
    table = frame(rows=2000, seed=0)
    table = table.assign(group=table.index % 40, label=(table.y > 1).map({True: "hi", False: "lo"}))
    dataset = {"dataset_id": upload(api, table), "feature_columns": ["a", "b", "c"]}
    number, label = dataset | {"target_column": "y"}, dataset | {"target_column": "label"}
    grouped = {"cv_type": "group_k_fold", "group_column": "group"}
    search = {"cv_config": {"cv_type": "nested_cv"}, "tuning": {"search_space": {"C": [0.01, 1]}}}
    forest = {"type": "random_forest_classifier", "params": {"n_estimators": 20}}
    return [
        number | {"model": {"type": "ridge_regression"}},
        number | {"model": {"type": "k_neighbors_regressor"}, "cv_config": grouped},
        number | {"model": {"type": "gradient_boosting_regressor", "params": {"n_estimators": 40}}},
        label | {"model": {"type": "logistic_regression"}, "tune_threshold": True} | search,
        label | {"model": forest, "holdouts": {"test": {"fraction": 0.2}}},
    ]


class Soak:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.apis = [cluster.start("api", port=free_port()) for _ in range(2)]
        self.workers = [cluster.start("worker") for _ in range(2)]
        self.urls = [str(api.client.base_url) for api in self.apis]
        self.steady = self.apis[0].client
        self.http = httpx.Client(timeout=90, trust_env=False)
        wait_for_workers(self.steady, 2)
        self.requests = mixed_requests(self.steady)
        self.expected = [scores(run_job(self.steady, **request)) for request in self.requests]
        self.deadline = time.monotonic() + LONGEST_SECONDS
        self.submitted = len(self.requests)
        self.kills: Counter[str] = Counter()
        self.outages: list[tuple[float, float]] = []
        self.server_errors: list[tuple[int, float]] = []

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Try either API until one gives an answer that is not a 5xx."""
        while time.monotonic() < self.deadline:
            try:
                response = self.http.request(method, random.choice(self.urls) + path, **options)
                if response.status_code < 500:
                    return response
                self.server_errors.append((response.status_code, time.monotonic()))
            except httpx.TransportError:
                pass
            time.sleep(0.2)
        raise TimeoutError(f"{method} {path} was never answered")

    def outcome(self, number: int) -> str:
        kind = number % len(self.requests)
        headers = {"Idempotency-Key": str(number)}
        job = ok(self.call("POST", "/v1/jobs", json=self.requests[kind], headers=headers))
        wait = {"Prefer": f"wait={random.choice([1, 30])}"}  # some calls must begin in an outage
        while job["status"] in ("queued", "running"):
            response = self.call("GET", job["links"]["self"], headers=wait)
            if response.status_code == 404:
                return "lost"
            job = response.json()
        if job["status"] != "succeeded":
            return f"failed: {job['error']}"
        result = ok(self.call("GET", job["links"]["result"]))
        return "same scores" if scores(result) == self.expected[kind] else "changed scores"

    def run(self, jobs: int) -> Counter[str]:
        first, self.submitted = self.submitted, self.submitted + jobs
        with ThreadPoolExecutor(CLIENTS) as clients:
            return Counter(clients.map(self.outcome, range(first, self.submitted)))

    def kill_at_random(self, done: threading.Event, rng: random.Random) -> None:
        while not done.is_set():
            for victim in rng.sample(["worker", "worker", "api", "redis"], k=4):
                if done.wait(rng.uniform(1, 5)):
                    return
                self.kills[victim] += 1
                part = {
                    "redis": self.cluster.redis,
                    "api": self.apis[1],
                    "worker": rng.choice(self.workers),
                }[victim]
                began = time.monotonic()
                part.kill()
                time.sleep(rng.uniform(0.2, 2))
                part.start()
                if victim == "redis":
                    self.outages.append((began, time.monotonic() + OUTAGE_SLACK_SECONDS))

    def stray_errors(self) -> int:
        return sum(
            status != 503 or not any(began <= moment <= ended for began, ended in self.outages)
            for status, moment in self.server_errors
        )

    def stored_jobs(self) -> int:
        metrics = self.steady.get("/metrics").text.splitlines()
        return int(
            sum(float(line.split()[-1]) for line in metrics if line.startswith("foldwise_jobs{"))
        )


def memory(parts: list[Foldwise]) -> int:
    family: list[psutil.Process] = [part.process for part in parts]
    family += [child for process in family for child in process.children(recursive=True)]
    return sum(process.memory_full_info().uss for process in family)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), lease_seconds=4) as cluster:
        soak, done = Soak(cluster), threading.Event()
        with ThreadPoolExecutor(1) as killer:
            killing = killer.submit(soak.kill_at_random, done, random.Random(options.seed))
            try:
                outcomes = soak.run(options.jobs)
            finally:
                done.set()
            killing.result()
        print(f"{options.jobs} jobs: {dict(outcomes)}; killed: {dict(soak.kills)}")

        # Restarted processes warm up in the first calm round. The second must add nothing.
        eventually(lambda: all(map(fitting_processes, soak.workers)))
        sizes = []
        for _ in range(2):
            outcomes += soak.run(options.jobs // 5)
            sizes.append(memory(soak.apis + soak.workers))
        duplicates = soak.stored_jobs() - soak.submitted

    stray = soak.stray_errors()
    print(f"5xx answers: {len(soak.server_errors)}, of which not a 503 in an outage: {stray}")
    print(f"duplicate jobs: {duplicates}")
    print(f"memory after two calm rounds: {sizes[0] >> 20} MiB, then {sizes[1] >> 20} MiB")
    passed = set(outcomes) == {"same scores"} and not stray and not duplicates
    sys.exit(0 if passed and sizes[1] <= sizes[0] * (1 + MOST_GROWTH) else "The soak failed.")


if __name__ == "__main__":
    main()
