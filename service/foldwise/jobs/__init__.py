"""A job request, checked against its dataset and plan and cut into units. Pure."""

from foldwise.jobs.catalog import catalog
from foldwise.jobs.preparing import prepare_job
from foldwise.jobs.requests import other_datasets, plan_request_of
from foldwise.jobs.spec import KEPT, MODEL, PREDICTIONS, RESULT, JobSpec, rows_to_predict

__all__ = [
    "KEPT",
    "MODEL",
    "PREDICTIONS",
    "RESULT",
    "JobSpec",
    "catalog",
    "other_datasets",
    "plan_request_of",
    "prepare_job",
    "rows_to_predict",
]
