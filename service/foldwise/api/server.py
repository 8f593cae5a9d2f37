"""`foldwise api`: the endpoints as a Litestar app, on uvicorn."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import uvicorn
from litestar import Litestar

from foldwise import logs
from foldwise.api.errors import answer_failure
from foldwise.api.routes import ENDPOINTS
from foldwise.api.service import Service
from foldwise.api.telemetry import observed
from foldwise.settings import Settings

# Enough that a few slow plans or uploads leave threads for everyone else.
THREADS = 64


class Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stop_waiting()
        await super().shutdown(sockets)


def build_server(settings: Settings) -> Server:
    logs.start_logging("api", settings.log_level)
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: Litestar) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        gc.freeze()  # or each full collection walks all of scikit-learn, and stalls a request
        async with service.store.running():
            yield

    app = Litestar(
        [endpoint.route(service) for endpoint in ENDPOINTS],
        lifespan=[lifespan],
        exception_handlers={Exception: answer_failure},
        request_max_body_size=None,  # `Call.chunks` has the limits
        openapi_config=None,
        logging_config=None,
    )
    config = uvicorn.Config(
        observed(app, service.metrics),
        interface="asgi3",
        loop="uvloop",
        http="httptools",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=75,  # longer than clients and load balancers keep theirs
        timeout_graceful_shutdown=max(1, round(settings.drain_seconds)),
    )
    return Server(config, service)
