"""The Python client. It loads pandas, NumPy and Arrow only when it is asked for their types."""

from foldwise.client.answers import Comparison, Dataset, Plan, Result
from foldwise.client.clients import AsyncClient, Client
from foldwise.client.errors import FoldwiseError, JobFailed, Refused, Unreachable
from foldwise.client.specs import read_spec
from foldwise.contract.jobs import Job

__all__ = [
    "AsyncClient",
    "Client",
    "Comparison",
    "Dataset",
    "FoldwiseError",
    "Job",
    "JobFailed",
    "Plan",
    "Refused",
    "Result",
    "Unreachable",
    "read_spec",
]
