import random
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from foldwise.ingest import clock_of
from tests.ingest.files import column_of, read, refusal

AMBIGUOUS = "when,y\n01/02/2024,1\n03/02/2024,2\n"


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%dT%H:%M:%S.%f",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d-%b-%Y %H:%M",
        "%A, %B %d, %Y %I:%M %p",
        "%a, %d %b %Y %H:%M:%S %z",
        "%Y-%m-%d %H:%M:%S%z",
        "%Y%m%dT%H%M%S%z",
        "%d%b%Y:%H:%M:%S",
        "%a %b %d %H:%M:%S %Y",
        "%a %b %d %H:%M:%S %z %Y",
    ],
)
def test_times_are_read_as_strptime_reads_them(layout):
    draw = random.Random(layout)
    zones = [timezone(timedelta(minutes=30 * draw.randrange(-20, 20))) for _ in range(200)]
    times = [datetime.fromtimestamp(draw.uniform(-1e9, 3e9), zone) for zone in zones]
    words = [time.strftime(layout) for time in times]
    expected = [datetime.strptime(word, layout) for word in words]
    assert column_of(words).values.to_pylist() == expected
    assert column_of(words, date_formats={"x": layout}).values.to_pylist() == expected


def test_one_column_may_mix_spellings_and_gaps():
    column = column_of(["2024-01-31", "31.1.2024", "Jan 31st, 2024", "N/A", ""])
    assert (column.type, column.labels(), column.missing) == ("date", ["2024-01-31"], 2)


def test_mixed_offsets_compare_as_instants():
    column = column_of(["2024-01-01T12:00:00+02:00", "2024-01-01 10:00Z", "2024-01-01 10:00 UTC"])
    assert column.levels().to_pylist() == [datetime(2024, 1, 1, 10, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("words", "code", "value"),
    [
        (["01/01/2024", "01/02/2024"], "ambiguous_dates", "01/02/2024"),
        (["31/01/24", "28/02/24"], "ambiguous_dates", "31/01/24"),
        (["31/01/2024", "30/01/2024", "01/29/2024"], "invalid_dates", "01/29/2024"),
        (["2023-02-28", "2023-02-29"], "invalid_dates", "2023-02-29"),
        (["2024-01-01", "2024-01-02", "2024-01-03", "soon"], "invalid_dates", "soon"),
        (["2024-01-01T10:00Z", "2024-01-01T11:00"], "mixed_time_zones", "2024-01-01T11:00"),
    ],
)
def test_doubtful_dates_are_never_guessed(words, code, value):
    flaw = column_of(words).flaw_as("clock")
    assert (flaw.code, flaw.value, flaw.file_row) == (code, value, words.index(value) + 2)


def test_a_format_settles_the_order_at_upload_or_for_the_clock():
    assert read(AMBIGUOUS, date_formats={"when": "%d/%m/%Y"})["when"].labels()[0] == "2024-02-01"
    assert clock_of(read(AMBIGUOUS), "when", "%m/%d/%Y").labels()[0] == "2024-01-02"
    assert clock_of(read(AMBIGUOUS), None, "%m/%d/%Y").labels()[0] == "2024-01-02"


@pytest.mark.parametrize("name", ["when", None])
def test_an_ambiguous_clock_is_refused(name):
    error = refusal(clock_of, read(AMBIGUOUS), name, None, "/cv_config/time_column")
    assert error.code == "ambiguous_dates"
    assert "`time_format`" in error.detail


@pytest.mark.parametrize("word", ["31/02/2024", "today"])
def test_a_value_that_does_not_fit_the_format_is_refused(word):
    table = read(f"{AMBIGUOUS}{word},3\n")
    assert f"`{word}`" in refusal(clock_of, table, "when", "%d/%m/%Y").detail


@pytest.mark.parametrize("time_format", ["mixed", "DD/MM/YYYY", "%d/%m", "%Y %Q", "%Y%Y"])
def test_a_format_must_be_one_of_strptime(time_format):
    assert refusal(clock_of, read(AMBIGUOUS), "when", time_format).code == "invalid_date_format"


def test_a_format_that_contradicts_the_values_is_refused():
    table = read(f"{AMBIGUOUS}13/02/2024,3\n")
    assert clock_of(table, "when", "%d/%m/%Y") is table["when"]
    assert "day-first" in refusal(clock_of, table, "when", "%m/%d/%Y").detail


def test_the_default_clock_is_the_first_date_column_with_a_value():
    table = read("n,a,b,c\n1,,2024-01-02,2024-01-01\n", column_types={"a": "date"})
    assert clock_of(table, None, None).name == "b"
    assert clock_of(table, "N", None).name == "n"
    assert refusal(clock_of, table, "a", None).code == "invalid_time_column"


def test_only_a_table_with_nothing_like_dates_has_no_clock():
    table = read("year,name\n2024,a\n2023,b\n")
    assert clock_of(table, None, None) is None
    assert refusal(clock_of, table, "name", None).code == "invalid_time_column"


@pytest.mark.parametrize("word", ["2024-01", "Jan 2024", "2024Q1", "20240131", "45322"])
def test_a_column_that_only_looks_like_dates_is_not_passed_over(word):
    error = refusal(clock_of, read(f"date,y\n{word},1\n"), None, None)
    assert f"`{word}`" in error.detail


def test_a_format_reads_dates_that_were_typed_as_numbers():
    assert clock_of(read("d\n20240131\n"), "d", "%Y%m%d").values.to_pylist() == [date(2024, 1, 31)]
