"""Starting, watching and stopping the parts."""

import http.client
import json
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from foldwise.disk import lock, temporary_folder
from foldwise.listening import listen, url_of
from foldwise.settings import PREFIX, CannotStart, Settings, read_settings
from foldwise.supervisor import redis_server
from foldwise.supervisor.parts import Part

START_SECONDS = 120
# Someone is waiting at a terminal, and unfinished units run again after the next start.
QUICK_STOP = {"FOLDWISE_DRAIN_SECONDS": "1"}


@contextmanager
def running_service(environment: Mapping[str, str]) -> Iterator[str]:
    """Run the whole service with these variables, and give its URL once it is ready."""
    environment = {**QUICK_STOP, **environment}
    settings = read_settings(environment)
    with ExitStack() as stack:
        # Every part holds the lock too, so the folder is free only when the last has gone.
        held = _lock_data_folder(settings)
        stack.callback(os.close, held)
        listener = stack.enter_context(listen(settings))

        def start(name: str, command: list[str], *descriptors: int) -> Part:
            part = Part(name, command, environment, [held, *descriptors])
            stack.callback(part.end, settings.drain_seconds + 10)
            stack.callback(part.ask_to_stop)
            return part

        parts, redis_log = [], None
        if not settings.redis_url:
            redis_folder = settings.folder("redis")
            path = stack.enter_context(redis_server.socket_path(redis_folder))
            redis_log = redis_server.Log(redis_folder, path)
            environment = {**environment, "FOLDWISE_REDIS_URL": f"unix://{quote(str(path))}"}
            parts.append(start("redis", redis_server.command(redis_folder, path)))
        foldwise = [sys.executable, "-P", "-m", "foldwise"]
        fd = listener.fileno()
        parts.append(start("worker", [*foldwise, "worker"]))
        parts.append(start("api", [*foldwise, "api", "--listen-fd", str(fd)], fd))
        # The worker and the API wind down side by side.
        stack.callback(parts[-2].ask_to_stop)

        _wait_until_ready(listener, parts, settings)
        stack.enter_context(_watching(parts, redis_log))
        yield url_of(listener)


@contextmanager
def private_service(data_dir: Path | str | None = None, **settings: object) -> Iterator[str]:
    """A quiet service on a free loopback port. Without `data_dir`, its data goes with it.

    Keywords are settings, such as `cores=1`. Limits in the environment apply, but nothing there
    can point it at shared Redis or storage.
    """
    shared = {f"{PREFIX}{name}" for name in ("REDIS_URL", "STORAGE_URL", "API_KEYS")}
    inherited = {name: value for name, value in os.environ.items() if name not in shared}
    with ExitStack() as stack:
        folder = data_dir or stack.enter_context(temporary_folder()) / "data"
        chosen = {"host": "127.0.0.1", "port": 0, "log_level": "warning", "data_dir": folder}
        variables = {
            PREFIX + name.upper(): str(value) for name, value in (chosen | settings).items()
        }
        yield stack.enter_context(running_service(inherited | variables))


def _lock_data_folder(settings: Settings) -> int:
    folder = settings.folder("")
    deadline = time.monotonic() + 1  # the parts of a service that was just killed may linger
    while (held := lock(folder)) is None:
        if time.monotonic() > deadline:
            raise CannotStart(
                f"`{folder}` is in use by another `foldwise serve`. Stop that one, or give "
                "another `--data-dir`."
            )
        time.sleep(0.05)
    return held


def _wait_until_ready(listener: socket.socket, parts: list[Part], settings: Settings) -> None:
    deadline = time.monotonic() + START_SECONDS
    state = "no answer"
    while time.monotonic() < deadline:
        for part in parts:
            if part.exit_status is not None:
                log = Path(settings.data_dir, "redis", "server.log")
                hint = f"See `{log}`." if part.name == "redis" else "Its log is above."
                raise CannotStart(f"The {part.name} process ended as it started. {hint}")
        connection = http.client.HTTPConnection(urlsplit(url_of(listener)).netloc, timeout=1)
        with suppress(OSError, http.client.HTTPException):
            connection.request("GET", "/readyz")
            state = connection.getresponse().read().decode()
            # Storage is left out: on a full disk, the service is needed in order to delete.
            if json.loads(state).get("workers"):
                return connection.close()
        connection.close()
        time.sleep(0.05)
    raise CannotStart(f"The service was not ready after {START_SECONDS} seconds: {state}")


@contextmanager
def _watching(parts: list[Part], redis_log: redis_server.Log | None) -> Iterator[None]:
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.wait(0.5):
            with suppress(OSError):
                for part in parts:
                    part.revive()
                if redis_log:
                    redis_log.tend()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
