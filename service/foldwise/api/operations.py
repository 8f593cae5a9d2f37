"""The catalog, and what probes and monitors ask for."""

import asyncio
from contextlib import suppress
from functools import cache
from importlib.metadata import version

import msgspec
from litestar import Response

from foldwise.api.call import Answer, Call, json_answer
from foldwise.api.endpoints import Content, endpoint
from foldwise.contract.catalog import Catalog
from foldwise.contract.operations import Health, Readiness
from foldwise.engine import catalog
from foldwise.store import units
from foldwise.store.blobs import is_writable
from foldwise.store.errors import RedisDown

VERSION = version("foldwise")
PROBE_SECONDS = 2


@endpoint("GET", "/v1/catalog", answers={200: Catalog})
async def get_catalog(call: Call) -> Answer:
    """List the methods, models, steps and metrics, with their parameters."""
    return json_answer(await asyncio.to_thread(_encoded_catalog))


@endpoint("GET", "/healthz", answers={200: Health}, public=True)
async def get_health(call: Call) -> Answer:
    """Tell whether this API process is up."""
    return json_answer(Health(status="ok", version=VERSION))


@endpoint("GET", "/readyz", answers={200: Readiness, 503: Readiness}, public=True)
async def get_readiness(call: Call) -> Answer:
    """Tell whether a job would run: the state of Redis, storage and workers."""
    census, storage = await asyncio.gather(_census(call), _storage_works(call))
    workers = census.workers if census else 0
    state = Readiness(
        ready=storage and workers > 0, redis=bool(census), storage=storage, workers=workers
    )
    return json_answer(state) if state.ready else json_answer(state, 503, {"Retry-After": "1"})


@endpoint(
    "GET",
    "/metrics",
    answers={200: Content("Prometheus metrics.", {"text/plain": {"type": "string"}})},
)
async def get_metrics(call: Call) -> Answer:
    """Get request counts and the state of the queue."""
    text = call.service.metrics.render(await _census(call))
    return Response(text, media_type="text/plain; version=0.0.4")


ENDPOINTS = [get_catalog, get_health, get_readiness, get_metrics]


@cache
def _encoded_catalog() -> bytes:
    return msgspec.json.encode(catalog())


async def _census(call: Call) -> units.Census | None:
    with suppress(RedisDown, TimeoutError):
        return await asyncio.wait_for(units.census(call.store), PROBE_SECONDS)
    return None


async def _storage_works(call: Call) -> bool:
    """Callers need no key, so all who ask at one time share one probe."""
    service = call.service
    if service.storage_probe is None or service.storage_probe.done():
        service.storage_probe = asyncio.create_task(
            asyncio.to_thread(is_writable, call.store.blobs)
        )
    finished, _ = await asyncio.wait([service.storage_probe], timeout=PROBE_SECONDS)
    return any(probe.result() for probe in finished)
