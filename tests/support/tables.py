import pyarrow as pa

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.ingest import from_arrow


def typed(columns):
    """A foldwise table from a dict of columns or a DataFrame."""
    return from_arrow(pa.table(columns), ReadOptions(), Limits()).table
