import signal
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from foldwise_worker import machine
from tests.support.calls import finished, ok, result_of, run_job, submit
from tests.support.cluster import (
    Cluster,
    fit_outcomes,
    fitting_processes,
    unit_events,
    wait_for_fit,
    wait_for_workers,
)
from tests.support.examples import endless_job, quick_job, scores, slow_job
from tests.support.processes import eventually, is_running

pytestmark = pytest.mark.faults


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start("api")
        yield cluster


@pytest.fixture
def api(cluster):
    return cluster.parts[0].client


@pytest.fixture
def start_worker(cluster, api):
    started = []

    def start(**settings):
        started.append(worker := cluster.start("worker", **settings))
        eventually(lambda: worker.events("worker_started"))
        return worker

    yield start
    for job in ok(api.get("/v1/jobs"))["items"]:
        api.delete(job["links"]["self"])
    for worker in started:
        worker.stop()
    wait_for_workers(api, 0)


def test_a_killed_workers_unit_and_no_other_runs_again(api, start_worker):
    first, request = start_worker(), slow_job(api)
    job = submit(api, **request)
    wait_for_fit(first, job, number=2)
    orphans = first.process.children(recursive=True)
    first.kill()
    second = start_worker()
    result = result_of(api, job)

    starts = Counter(
        it["unit"] for worker in (first, second) for it in unit_events(worker, "unit_started", job)
    )
    assert sorted(starts.values())[-2:] == [1, 2]
    assert scores(result) == scores(run_job(api, **request))
    assert not any(map(is_running, orphans))


def test_a_frozen_worker_that_wakes_late_changes_nothing(cluster, api, start_worker):
    frozen = start_worker()
    job = submit(api, **slow_job(api, folds=2, refit=True))
    wait_for_fit(frozen, job)
    frozen.process.suspend()
    start_worker()

    def everything():
        pages = [
            api.get(f"/v1/jobs/{job['id']}{page}").content for page in ("", "/result", "/model")
        ]
        return pages, cluster.stored_files()

    assert finished(api, job)["status"] == "succeeded"
    before = everything()
    frozen.process.resume()
    assert eventually(lambda: fit_outcomes(frozen, job)) == ["lost"]
    assert everything() == before


def crash_children(worker):
    for child in fitting_processes(worker):
        with suppress(psutil.NoSuchProcess):
            child.send_signal(signal.SIGKILL)


def test_a_crashed_fit_is_tried_again(api, start_worker):
    worker = start_worker()
    job = submit(api, **slow_job(api, folds=2))
    wait_for_fit(worker, job)
    crash_children(worker)
    assert finished(api, job)["status"] == "succeeded"
    assert fit_outcomes(worker, job).count("fit_crashed") == 1


def test_a_fit_that_always_crashes_fails_its_job_and_no_other(api, start_worker):
    worker = start_worker(max_tries=2)
    job = submit(api, **endless_job(api, folds=2))
    eventually(lambda: crash_children(worker) or ok(api.get(job["links"]["self"]))["error"])
    error = finished(api, job)["error"]
    assert (error["code"], "signal 9" in error["detail"]) == ("fit_crashed", True)
    assert max(Counter(it["unit"] for it in unit_events(worker, "unit_started", job)).values()) == 2
    assert run_job(api, **quick_job(api))


def test_a_job_past_the_memory_cap_or_its_timeout_fails_and_the_worker_goes_on(api, start_worker):
    start_worker(max_unit_memory_bytes=400 * 2**20, max_tries=2)
    squares = {"type": "polynomial_features", "params": {"degree": 90}}  # 130,000 columns
    error = finished(api, submit(api, **endless_job(api, preprocessing=[squares])))["error"]
    assert (error["code"], "FOLDWISE_MAX_UNIT_MEMORY_BYTES" in error["detail"]) == (
        "memory_limit",
        True,
    )
    assert finished(api, submit(api, **endless_job(api, timeout=0.5)))["error"]["code"] == "timeout"
    assert run_job(api, **quick_job(api))


def test_waiting_for_a_worker_does_not_count_against_the_timeout(api, start_worker):
    job = submit(api, **quick_job(api, timeout=3))
    assert ok(api.get(job["links"]["self"], headers={"Prefer": "wait=3"}))["status"] == "queued"
    start_worker()
    assert finished(api, job)["status"] == "succeeded"


def test_cancel_kills_the_fit(api, start_worker):
    worker = start_worker()
    job = submit(api, **endless_job(api))
    wait_for_fit(worker, job)
    (child,) = fitting_processes(worker)
    eventually(lambda: child.cpu_times().user > 0.3)
    ok(api.post(f"/v1/jobs/{job['id']}/cancel"))
    eventually(lambda: not is_running(child))
    assert run_job(api, **quick_job(api))


def test_sigterm_lets_a_unit_finish_and_takes_no_more(api, start_worker):
    worker = start_worker(drain_seconds=60)
    job = submit(api, **slow_job(api))
    wait_for_fit(worker, job)
    assert worker.stop() == 0
    assert fit_outcomes(worker, job) == ["done"]


def test_deploys_use_up_no_tries(api, start_worker):
    job = submit(api, **slow_job(api, folds=2))
    for _ in range(2):
        worker = start_worker(max_tries=1, lease_seconds=600)
        wait_for_fit(worker, job)
        worker.stop()
        assert fit_outcomes(worker, job)[-1] == "stopping"
    start_worker(max_tries=1)
    assert finished(api, job)["status"] == "succeeded"


def test_long_jobs_do_not_starve_a_short_one(api, start_worker):
    worker = start_worker(express_seconds=2)
    long_jobs = []
    for _ in range(2):
        long_jobs.append(submit(api, **endless_job(api)))
        wait_for_fit(worker, long_jobs[-1])
    assert run_job(api, **quick_job(api))
    assert fit_outcomes(worker, long_jobs[1]) == ["long"]
    assert fit_outcomes(worker, long_jobs[0]) == []


@pytest.mark.skipif(machine.memory_share_in_use() > 0.25, reason="needs a mostly idle machine")
def test_a_jobs_last_fold_shares_the_cores_and_leaves_room_for_a_short_job(api, start_worker):
    worker = start_worker(cores=2, express_seconds=1)
    job = submit(api, **endless_job(api) | {"cv_config": {"n_folds": 3}})
    wait_for_fit(worker, job, 3)
    assert run_job(api, **quick_job(api))
    assert fit_outcomes(worker, job) == []
