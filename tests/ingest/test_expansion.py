"""Small files in which many rows share one long value."""

import io
import zipfile

import pyarrow as pa
import pytest

from foldwise.contract.limits import Limits
from tests.ingest.files import as_arrow, as_parquet, reading, refusal, workbook

LONG, ROWS = "a" * 10_000, 500


def _shared_strings():
    plain = zipfile.ZipFile(io.BytesIO(workbook(a=[["x"], *[[1]] * ROWS])))
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        for name in plain.namelist():
            archive.writestr(name, plain.read(name).replace(b't="n"', b't="s"'))
        strings = f"<sst><si><t>b</t></si><si><t>{LONG}</t></si></sst>"
        archive.writestr("xl/sharedStrings.xml", strings)
    return sink.getvalue()


def _delta_encoded():
    table = pa.table({"x": [LONG] * ROWS})
    return as_parquet(table, use_dictionary=False, column_encoding={"x": "DELTA_BYTE_ARRAY"})


def _fixed_width():
    return as_parquet(pa.table({"x": pa.array([LONG.encode()] * ROWS, pa.binary(len(LONG)))}))


def _views():
    _, view, text = pa.array([LONG], pa.string_view()).buffers()
    views = pa.py_buffer(view.to_pybytes()[:16] * ROWS)
    cells = pa.Array.from_buffers(pa.string_view(), ROWS, [None, views, text])
    return as_arrow(pa.table({"x": cells}))


@pytest.mark.parametrize("write", [_shared_strings, _delta_encoded, _fixed_width, _views])
def test_every_use_of_a_long_value_counts_towards_the_limit(write):
    file, size = write(), len(LONG) * ROWS
    assert len(file) < size / 10
    assert refusal(reading, file, Limits(max_decompressed_bytes=size // 2)).status == 413
    assert reading(file, Limits(max_decompressed_bytes=size * 2)).table["x"].labels() == [LONG]
