"""No container runs here: compose checks its file, and its commands run as plain processes."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from foldwise.supervisor.redis_server import find_binary
from tests.support.calls import refused, run_job
from tests.support.cluster import free_port, wait_for_workers
from tests.support.examples import quick_job
from tests.support.processes import Foldwise, environment

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
KEY = "a-key-for-the-compose-test"


@pytest.mark.tools
def test_compose_takes_its_file_only_with_api_keys():
    def config(**settings):
        command = ["docker-compose", "config"]
        return subprocess.run(
            command, cwd=ROOT, env=environment(**settings), capture_output=True, text=True
        )

    assert config(api_keys=f"team:{KEY}").returncode == 0
    without = config()
    assert without.returncode and "FOLDWISE_API_KEYS" in without.stderr


def test_the_image_is_sent_every_file_that_it_copies():
    copied = {
        name
        for line in re.findall(r"^COPY (?!--)(.+) \S+$", DOCKERFILE, re.M)
        for name in line.split()
    }
    assert copied == set(re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)
    links = [path for name in copied for path in (ROOT / name).rglob("*") if path.is_symlink()]
    assert {str(link.resolve().relative_to(ROOT.resolve())) for link in links} <= copied


@pytest.mark.faults
def test_the_commands_and_variables_of_compose_run_a_job(tmp_path):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    image = dict(re.findall(r"(FOLDWISE_\w+)=(\S+)", DOCKERFILE))
    redis_port, api_port = free_port(), free_port()

    def on_this_machine(value):
        value = re.sub(r"\$\{FOLDWISE_API_KEYS.*\}", f"team:{KEY}", value)
        value = re.sub(r"\$\{.*\}", "", value).replace("8000", str(api_port))
        value = value.replace("redis:6379", f"127.0.0.1:{redis_port}").replace(
            "0.0.0.0", "127.0.0.1"
        )
        return value.replace("/data", str(tmp_path))

    with ExitStack() as stack:
        address = ["--bind", "127.0.0.1", "--port", str(redis_port)]
        command = [find_binary(), *services["redis"]["command"][1:], *address]
        redis = stack.enter_context(
            subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)
        )
        stack.callback(redis.kill)
        parts = []
        for number, name in enumerate(["api", "worker", "worker"]):
            variables = {
                k: on_this_machine(v) for k, v in (image | services[name]["environment"]).items()
            }
            parts.append(Foldwise(*services[name]["command"], tmp_path / str(number), variables))
            stack.callback(parts[-1].stop)

        api = parts[0].client
        wait_for_workers(api, 2)
        refused(api.get("/v1/jobs"), 401)
        api.headers["Authorization"] = f"Bearer {KEY}"
        assert run_job(api, **quick_job(api))

        _, *health_check = json.loads(re.search(r'CMD (\["python".+)', DOCKERFILE)[1])
        check = {
            "args": [sys.executable, *health_check],
            "env": parts[0].environment,
            "capture_output": True,
        }
        assert subprocess.run(**check).returncode == 0
        parts[0].stop()
        assert subprocess.run(**check).returncode == 1
