"""foldwise commands as real processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import redis


def eventually(condition, seconds=60):
    """The condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true"
        time.sleep(0.05)
    return value


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def environment(variables=None, **settings):
    """This process's variables, with these settings in place of any `FOLDWISE_*` or `AWS_*`."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("FOLDWISE_", "AWS_"))}
    given = {f"FOLDWISE_{name.upper()}": str(value) for name, value in settings.items()}
    return kept | given | (variables or {})


class Foldwise:
    """`foldwise serve`, `api` or `worker`, with its data and its log in `folder`."""

    def __init__(self, command, folder, variables=None, **settings):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.data_dir = Path(folder) / "data"
        self.log_path = Path(folder) / f"{command}.log"
        defaults = {"port": 0, "data_dir": self.data_dir, "cores": 2}
        self.environment = environment(variables, **defaults | settings)
        self.command = command
        self.start()

    def start(self):
        with self.log_path.open("ab") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "foldwise", self.command],
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self._client = None

    @property
    def client(self):
        """Waits for the line that gives the address."""
        if self._client is None:
            line = self.process.stdout.readline()
            assert "http://" in line, self.log_path.read_text()
            self._client = httpx.Client(base_url=line.split()[-1], timeout=240, trust_env=False)
        return self._client

    def events(self, name):
        """The lines of the log so far that have this `event`."""
        lines = self.log_path.read_text().split("\n")[:-1]
        entries = [json.loads(line) for line in lines if line.startswith("{")]
        return [entry for entry in entries if entry["event"] == name]

    def part(self, name):
        """The process that `foldwise serve` last started as `redis`, `api` or `worker`."""
        started = [entry for entry in self.events("part_started") if entry["name"] == name]
        return psutil.Process(started[-1]["pid"])

    def kill(self):
        self.process.kill()
        self.stop()

    def stop(self):
        if self._client:
            self._client.close()
        if self.process.poll() is None:
            self.process.resume()
            self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.process.stdout.close()
            if self.process.poll() is None:
                self.process.kill()


@contextmanager
def serve(folder, variables=None, **settings):
    """A ready `foldwise serve`. Keywords are settings, such as `max_rows=10`."""
    service = Foldwise("serve", folder, variables, **settings)
    try:
        assert service.client
        yield service
    finally:
        service.stop()


def compact_redis_log(service):
    """Make the private Redis write its data out whole, as it does when its log has grown."""
    server = service.part("redis")
    path = next(socket.laddr for socket in server.net_connections("unix") if socket.laddr)
    with redis.Redis(unix_socket_path=path) as client:
        client.bgrewriteaof()
        eventually(lambda: not client.info("persistence")["aof_rewrite_in_progress"])
