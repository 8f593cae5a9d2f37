"""Bytes to a typed table: file formats and the spellings of values. Pure."""

from foldwise.ingest.clocks import clock_of
from foldwise.ingest.conforming import conform
from foldwise.ingest.identity import SUFFIXES, dataset_ids
from foldwise.ingest.reading import Reading, describe, from_arrow, from_records, read_table

__all__ = [
    "SUFFIXES",
    "Reading",
    "clock_of",
    "conform",
    "dataset_ids",
    "describe",
    "from_arrow",
    "from_records",
    "read_table",
]
