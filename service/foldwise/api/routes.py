"""Every endpoint, in the order of the OpenAPI document."""

from foldwise.api import (
    datasets,
    docs,
    events,
    jobs,
    models,
    operations,
    plans,
    results,
    summaries,
    web,
)

ENDPOINTS = [
    *datasets.ENDPOINTS,
    *plans.ENDPOINTS,
    *jobs.ENDPOINTS,
    *events.ENDPOINTS,
    *results.ENDPOINTS,
    *models.ENDPOINTS,
    *summaries.ENDPOINTS,
    *web.ENDPOINTS,
    *operations.ENDPOINTS,
]
ENDPOINTS += docs.endpoints_about(ENDPOINTS)
