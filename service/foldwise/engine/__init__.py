"""A request to a spec, a spec to units, and units to a result. Pure.

Three drivers call `run`: joblib in process, joblib in a client, and arq on workers.
"""

from foldwise.engine.catalog import catalog
from foldwise.engine.inputs import Inputs
from foldwise.engine.preparing.job import prepare_job
from foldwise.engine.preparing.requests import other_datasets, plan_request_of
from foldwise.engine.running import run
from foldwise.engine.spec import JobSpec

__all__ = [
    "Inputs",
    "JobSpec",
    "catalog",
    "other_datasets",
    "plan_request_of",
    "prepare_job",
    "run",
]
