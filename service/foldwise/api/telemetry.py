"""Request ids, the access log and Prometheus metrics."""

import logging
import re
import time
from collections.abc import Iterator
from secrets import token_hex
from typing import Any, get_args

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily

from foldwise import logs
from foldwise.contract.jobs import Status
from foldwise.store.units import Census

REQUEST_ID = re.compile(rb"[\w.:-]{1,128}")
PROBES = {"/healthz", "/readyz", "/metrics"}


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._census: Census | None = None
        self._requests = Counter(
            "foldwise_http_requests",
            "Requests that this process answered.",
            ["method", "route", "status"],
            registry=self._registry,
        )
        self._seconds = Histogram(
            "foldwise_http_request_seconds",
            "Time to answer, waiting and streaming included.",
            ["method", "route"],
            registry=self._registry,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)

    def render(self, census: Census | None) -> bytes:
        self._census = census
        return generate_latest(self._registry)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """The whole service's state, which is the same from every API process."""
        census = self._census
        yield GaugeMetricFamily("foldwise_redis_up", "1 if Redis answers.", int(bool(census)))
        if census is None:
            return
        waiting = census.jobs.get("queued", 0)
        yield GaugeMetricFamily("foldwise_queue_depth", "Jobs that have not started.", waiting)
        yield GaugeMetricFamily("foldwise_workers", "Live workers.", census.workers)
        units = GaugeMetricFamily("foldwise_units", "Units, by state.", labels=["state"])
        units.add_metric(["queued"], census.queued_units)
        units.add_metric(["running"], census.running_units)
        yield units
        jobs = GaugeMetricFamily("foldwise_jobs", "Stored jobs, by status.", labels=["status"])
        for status in get_args(Status):
            jobs.add_metric([status], census.jobs.get(status, 0))
        yield jobs


def observed(app: ASGIApp, metrics: Metrics) -> ASGIApp:
    """Wrap the whole app, so that requests which match no route are seen too."""

    async def observe(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await app(scope, receive, send)
        offered = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = offered.decode() if REQUEST_ID.fullmatch(offered) else token_hex(8)
        logs.request_id.set(request_id)
        logs.job_id.set(None)
        started, status = time.perf_counter(), 500

        async def send_marked(message: Any) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = [
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
                message["headers"] = [*message["headers"], *marks]
            await send(message)

        try:
            await app(scope, receive, send_marked)
        finally:
            # The route's template, since a path or a query may hold anything.
            route, seconds = scope.get("path_template") or "other", time.perf_counter() - started
            method = str(scope.get("method"))
            metrics.count(method, route, status, seconds)
            level = logging.DEBUG if route in PROBES else logging.INFO
            logs.log(
                "request",
                level,
                method=method,
                route=route,
                status=status,
                seconds=round(seconds, 4),
            )

    return observe
