"""A process that is started again when it dies, and that cannot outlive its supervisor."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from foldwise import logs

# A watchdog reads a pipe that only the supervisor holds open. When the supervisor closes it, or
# dies, the watchdog kills the part's whole process group. The pipe comes in the place of stdout,
# because sh takes stdin from background commands. The part itself prints to stderr.
WATCHED = '(trap "" INT TERM; read _ <&1; kill -s KILL 0) & exec "$@" >&2'

RESTART_SECONDS = 1


class Part:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        descriptors: Sequence[int],
    ) -> None:
        self.name = name
        self._command, self._environment, self._descriptors = command, environment, descriptors
        self._asked = False
        self._start()

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def revive(self) -> None:
        if self.exit_status is not None and time.monotonic() > self._started + RESTART_SECONDS:
            logs.warn("part_restarted", name=self.name, exit_status=self.exit_status)
            self._cut_lifeline()
            self._start()

    def ask_to_stop(self) -> None:
        # Only once: a second signal could cut short the last of its cleaning up.
        if not self._asked:
            self._asked = True
            self._process.send_signal(signal.SIGTERM)

    def end(self, seconds: float) -> None:
        """Wait so long for the process, then kill whatever is left of its group."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        self._cut_lifeline()

    def _start(self) -> None:
        self._started = time.monotonic()
        watched, self._lifeline = os.pipe()
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", WATCHED, "watchdog", *self._command],
            stdin=subprocess.DEVNULL,
            stdout=watched,
            env=self._environment,
            pass_fds=self._descriptors,
            start_new_session=True,
        )
        os.close(watched)
        logs.log("part_started", name=self.name, pid=self._process.pid)

    def _cut_lifeline(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._lifeline)
