"""The two clients: one list of calls, run either at once or as coroutines."""

import os
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

import httpx

from foldwise.client import evaluating, outputs, planning
from foldwise.client.errors import Refused
from foldwise.client.link import AsyncLink, BlockingLink, Link, complete
from foldwise.settings import is_loopback

P = ParamSpec("P")
T = TypeVar("T")

DEFAULT_URL = "http://127.0.0.1:8000"
CONNECT_SECONDS = 10


class _Call(Generic[P, T]):
    """A coroutine over a link, as a method: blocking on `Client`, awaitable on `AsyncClient`."""

    def __init__(self, call: Callable[Concatenate[Link, P], Coroutine[Any, Any, T]]) -> None:
        @wraps(call)
        def blocking(link: Link, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return complete(call(link, *args, **kwargs))

        self._awaitable, self._blocking = call, blocking

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, client: "_Calls | None", owner: type) -> Callable[..., Any]:
        function = self._blocking if issubclass(owner, Client) else self._awaitable
        return function if client is None else MethodType(function, client._link)


class _Calls:
    _link: Link

    upload = _Call(planning.upload)
    get_dataset = _Call(planning.get_dataset)
    plan = _Call(planning.plan)
    get_plan = _Call(planning.get_plan)
    export_plan = _Call(planning.export_plan)
    audit = _Call(planning.audit)
    picture = _Call(planning.picture)
    catalog = _Call(planning.catalog)

    evaluate = _Call(evaluating.evaluate)
    submit = _Call(evaluating.submit)
    wait = _Call(evaluating.wait)
    get_job = _Call(evaluating.get_job)
    jobs = _Call(evaluating.jobs)
    cancel = _Call(evaluating.cancel)
    delete = _Call(evaluating.delete)

    predictions = _Call(outputs.predictions)
    predict = _Call(outputs.predict)
    download = _Call(outputs.download)
    compare = _Call(outputs.compare)

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        retry_seconds: float = 60,
        **http: Any,
    ) -> None:
        """`url` and `api_key` default to `FOLDWISE_URL` and `FOLDWISE_API_KEY`.

        An outage is waited out for `retry_seconds`. Other keywords go to httpx's client.
        """
        address = _address(url or os.environ.get("FOLDWISE_URL") or DEFAULT_URL)
        key = (os.environ.get("FOLDWISE_API_KEY", "") if api_key is None else api_key).strip()
        if not (key.isascii() and key.isprintable()):
            raise Refused("invalid_api_key", "An API key has only printable ASCII characters.")
        headers = httpx.Headers(http.pop("headers", None))
        if key:
            headers["Authorization"] = f"Bearer {key}"
        defaults = {
            "base_url": address,
            "headers": headers,
            "timeout": httpx.Timeout(600, connect=CONNECT_SECONDS, pool=None),
            "trust_env": not is_loopback(address.host),  # a proxy cannot reach this machine
        }
        self._connect(defaults | http, retry_seconds)

    @property
    def url(self) -> str:
        return self._link.url

    def _connect(self, http: dict[str, Any], retry_seconds: float) -> None:
        raise NotImplementedError


class Client(_Calls):
    """A foldwise service, from blocking code. Threads may share one client."""

    def _connect(self, http: dict[str, Any], retry_seconds: float) -> None:
        self._link = link = BlockingLink(http, retry_seconds)
        self._http = link.http

    @classmethod
    @contextmanager
    def private(cls, **settings: Any) -> Iterator[Self]:
        """A client on a service of its own, which ends with the block, and its data with it."""
        from foldwise.supervisor import private_service

        with private_service(**settings) as url, cls(url, api_key="") as client:
            yield client

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Calls):
    """A foldwise service, from asynchronous code. It has the calls of `Client`, to be awaited."""

    def _connect(self, http: dict[str, Any], retry_seconds: float) -> None:
        self._link = link = AsyncLink(http, retry_seconds)
        self._http = link.http

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise Refused("invalid_url", f"The service's URL must look like `{DEFAULT_URL}`.")
    return address
