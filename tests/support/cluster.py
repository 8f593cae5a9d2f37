"""The service as separate parts on loopback: a Redis, optionally S3, APIs and workers."""

import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import quote

import httpx
import redis
from obstore.store import S3Store

from foldwise.supervisor.redis_server import find_binary
from tests.support.processes import Foldwise, environment, eventually

PASSWORD = "p@ss/word#of:redis"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class RedisServer:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port = folder, free_port()
        self.url = f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", PASSWORD]
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        self.process = subprocess.Popen(
            [find_binary(), *options, *durable], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        eventually(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.dbsize() >= 0

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.client.close()


@contextmanager
def moto_bucket():
    """The variables that lead to a new bucket, and a handle on it."""
    endpoint = f"http://127.0.0.1:{free_port()}"
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", endpoint.split(":")[2]]
    server = subprocess.Popen(
        command, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    config = {
        "aws_endpoint": endpoint,
        "aws_access_key_id": "testing",
        "aws_secret_access_key": "testing",
        "aws_region": "us-east-1",
    }

    def make_bucket():
        with suppress(httpx.TransportError):
            return httpx.put(f"{endpoint}/bucket", trust_env=False, timeout=60).is_success

    try:
        eventually(make_bucket)
        variables = {name.upper(): value for name, value in config.items()}
        variables |= {"FOLDWISE_STORAGE_URL": "s3://bucket/foldwise"}
        yield variables, S3Store("bucket", config=config, client_options={"allow_http": True})
    finally:
        server.kill()
        server.wait()


class Cluster(ExitStack):
    """Each part has a folder of its own. Leaving the block stops them all."""

    def __init__(self, folder, variables=None, **settings):
        super().__init__()
        self.folder, self.storage = folder, folder / "storage"
        self.redis = RedisServer(folder / "redis")
        self.callback(self.redis.kill)
        self.parts = []
        self._variables = variables or {}
        self._settings = {
            "redis_url": self.redis.url,
            "storage_url": self.storage.as_uri(),
            "lease_seconds": 2,
            "drain_seconds": 0,
            "cores": 1,
            **settings,
        }

    def start(self, command, variables=None, **settings):
        folder = self.folder / f"{command}-{len(self.parts)}"
        variables = self._variables | (variables or {})
        part = Foldwise(command, folder, variables, **self._settings | settings)
        self.parts.append(part)
        self.callback(part.stop)
        return part

    def stored_files(self):
        return {path for path in self.storage.rglob("*") if path.is_file()}


def wait_for_workers(api, count):
    eventually(lambda: api.get("/readyz").json()["workers"] == count)


def unit_events(worker, name, job):
    return [entry for entry in worker.events(name) if entry["job_id"] == job["id"]]


def wait_for_fit(worker, job, number=1):
    """Until the worker starts that unit of the job's first stage, whose unit 0 is the audit."""
    wanted = f"{job['id']}/0.{number}"
    eventually(lambda: any(it["unit"].endswith(wanted) for it in worker.events("unit_started")))


def fit_outcomes(worker, job):
    ended = unit_events(worker, "unit_ended", job)
    return [entry["outcome"] for entry in ended if not entry["unit"].endswith("/0.0")]


def fitting_processes(worker):
    """A worker's children, which its fork server started."""
    return [child for server in worker.process.children() for child in server.children()]
