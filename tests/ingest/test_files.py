import gzip
import io
import json
import random
import uuid
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest

from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from tests.ingest import files
from tests.ingest.files import contents, read, reading, refusal, workbook
from tests.ingest.forms import CLEAN, FORMS, ORDERS

EVERY_FORMAT = [
    "tabs",
    "gzip",
    "parquet",
    "pandas feather",
    "arrow stream",
    "json",
    "json lines",
    "xlsx",
]


@pytest.mark.parametrize(
    "file",
    [b"", b"\xef\xbb\xbf", " \n\n", "x,y", "x,y\n", "x,y\n,\n", "[]", gzip.compress(b"", mtime=0)],
)
def test_a_file_with_no_rows_is_refused(file):
    assert refusal(read, file).code == "empty_file"


@pytest.mark.parametrize("form", EVERY_FORMAT[1:])
def test_a_truncated_file_is_refused(form):
    error = refusal(read, FORMS[form][: len(FORMS[form]) * 2 // 3])
    assert error.code == "unreadable_file"
    assert "truncated" in error.detail


@pytest.mark.parametrize("form", EVERY_FORMAT)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(form):
    draw, refused = random.Random(form), 0
    for _ in range(60):
        file = bytearray(FORMS[form])
        file[draw.randrange(len(file))] = draw.randrange(256)
        refused += 1
        with suppress(Refusal):
            contents(read(bytes(file)))
            refused -= 1
    assert refused


@pytest.mark.parametrize(
    ("file", "format", "finding"),
    [
        (FORMS["parquet"], "csv", "is parquet"),
        (FORMS["json"], "csv", "is json"),
        (FORMS["xlsx"], "parquet", "is xlsx"),
        (CLEAN, "xlsx", "starts with `day,customer"),
        ("<!DOCTYPE html><html>Sign in</html>", None, "HTML"),
        (b"\xd0\xcf\x11\xe0 and so on", None, "Excel"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_mislabelled_file_is_named_for_what_it_is(file, format, finding):
    error = refusal(read, file, format=format)
    assert error.code == "wrong_format"
    assert finding in error.detail


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("text", [CLEAN, FORMS["json lines"].decode()], ids=["csv", "jsonl"])
def test_another_encoding_must_be_named(text, encoding):
    file = text.encode(encoding)
    assert "`encoding`" in refusal(read, file).detail
    assert contents(read(file, encoding=encoding)) == contents(read(CLEAN))


def test_a_bad_byte_far_down_the_file_names_the_encoding_option():
    assert refusal(read, b"x,y\n" + b"1,a\n" * 50_000 + b"2,\xe9\n").code == "wrong_encoding"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"encoding": "klingon"}, "invalid_option"),
        ({"encoding": "zlib"}, "invalid_option"),
        ({"delimiter": "::"}, "invalid_option"),
        ({"sheet": "Sheet1"}, "unused_option"),
        ({"column_types": {"cty": "text"}}, "unknown_column"),
        ({"date_formats": {"day": "dd/mm"}}, "invalid_date_format"),
        ({"date_formats": {"day": "%Y"}, "column_types": {"day": "text"}}, "invalid_option"),
    ],
)
def test_a_bad_option_is_refused(options, code):
    error = refusal(read, CLEAN, **options)
    assert (error.code, error.pointer) == (code, f"/{next(iter(options))}")


@pytest.mark.parametrize("form", EVERY_FORMAT)
@pytest.mark.parametrize(
    "limit", [{"max_rows": 39}, {"max_columns": 5}, {"max_decompressed_bytes": 1500}], ids=str
)
def test_limits_hold_in_every_format(form, limit):
    error = refusal(reading, FORMS[form], Limits(**limit))
    assert f"FOLDWISE_{next(iter(limit)).upper()}" in error.detail
    assert reading(FORMS[form], Limits(max_rows=40, max_columns=6)).table.rows == 40


def test_unpacking_stops_at_the_limit():
    endless = gzip.compress(b"x" * 2**22) * 4 + b"\x1f\x8b damage that is never reached"
    assert refusal(reading, endless, Limits(max_decompressed_bytes=2**21)).status == 413


@pytest.mark.parametrize("new_writer", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("encode", [lambda it: it, pa.Array.dictionary_encode])
def test_compressed_arrow_is_measured_before_it_is_unpacked(new_writer, encode):
    table = pa.table({"x": encode(pa.array(["a" * 2**22, "b"]))})
    file = files.as_arrow(table, new_writer, compression="zstd")
    assert len(file) < 2**12
    assert refusal(reading, file, Limits(max_decompressed_bytes=2**22)).status == 413
    assert reading(file, Limits(max_decompressed_bytes=2**22 + 100)).table.rows == 2


def test_a_date_beyond_the_calendar_blocks_only_its_column():
    table = read(files.as_parquet(pa.table({"until": pa.array([0, 2**31 - 1], pa.date32())})))
    assert "row 2 of the file, outside the years" in refusal(table.column, "until", "clock").detail


def test_an_error_cell_in_a_workbook_is_not_taken_for_a_missing_value():
    table = read(workbook(sheet=[["x"], [1], [2], [3], ["#DIV/0!"]]))
    assert "`#DIV/0!` in row 5" in refusal(table.column, "x", "feature").detail


def test_a_far_cell_does_not_make_a_workbook_fill_memory():
    book, sink = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["NTP1000000"] = "x", 1
    book.save(sink)
    assert refusal(read, sink.getvalue()).code == "limit_exceeded"


def test_a_zip_archive_is_not_taken_for_a_workbook():
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        archive.writestr("orders.csv", CLEAN)
    assert "`orders.csv`" in refusal(read, sink.getvalue()).detail


def test_the_first_sheet_with_a_table_is_read_unless_one_is_named():
    file = workbook(
        Empty=[], Cover=[["Report"], ["May"]], First=[["a", "z"], [1, 2]], Second=[["b"], [2]]
    )
    first = reading(file)
    assert (first.read_as.sheet, [it.code for it in first.checks]) == ("First", ["several_sheets"])
    assert read(file, sheet="second").names == ["b"]
    assert "`Second`" in refusal(read, file, sheet="Secnod").detail


def test_a_workbook_column_may_mix_native_cells_and_text():
    rows = [["n", "d"], [1.5, date(2024, 1, 1)], ["2.5", datetime(2024, 1, 2, 9)], ["NA", "#N/A"]]
    assert contents(read(workbook(sheet=rows))) == {
        "n": ("number", [1.5, 2.5, None]),
        "d": ("timestamp", [datetime(2024, 1, 1), datetime(2024, 1, 2, 9), None]),
    }


def test_json_records_may_lack_fields_and_hold_nan():
    table = read('[{"a": 1}, {"b": "x", "a": NaN}, {"a": 2.5}]')
    assert contents(table) == {"a": ("number", [1, None, 2.5]), "b": ("text", [None, "x", None])}


@pytest.mark.parametrize("lines", [False, True])
def test_json_is_whole_across_blocks(lines):
    records = [{"n": i, "text": "}, {" * 30} for i in range(20_000)] + [{"n": 0.5, "late": True}]
    table = read("\n".join(map(json.dumps, records)) if lines else json.dumps(records, indent=1))
    assert table["n"].values.to_pylist() == [record["n"] for record in records]
    assert (table["text"].distinct, table["late"].missing) == (1, 20_000)


@pytest.mark.parametrize("write", [files.as_json, files.as_parquet])
def test_nested_values_block_only_their_column(write):
    table = read(write(pa.table({"x": [1, 2], "tags": [None, ["a"]]})))
    assert table.column("x", "target").labels() == [1, 2]
    error = refusal(table.column, "tags", "feature")
    assert error.code == "unsupported_values"
    assert "row 2 " in error.detail


@pytest.mark.parametrize("file", ['{"data": [{"x": 1}]}', "[[1, 2], [3, 4]]", '{"x": {"0": 1}}'])
def test_json_in_another_shape_is_refused(file):
    assert "Send records" in refusal(read, file).detail


@pytest.mark.parametrize(
    ("array", "kind", "value"),
    [
        (pa.array([3, None], pa.uint8()), "integer", 3),
        (pa.array([0.5, float("nan")], pa.float32()), "number", 0.5),
        (pa.array([Decimal("1.50"), None]), "number", 1.5),
        (pa.array([b"bytes", None]), "text", "bytes"),
        (pa.array(["view", ""], pa.string_view()), "text", "view"),
        (pa.array([5, None]).dictionary_encode(), "integer", 5),
        (pa.array([uuid.UUID(int=10).bytes, None], pa.uuid()), "text", str(uuid.UUID(int=10))),
        (pa.array([timedelta(minutes=2), None]), "integer", 120),
        (pa.array([time(9, 30), None], pa.time32("s")), "text", "09:30:00"),
        (pa.array([date(2024, 1, 31), None], pa.date64()), "date", date(2024, 1, 31)),
        (
            pa.array([10**9, None], pa.timestamp("ns", "Asia/Tokyo")),
            "timestamp",
            datetime(1970, 1, 1, 0, 0, 1, tzinfo=UTC),
        ),
    ],
)
def test_every_native_type_becomes_one_of_ours(array, kind, value):
    file = files.as_arrow(pa.table({"x": array}))
    assert contents(read(file, decimal=",")) == {"x": (kind, [value, None])}


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_text_may_be_delta_encoded(encoding):
    file = files.as_parquet(ORDERS, use_dictionary=False, column_encoding={"city": encoding})
    assert contents(read(file)) == contents(read(CLEAN))


def test_a_nested_value_with_no_python_form_blocks_only_its_column():
    never = pa.array([[2**31 - 1]], pa.list_(pa.date32()))
    assert read(files.as_arrow(pa.table({"x": never})))["x"].has_flaw("unsupported_values")
