import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet
import pytest

from foldwise.tables import export
from tests.ingest.files import read

LABELS = ["=1+1", "+x", "-x", "@SUM(A1)", "-2+3", "'=kept", "''-a", "'plain", "a,b", '"q"', "-5"]
TABLE = pa.table({"=name": LABELS, "n": [-0.1 * i - 0.5 for i in range(len(LABELS))]})


def exported(table, format):
    return b"".join(export(table.to_reader(max_chunksize=4), format))


@pytest.mark.parametrize("encode", [lambda it: it, pa.Array.dictionary_encode])
def test_no_csv_cell_starts_a_formula_and_negative_numbers_stay_numbers(encode):
    labels = [*LABELS[:-1], "\t=1", " =1", "\r=1", "\uff1d1"]
    table = pa.table({"=name": encode(pa.array(labels)), "n": [-1.5] * len(labels)})
    header, *rows = csv.reader(io.StringIO(exported(table, "csv").decode(), newline=""))
    assert not any(row[0].lstrip(" ")[0] in "=+-@\t\r\uff1d" for row in [header, *rows])
    assert [row[1] for row in rows] == ["-1.5"] * len(labels)


def test_a_csv_export_uploads_again_with_the_same_values():
    table = read(exported(TABLE, "csv"))
    assert {it.name: it.values.to_pylist() for it in table.columns} == TABLE.to_pydict()


@pytest.mark.parametrize("table", [TABLE, TABLE[:0]], ids=["rows", "empty"])
def test_other_formats_carry_values_exactly(table):
    assert json.loads(exported(table, "json")) == table.to_pylist()
    assert pyarrow.parquet.read_table(io.BytesIO(exported(table, "parquet"))) == table
    assert pa.ipc.open_stream(exported(table, "arrow")).read_all() == table


@pytest.mark.parametrize("format", ["csv", "json", "parquet", "arrow"])
def test_an_export_is_streamed(format):
    batches = iter(TABLE.to_batches(max_chunksize=1))
    pieces = export(pa.RecordBatchReader.from_batches(TABLE.schema, batches), format)
    assert next(pieces) + next(pieces)
    assert len(list(batches)) >= len(LABELS) - 2
