"""Requests to one service, retried where that can help.

All of the client's logic is written as coroutines over a `Link`. The methods of a `BlockingLink`
never suspend, so those coroutines also run without an event loop.
"""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import anyio
import httpx
import msgspec

from foldwise.client.errors import FoldwiseError, Refused, Unreachable
from foldwise.client.requests import as_json
from foldwise.contract.problems import Problem

T = TypeVar("T")

PASSING_STATUSES = (429, 502, 503, 504)
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.2, 5.0


class Link(ABC):
    def __init__(self, options: dict[str, Any], retry_seconds: float) -> None:
        """`options` are those of httpx's client."""
        self.url = str(httpx.URL(options["base_url"]).copy_with(userinfo=b"")).rstrip("/")
        self._options, self._retry_seconds = options, retry_seconds
        self._has_answered = False

    @abstractmethod
    async def send(self, method: str, path: str, **options: Any) -> httpx.Response: ...

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def compute(self, work: Callable[[], T]) -> T:
        """Do slow work without holding up an event loop."""

    @abstractmethod
    def shielded(self) -> AbstractContextManager[object]:
        """A scope in which a task that has been canceled can still clean up."""

    @contextmanager
    def blocking(self) -> Iterator["BlockingLink"]:
        """A link to the same service, even if this one is asynchronous or closed."""
        if isinstance(self, BlockingLink) and not self.http.is_closed:
            yield self
        else:
            link = BlockingLink(self._options, self._retry_seconds)
            with link.http:
                yield link

    async def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Any request may be repeated: ids follow from content, and jobs are sent with a key."""
        pause, deadline = FIRST_PAUSE_SECONDS, None
        while True:
            try:
                response = await self.send(method, path, **options)
            except httpx.TransportError as error:
                failure, asked = self._no_answer(error), 0.0
                if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and (
                    not self._has_answered  # a wrong address is likelier than an outage
                ):
                    raise failure from None
            else:
                self._has_answered = True
                if response.is_success:
                    return response
                failure, asked = self._failure(response), _retry_after(response)
                if response.status_code not in PASSING_STATUSES:
                    raise failure
            deadline = deadline or time.monotonic() + self._retry_seconds
            seconds = asked + pause * random.uniform(0.5, 1)
            if time.monotonic() + seconds > deadline:
                raise failure
            await self.sleep(seconds)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def ask(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        response = await self.call(method, path, **options)
        try:
            return msgspec.json.decode(response.content, type=shape)
        except msgspec.DecodeError as error:
            raise self._stranger(response, f"a body that is no {shape.__name__}: {error}") from None

    def _no_answer(self, error: httpx.TransportError) -> FoldwiseError:
        cause = str(error).rstrip(".") or type(error).__name__
        detail = f"No answer from {self.url}: {cause}. Check the address, and that foldwise runs."
        return Unreachable("unreachable", detail)

    def _failure(self, response: httpx.Response) -> FoldwiseError:
        try:
            problem = msgspec.json.decode(response.content, type=Problem)
        except msgspec.DecodeError:
            return self._stranger(response, f"{response.status_code} {response.reason_phrase}")
        kind = Unreachable if problem.status == 503 else Refused
        pointer = problem.errors[0].pointer if problem.errors else ""
        return kind(problem.code, problem.detail, pointer, problem.status)

    def _stranger(self, response: httpx.Response, answer: str) -> FoldwiseError:
        detail = f"{self.url} answered with {answer}. Check that it is a foldwise service."
        return Unreachable("unexpected_answer", detail, status=response.status_code)


class BlockingLink(Link):
    def __init__(self, options: dict[str, Any], retry_seconds: float) -> None:
        super().__init__(options, retry_seconds)
        self.http = httpx.Client(**options)

    async def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        return self.http.request(method, path, **options)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def compute(self, work: Callable[[], T]) -> T:
        return work()

    def shielded(self) -> AbstractContextManager[object]:
        return nullcontext()


class AsyncLink(Link):
    def __init__(self, options: dict[str, Any], retry_seconds: float) -> None:
        super().__init__(options, retry_seconds)
        self.http = httpx.AsyncClient(**options)

    async def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        return await self.http.request(method, path, **options)

    async def sleep(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    async def compute(self, work: Callable[[], T]) -> T:
        return await anyio.to_thread.run_sync(work)

    def shielded(self) -> AbstractContextManager[object]:
        return anyio.CancelScope(shield=True)


def complete(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine over a blocking link."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise AssertionError("a blocking link never suspends")


def json_body(document: Mapping[str, Any], **headers: str) -> dict[str, Any]:
    """The options of a request that sends JSON."""
    headers = {"Content-Type": "application/json", **headers}
    return {"content": as_json(document), "headers": headers}


def _retry_after(response: httpx.Response) -> float:
    given = response.headers.get("retry-after", "")
    if given.isdecimal():
        return float(given)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(given).timestamp() - time.time())
    return 0.0
