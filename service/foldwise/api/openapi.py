"""The OpenAPI document, from the endpoints' declarations and the contract's types."""

import inspect
import re
from collections.abc import Sequence
from importlib.metadata import version

from foldwise.api.call import JSON
from foldwise.api.endpoints import Content, Endpoint
from foldwise.api.errors import HEADERS, PROBLEM_JSON
from foldwise.api.examples import EXAMPLES
from foldwise.api.schemas import Schema, components, reference
from foldwise.contract.problems import Problem

TEXT = {"type": "string"}
PATH_PARAMETERS: dict[str, Schema] = {"id": TEXT, "n": {"type": "integer", "minimum": 1}}
REQUEST_HEADERS = {
    "Prefer": "`wait=N` holds the answer until the job has finished, for up to N seconds.",
    "Idempotency-Key": "A repeat with this key gives the same job; a different body gives 422.",
    "Last-Event-ID": "Resume after the event with this id.",
}
ERRORS = {
    400: "The body is not JSON, or it broke off.",
    401: "The service has API keys, and none of them was sent.",
    403: "The service has no API keys, and `Host` or `Origin` is foreign.",
    404: "There is no such id in the caller's namespace.",
    409: "The request does not fit the present state.",
    413: "The body is past a limit.",
    422: "The request cannot work. `errors` points at the cause.",
    429: "Too many jobs are waiting.",
    503: "Redis, storage or a worker is unavailable for now.",
    507: "The service's disk is full.",
}


def document(endpoints: Sequence[Endpoint]) -> Schema:
    listed = [endpoint for endpoint in endpoints if endpoint.answers]
    shapes = [shape for it in listed for shape in (it.body, *it.answers.values())]
    paths: dict[str, Schema] = {}
    for endpoint in listed:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "foldwise",
            "version": version("foldwise"),
            "description": "Upload a table, get a split plan at once, and queue jobs that fit and "
            "score on it. Errors are RFC 9457 problem documents with a stable `code`.",
            "license": {"name": "Apache 2.0", "identifier": "Apache-2.0"},
        },
        "paths": paths,
        "components": {
            "schemas": components([Problem, *(it for it in shapes if isinstance(it, type))]),
            "securitySchemes": {"api_key": {"type": "http", "scheme": "bearer"}},
        },
        # A key is needed only where the operator has set some.
        "security": [{"api_key": []}, {}],
    }


def _operation(endpoint: Endpoint) -> Schema:
    summary, _, description = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    resource = re.match(r"/v1/(datasets|plans|jobs|comparisons)", endpoint.path)
    responses = {status: _problem(status) for status in _error_statuses(endpoint)}
    responses |= {status: _response(status, shape) for status, shape in endpoint.answers.items()}
    operation: Schema = {
        "operationId": endpoint.handler.__name__,
        "tags": [resource[1] if resource else "service"],
        "summary": summary.removesuffix("."),
        "description": " ".join(description.split()) or summary,
        "parameters": _parameters(endpoint),
        "responses": {str(status): responses[status] for status in sorted(responses)},
    }
    if endpoint.body:
        operation["requestBody"] = {"required": True, **_described(endpoint.body)}
    if endpoint.public:
        operation["security"] = []
    return operation


def _error_statuses(endpoint: Endpoint) -> list[int]:
    return [
        403,
        422,
        *endpoint.errors,
        *(() if endpoint.public else (401, 503)),
        *((400, 413) if endpoint.body else ()),
        *((404,) if "{" in endpoint.path else ()),
    ]


def _parameters(endpoint: Endpoint) -> list[Schema]:
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": PATH_PARAMETERS[name]}
        for name in re.findall(r"\{(\w+)\}", endpoint.path)
    ]
    query = components([endpoint.query])[endpoint.query.__name__]["properties"]
    in_headers = [
        {"name": name, "in": "header", "description": REQUEST_HEADERS[name], "schema": TEXT}
        for name in endpoint.headers
    ]
    return [*in_path, *(_in_query(*field) for field in query.items()), *in_headers]


def _in_query(name: str, field: Schema) -> Schema:
    """A query string has no null and no objects: one is left out, the other is sent as JSON."""
    schema = dict(next(it for it in field.get("anyOf", [field]) if it["type"] != "null"))
    description = schema.pop("description", "")
    if schema["type"] == "object":
        values = schema["additionalProperties"].get("enum")
        among = f" Its values are among {', '.join(values)}." if values else ""
        description = f"{description} A JSON object, by column name.{among}".strip()
        schema = TEXT | {"contentMediaType": JSON}
    described = {"description": description} if description else {}
    return {"name": name, "in": "query", **described, "schema": schema}


def _described(shape: type | Content) -> Schema:
    if isinstance(shape, Content):
        content = {media_type: {"schema": schema} for media_type, schema in shape.schemas.items()}
        return {"description": shape.description} | ({"content": content} if content else {})
    example = {"example": EXAMPLES[shape]} if shape in EXAMPLES else {}
    return {
        "description": " ".join((inspect.getdoc(shape) or "").split()),
        "content": {JSON: {"schema": reference(shape), **example}},
    }


def _response(status: int, shape: type | Content) -> Schema:
    headers = dict(shape.headers) if isinstance(shape, Content) else {}
    if status in (201, 202):
        headers["Location"] = "Where to get it again."
    return _described(shape) | _headers(headers)


def _problem(status: int) -> Schema:
    meanings = {"Retry-After": "Seconds to wait.", "WWW-Authenticate": "Always `Bearer`."}
    return {
        "description": ERRORS[status],
        "content": {PROBLEM_JSON: {"schema": reference(Problem)}},
        **_headers({name: meanings[name] for name in HEADERS.get(status, ())}),
    }


def _headers(meanings: dict[str, str]) -> Schema:
    headers = {name: {"description": text, "schema": TEXT} for name, text in meanings.items()}
    return {"headers": headers} if headers else {}
