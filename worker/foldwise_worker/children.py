"""A worker's warm child processes. They fork from a server that has done the imports."""

import asyncio
import multiprocessing
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path

import msgspec
import psutil

from foldwise_worker import messages
from foldwise_worker.messages import Assignment, Done, Failed

# Named, not imported: the worker itself has no use for scikit-learn.
CHILD_MODULE = "foldwise_worker.child"

_forks = multiprocessing.get_context("forkserver")
_replies = msgspec.msgpack.Decoder(messages.Reply)


def _enter_child(parent: socket.socket, log_level: str) -> None:
    import_module(CHILD_MODULE).serve(parent, log_level)


class Child:
    """Its methods raise ConnectionError once the process has died."""

    def __init__(self, log_level: str) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = _forks.Process(target=_enter_child, args=(theirs, log_level))
            self._process.start()
        self._socket.setblocking(False)
        # Works even if the fork server has died, which `multiprocessing` takes for our death.
        self._handle = psutil.Process(self._process.pid)
        self.job_id: str | None = None
        self.pieces_done = 0
        self.busy = False

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    async def sklearn_version(self) -> str:
        """Only before the first `run`."""
        ready = await self._receive()
        assert isinstance(ready, messages.Ready)
        return ready.sklearn

    async def run(self, assignment: Assignment) -> Done | Failed:
        self.job_id, self.pieces_done, self.busy = assignment.job_id, 0, True
        await asyncio.get_running_loop().sock_sendall(self._socket, messages.frame(assignment))
        while not isinstance(reply := await self._receive(), Done | Failed):
            self.pieces_done += isinstance(reply, messages.PieceDone)
        self.busy = False
        return reply

    def memory(self) -> int:
        """Bytes in use, less mapped files, which the system can take back."""
        with suppress(psutil.Error):
            use = self._handle.memory_info()
            return int(use.rss - (use.shared if sys.platform == "linux" else 0))
        return 0

    async def kill(self) -> str:
        """End the process, and say how it ended."""
        with suppress(psutil.NoSuchProcess):
            self._handle.kill()
        await asyncio.to_thread(self._process.join)
        self._socket.close()
        code = self._process.exitcode or 0
        return f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"

    async def _receive(self) -> messages.Reply:
        (length,) = messages.LENGTH.unpack(await self._read(messages.LENGTH.size))
        reply: messages.Reply = _replies.decode(await self._read(length))
        return reply

    async def _read(self, length: int) -> bytearray:
        received = bytearray(length)
        rest = memoryview(received)
        while rest:
            count = await asyncio.get_running_loop().sock_recv_into(self._socket, rest)
            if not count:
                raise ConnectionResetError
            rest = rest[count:]
        return received


class Children:
    def __init__(self, warm: int, log_level: str) -> None:
        self._warm = warm
        self._log_level = log_level
        self._idle: list[Child] = []
        self._forking = asyncio.Lock()

    async def start(self, temporary: Path) -> str:
        """Warm up, and return the scikit-learn version that the children run."""
        # For the fork server's socket. The folder that it would make itself outlives a kill.
        vars(multiprocessing.current_process())["_config"]["tempdir"] = str(temporary)
        _forks.set_forkserver_preload([__name__, CHILD_MODULE])
        self._idle = [await self._fork() for _ in range(self._warm)]
        return await self._idle[0].sklearn_version()

    async def stop(self) -> None:
        while self._idle:
            await self._idle.pop().kill()

    @asynccontextmanager
    async def lend(self, job_id: str) -> AsyncIterator[Child]:
        """A child, if possible one that has this job loaded. One that comes back busy is killed."""
        self._idle = [child for child in self._idle if child.alive]
        self._idle.sort(key=lambda child: child.job_id == job_id)
        child = self._idle.pop() if self._idle else await self._fork()
        try:
            yield child
        finally:
            if child.busy or len(self._idle) > self._warm:
                await child.kill()
            else:
                self._idle.append(child)

    async def _fork(self) -> Child:
        async with self._forking:
            return await asyncio.to_thread(Child, self._log_level)
