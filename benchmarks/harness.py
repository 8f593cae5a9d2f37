"""Timing two things side by side, and printing the outcome."""

import io
from collections.abc import Callable
from statistics import median
from time import perf_counter, sleep
from typing import Any, TypeVar

import httpx
import pandas as pd

T = TypeVar("T")
# BLAS threads spin for a while after their work, which would slow whatever is timed next.
SETTLE_SECONDS = 0.2
WAIT = {"Prefer": "wait=3600"}


def timed(action: Callable[[], T]) -> tuple[float, T]:
    started = perf_counter()
    value = action()
    return perf_counter() - started, value


def side_by_side(
    ours: Callable[[int], T], peer: Callable[[int], T], same: Callable[[T, T], object], runs: int
) -> tuple[float, float]:
    """Give both median times. Each run has a new seed, so foldwise has never seen its plan."""
    our_times, peer_times = [], []
    for seed in range(1, runs + 1):
        sleep(SETTLE_SECONDS)
        our_time, our_answer = timed(lambda: ours(seed))  # noqa: B023
        sleep(SETTLE_SECONDS)
        peer_time, peer_answer = timed(lambda: peer(seed))  # noqa: B023
        same(our_answer, peer_answer)
        our_times.append(our_time)
        peer_times.append(peer_time)
    return median(our_times), median(peer_times)


def report(work: str, ours: float, peer: float, target: float | None, note: str = "") -> float:
    ratio = peer / ours
    verdict = "" if target is None else f"{target:.2g}x {'met' if ratio >= target else 'MISSED'}"
    times = f"{ours * 1000:10,.1f} ms {peer * 1000:10,.1f} ms"
    print(f"{work:44}{times}{ratio:8.2f}x  {verdict:14}{note}", flush=True)
    return ratio


def heading(title: str) -> None:
    print(f"\n{title:44}{'foldwise':>13} {'peer':>13}{'ratio':>9}  target", flush=True)


def answer(response: httpx.Response) -> Any:
    if response.is_error:
        raise RuntimeError(response.text)
    return response.json()


def upload(api: httpx.Client, frame: pd.DataFrame) -> str:
    file = io.BytesIO()
    frame.to_parquet(file, index=False)
    return str(answer(api.post("/v1/datasets", content=file.getvalue()))["id"])


def run_job(api: httpx.Client, request: dict[str, Any]) -> Any:
    job = answer(api.post("/v1/jobs", json=request))
    return answer(api.get(f"/v1/jobs/{job['id']}/result", headers=WAIT))
