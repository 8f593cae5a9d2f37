"""The API's description of itself. The page at /docs loads nothing from other hosts."""

import asyncio
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from litestar import Response

from foldwise.api.call import JSON, Answer, Call, json_answer
from foldwise.api.endpoints import Content, Endpoint, endpoint
from foldwise.api.openapi import document
from foldwise.api.schemas import result_schema
from foldwise.contract.problems import Refusal

ASSETS = {"swagger-ui.css": "text/css", "swagger-ui-bundle.js": "text/javascript"}
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>foldwise API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({url: "openapi.json", dom_id: "#docs", validatorUrl: null})</script>
</html>
"""

A_SCHEMA = Content("A JSON Schema.", {JSON: {"type": "object", "additionalProperties": True}})


def formatted(schema: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(schema), indent=2) + b"\n"


@endpoint("GET", "/v1/schemas/result-v1.json", answers={200: A_SCHEMA}, public=True)
async def get_result_schema(call: Call) -> Answer:
    """Get the JSON Schema of every 1.x result."""
    return json_answer(formatted(result_schema()))


@endpoint("GET", "/docs", public=True)
async def docs_page(call: Call) -> Answer:
    return Response(PAGE, media_type="text/html")


@endpoint("GET", "/docs/{name}", public=True)
async def docs_asset(call: Call) -> Answer:
    name, package = call.path["name"], find_spec("swagger_ui")
    if name not in ASSETS or not (package and package.origin):
        raise Refusal("not_found", "There is no such file.", status=404)
    content = await asyncio.to_thread((Path(package.origin).parent / "static" / name).read_bytes)
    return Response(content, media_type=ASSETS[name], headers={"Cache-Control": "max-age=86400"})


def endpoints_about(endpoints: Sequence[Endpoint]) -> list[Endpoint]:
    described = [*endpoints, get_result_schema]
    encoded = cache(lambda: formatted(document(described)))

    @endpoint("GET", "/openapi.json", public=True)
    async def get_openapi(call: Call) -> Answer:
        return json_answer(await asyncio.to_thread(encoded))

    return [get_result_schema, get_openapi, docs_page, docs_asset]
