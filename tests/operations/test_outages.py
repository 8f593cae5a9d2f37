import resource
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.calls import WAIT, finished, ok, refused, result_of, run_job, submit, upload
from tests.support.cluster import Cluster, fit_outcomes, unit_events, wait_for_workers
from tests.support.examples import endless_job, frame, quick_job, scores, slow_job
from tests.support.processes import eventually, is_running

pytestmark = pytest.mark.faults


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), storage_retry_seconds=3) as cluster:
        api, _ = cluster.start("api"), cluster.start("worker")
        wait_for_workers(api.client, 1)
        yield cluster


@pytest.fixture
def api(cluster):
    return cluster.parts[0].client


def test_every_accepted_job_outlives_a_kill_of_redis(cluster, api):
    worker, request = cluster.parts[1], slow_job(api, trees=700, folds=2)
    running, queued = submit(api, **request), submit(api, **quick_job(api))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.post, "/v1/jobs", json=request, headers=WAIT)
        eventually(lambda: ok(api.get("/v1/jobs"))["items"][0]["id"] != queued["id"])
        cluster.redis.kill()

        during = api.get(running["links"]["self"])
        assert refused(during, 503)["code"] == "redis_unavailable"
        assert during.headers["retry-after"]
        refused(api.post("/v1/jobs", json=request), 503)
        assert ok(api.get("/readyz"), 503) == {
            "ready": False,
            "redis": False,
            "storage": True,
            "workers": 0,
        }
        assert "foldwise_redis_up 0" in api.get("/metrics").text
        ok(api.get("/healthz"))

        cluster.redis.start()
        assert ok(waiting.result())["status"] == "succeeded"
    assert finished(api, queued)["status"] == "succeeded"
    assert scores(result_of(api, running)) == scores(run_job(api, **request))
    assert is_running(worker.process)


def test_an_outage_longer_than_a_lease_costs_no_worker_its_unit(tmp_path):
    with Cluster(tmp_path) as cluster:
        api = cluster.start("api").client
        workers = [cluster.start("worker") for _ in range(2)]
        wait_for_workers(api, 2)
        job = submit(api, **endless_job(api, folds=2))
        eventually(lambda: all(fits_started(worker, job) for worker in workers))
        cluster.redis.kill()
        eventually(lambda: all(worker.events("redis_failed") for worker in workers))
        time.sleep(2)  # a whole lease
        cluster.redis.start()
        eventually(lambda: all(worker.events("redis_back") for worker in workers))
        assert [fit_outcomes(worker, job) for worker in workers] == [[], []]
        assert not [name for name in cluster.redis.client.hkeys(run_of(job)) if b"lost" in name]


def fits_started(worker, job):
    return [it for it in unit_events(worker, "unit_started", job) if it["unit"][-4:] != "/0.0"]


def run_of(job):
    return f"foldwise:default/jobs/{job['id']}:run"


def test_a_redis_that_is_full_gives_503_and_loses_nothing(cluster, api):
    request = quick_job(api)
    cluster.redis.client.config_set("maxmemory", 1)
    try:
        refused(api.post("/v1/jobs", json=request), 503)
    finally:
        cluster.redis.client.config_set("maxmemory", 0)
    assert run_job(api, **request)


@pytest.mark.parametrize("failing", ["the upload", "the table"])
def test_a_full_disk_leaves_no_partial_file(cluster, api, failing):
    process, before = cluster.parts[0].process, cluster.stored_files()
    # Each row takes two bytes in the file and eight in the table.
    file = "x\n" + "1\n2\n" * (2**20 if failing == "the upload" else 2**17)
    unlimited = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (2**20, unlimited[1]))
    try:
        assert refused(api.post("/v1/datasets", content=file), 507)["code"] == "storage_full"
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, unlimited)
    assert cluster.stored_files() <= before
    assert not list(cluster.parts[0].data_dir.rglob("uploads/*"))
    ok(api.post("/v1/datasets", content=file), 201)


def test_a_broken_upload_leaves_nothing(cluster, api):
    datasets, files = ok(api.get("/v1/datasets")), cluster.stored_files()
    with socket.create_connection((api.base_url.host, api.base_url.port)) as connection:
        head = "POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nX-Request-Id: broken\r\n"
        connection.sendall(f"{head}Content-Length: 9999\r\n\r\na,b\n1,2\n3,4\n".encode())
    requests = cluster.parts[0].events
    (entry,) = eventually(
        lambda: [it for it in requests("request") if it["request_id"] == "broken"]
    )
    assert entry["status"] == 400
    assert ok(api.get("/v1/datasets")) == datasets
    assert cluster.stored_files() <= files


def test_a_job_outlasts_a_short_failure_of_storage_and_names_a_long_one(cluster, api):
    request = quick_job(api)
    for _ in range(2):  # until the API has the table and the plan open, and needs no storage
        run_job(api, **request)
    aside = cluster.storage.rename(cluster.folder / "aside")
    cluster.storage.touch()
    try:
        problem = refused(api.post("/v1/datasets", content=frame().to_csv()), 503)
        assert problem["code"] == "storage_unavailable"
        assert ok(api.get("/readyz"), 503)["storage"] is False
        assert finished(api, submit(api, **request))["error"]["code"] == "storage_unavailable"
        patient = submit(api, **request)
        eventually(lambda: unit_events(cluster.parts[1], "unit_started", patient))
    finally:
        cluster.storage.unlink()
        aside.rename(cluster.storage)
    assert finished(api, patient)["status"] == "succeeded"


def test_a_file_cut_short_on_disk_is_never_served(cluster, api):
    job = finished(api, submit(api, **quick_job(api)))
    for path in cluster.stored_files():
        if job["id"] in path.name:
            path.write_bytes(path.read_bytes()[:100])
    assert refused(api.get(job["links"]["result"]), 500)["code"] == "storage_damaged"


def test_other_requests_are_answered_during_a_big_upload(cluster, api):
    file = frame(100_000).to_csv(index=False)
    header, _, rows = file.partition("\n")
    with ThreadPoolExecutor() as pool:
        sent = []

        def body():
            yield f"{header}\n{rows * 10}".encode()
            sent.append(True)

        big = pool.submit(api.post, "/v1/datasets", content=body())
        eventually(lambda: sent)
        answered = 0
        while not big.done():
            answered += bool(upload(api, f"x\n{answered}\n"))
    assert ok(big.result())["rows"] == 1_000_000
    assert answered > 3
