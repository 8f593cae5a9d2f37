import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import psutil
import pytest

from foldwise.supervisor import private_service
from tests.support.calls import finished, ok, plan, result_of, run_job, submit
from tests.support.cluster import wait_for_fit
from tests.support.examples import endless_job, quick_job, slow_job
from tests.support.processes import compact_redis_log, environment, eventually, is_running, serve


def refusal_to_start(command, folder, **settings):
    variables = environment(**{"data_dir": folder, "port": 0, **settings})
    run = subprocess.run(
        [sys.executable, "-m", "foldwise", *command],
        env=variables,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    return run.stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "foldwise", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pyarrow", "sklearn", "litestar", "redis", "httpx"}


@pytest.mark.parametrize("command", ["serve", "api"])
def test_the_network_is_never_served_without_keys(tmp_path, command):
    assert "FOLDWISE_API_KEYS" in refusal_to_start([command, "--host", "0.0.0.0"], tmp_path)


def test_a_port_in_use_is_named(tmp_path, api):
    assert "--port" in refusal_to_start(["serve"], tmp_path, port=api.base_url.port)


def test_a_part_without_redis_says_what_to_set(tmp_path):
    assert "FOLDWISE_REDIS_URL" in refusal_to_start(["worker"], tmp_path)


def test_a_private_service_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = set(psutil.Process().children(recursive=True))
    with (
        private_service(cores=1) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as api,
    ):
        assert run_job(api, **quick_job(api))
        started = set(psutil.Process().children(recursive=True)) - before
    eventually(lambda: not any(map(is_running, started)))
    assert not list(tmp_path.iterdir())


@pytest.mark.faults
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_serve(tmp_path, stop):
    with serve(tmp_path) as service:
        job = submit(service.client, **endless_job(service.client))
        wait_for_fit(service, job)
        started = service.process.children(recursive=True)
        service.process.send_signal(stop)
        assert service.process.wait(60) == (-stop if stop == signal.SIGKILL else 0)
        eventually(lambda: not any(map(is_running, started)))
        assert "Traceback" not in service.log_path.read_text()


@pytest.mark.faults
def test_a_restart_after_kill_finds_everything_and_resumes_jobs(tmp_path):
    with serve(tmp_path / ("a long name with spaces, 100% é " * 4), lease_seconds=2) as service:
        api, request = service.client, quick_job(service.client)
        result = run_job(api, **request)
        made = plan(api, dataset_id=request["dataset_id"])
        assert "in use" in refusal_to_start(["serve"], service.data_dir)
        unfinished = submit(api, **slow_job(api))
        service.kill()

        service.start()
        api = service.client
        assert result_of(api, {"id": result["job_id"]}) == result
        assert ok(api.get(made["links"]["self"])) == made
        assert finished(api, unfinished)["status"] == "succeeded"


@pytest.mark.faults
def test_the_next_start_removes_the_temporary_files_of_a_killed_service(tmp_path):
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as temporary,
        serve(tmp_path, {"TMPDIR": temporary}) as service,
    ):
        service.kill()
        assert list(Path(temporary).iterdir())
        service.start()
        eventually(lambda: len(service.events("worker_started")) == 2)
        service.stop()
        assert not list(Path(temporary).iterdir())


@pytest.mark.faults
def test_a_temporary_folder_too_deep_for_a_socket_is_no_obstacle(tmp_path):
    (deep := tmp_path / ("deep" * 30)).mkdir()
    with serve(tmp_path, {"TMPDIR": str(deep)}) as service:
        assert run_job(service.client, **quick_job(service.client))


@pytest.mark.faults
def test_a_part_that_dies_is_started_again(tmp_path):
    with serve(tmp_path, lease_seconds=2) as service:
        api = service.client
        for count, name in enumerate(("redis", "api", "worker"), 1):
            job = submit(api, **slow_job(api, folds=2))
            service.part(name).kill()
            eventually(lambda count=count: len(service.events("part_restarted")) == count)
            eventually(lambda: api.get("/readyz").is_success)
            assert finished(api, job)["status"] == "succeeded"


@pytest.mark.faults
@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server on PATH")
def test_a_data_folder_moves_between_redis_and_valkey(tmp_path):
    results, servers = [], []
    for path in (os.environ["PATH"], "", os.environ["PATH"]):
        with serve(tmp_path, {"PATH": path}) as service:
            api = service.client
            assert [result_of(api, {"id": it["job_id"]}) for it in results] == results
            results.append(run_job(api, **quick_job(api)))
            servers.append(service.part("redis").exe())
            compact_redis_log(service)
    assert servers[0] != servers[1]
