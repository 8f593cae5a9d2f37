"""How an endpoint is declared. One declaration gives both its route and its OpenAPI operation."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import litestar
from litestar.handlers import HTTPRouteHandler

from foldwise.api.call import Answer, Call
from foldwise.api.service import Service
from foldwise.contract.base import Record, Request

Method = Literal["GET", "POST", "DELETE"]
Handler = Callable[[Call], Awaitable[Answer]]


class NoQuery(Request):
    pass


@dataclass(frozen=True)
class Content:
    """A body that is not one struct as JSON: its meaning, and a schema or type by media type."""

    description: str
    schemas: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Endpoint:
    """The handler's name is the operation id, and its docstring the description.

    `errors` are the statuses beyond those that any endpoint of its kind can give. A `public`
    endpoint needs no API key. One with no `answers` is left out of the OpenAPI document.
    """

    method: Method
    path: str
    handler: Handler
    answers: Mapping[int, type[Record] | Content] = field(default_factory=dict)
    body: type[Request] | Content | None = None
    query: type[Request] = NoQuery
    headers: tuple[str, ...] = ()
    errors: tuple[int, ...] = ()
    public: bool = False

    def route(self, service: Service) -> HTTPRouteHandler:
        async def handle(request: litestar.Request[Any, Any, Any]) -> Answer:
            call = Call(request, service, service.access.namespace(request.headers, self.public))
            if request.scope["query_string"]:
                call.query(self.query)
            return await self.handler(call)

        path = re.sub(r"\{(\w+)\}", r"{\1:str}", self.path)
        # Some monitors probe with HEAD. uvicorn leaves the body out.
        methods: list[Any] = [self.method, *["HEAD"] * (self.public and self.method == "GET")]
        return litestar.route(path, http_method=methods, status_code=200)(handle)


def endpoint(method: Method, path: str, **details: Any) -> Callable[[Handler], Endpoint]:
    return partial(Endpoint, method, path, **details)
