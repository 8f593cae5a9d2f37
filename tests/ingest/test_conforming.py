from datetime import date, datetime

import pytest

from foldwise.contract.limits import Limits
from foldwise.ingest import clock_of, conform, from_records
from foldwise.tables import Table
from tests.ingest.files import column_of, contents, read, refusal


def conformed(training, new, delimiter=",", **options):
    like = Table([column_of(training, delimiter, **options)], len(training))
    return conform(Table([column_of(new, delimiter)], len(new)), like, ["x"], "/holdouts")["x"]


@pytest.mark.parametrize(
    ("training", "new", "values"),
    [
        (["7", "12", "A3"], ["7", "12", "5", ""], ["7", "12", "5", None]),
        (["007", "7", "12"], ["7"], ["7"]),
        (["1.50", "2.0", "a", "b"], ["1.50", "2.0"], ["1.50", "2.0"]),
        ([str(2**62 + 1), "9" * 30], [str(2**62)], [str(2**62)]),
        (["TRUE", "maybe"], ["TRUE"], ["TRUE"]),
        (["31.01.2024", "never", "later"], ["31.01.2024"], ["31.01.2024"]),
        (["DE", "NA"], ["NA"], ["NA"]),
        (["a"], ["", ""], [None, None]),
        (["2024-01-01"], [""], [None]),
        (["1", "2"], ["2.5"], [2.5]),
        (["1", "2"], ["007"], [7]),
        (["1,5"], ["1,234"], [1.234]),
        (["1,234.5"], ["1,234"], [1234]),
        (["true", "false"], ["1", "0"], [True, False]),
        (["31/01/2024"], ["01/02/2024"], [date(2024, 2, 1)]),
        (["01/31/2024"], ["01/02/2024"], [date(2024, 1, 2)]),
        (["2024-01-01"], ["2024-01-02 09:00"], [datetime(2024, 1, 2, 9)]),
        (["2024-01-01 09:00"], ["2024-01-02"], [datetime(2024, 1, 2)]),
    ],
)
def test_new_rows_are_read_as_the_training_column_was(training, new, values):
    assert conformed(training, new).values.to_pylist() == values


def test_the_training_options_carry_over():
    dates = conformed(["01/02/24"], ["03/04/24"], date_formats={"x": "%d/%m/%y"})
    assert dates.labels() == ["2024-04-03"]
    assert conformed(["1"], ["-999", "2"], missing_values=["-999"]).labels() == [2]
    assert conformed(["a"], ["NA", "a"], missing_values=["NA"]).labels() == ["a"]


@pytest.mark.parametrize(
    ("training", "new", "code"),
    [
        (["1", "2"], ["many"], "stray_text"),
        (["1.5"], ["inf"], "infinite_values"),
        (["1", "2"], ["1.234"], "ambiguous_numbers"),
        (["2024-01-01"], ["01/02/2024"], "ambiguous_dates"),
        (["2024-01-01"], ["5"], "invalid_dates"),
        (["2024-01-01T09:00Z"], ["2024-01-02T09:00"], "mixed_time_zones"),
        (["1.1", "1.10", "a", "b"], ["1.10"], "ambiguous_values"),
        (["1.1", "a", "b"], ["1.1", "1.10"], "ambiguous_values"),
        (["DE", "NA"], ["NA", ""], "ambiguous_values"),
    ],
)
def test_what_cannot_be_carried_over_is_refused(training, new, code):
    error = refusal(conformed, training, new, ";")
    assert (error.code, error.pointer) == (code, "/holdouts")


def test_a_label_spelled_otherwise_than_in_training_is_flagged():
    flaw = conformed(["yes", "no"], ["no", "maybe", "", "Yes"]).flaw_as("target")
    assert "`Yes` in row 3 (counted from 0)" in flaw.message
    assert "the training dataset's `yes`" in flaw.message
    assert conformed(["a", "A"], ["a", "A"], keep_distinct=["x"]).flaws == ()


def test_columns_are_chosen_ordered_and_spelled_as_in_training():
    like, new = read("Age,City\n1,a\n"), read("extra,city,AGE\nx,b,2\n")
    assert conform(new, like, ["age", "City"], "").names == ["Age", "City"]
    assert refusal(conform, read("city\nb\n"), like, ["Age"], "").code == "missing_column"
    assert refusal(conform, read("a\n1\n"), read("a,A\n1,2\n"), ["A"], "").code == "missing_column"


@pytest.mark.parametrize("day", ["05/03/2024", "25/03/2024"])
def test_one_time_format_reads_both_datasets(day):
    like, new = read("day\n01/02/2024\n"), read(f"day\n{day}\n")
    clock = clock_of(conform(new, like, ["day"], ""), "day", "%d/%m/%Y")
    assert clock.labels() == [f"2024-03-{day[:2]}"]


def test_records_keep_their_text_until_they_are_conformed():
    like = read("id,day,n\n1.10,01/02/2024,1\nA,03/02/2024,2\n", date_formats={"day": "%d/%m/%Y"})
    rows = [{"id": "1.10", "day": "2024-03-04", "n": "3"}, {"id": 7, "n": 4}]
    assert contents(conform(from_records(rows, Limits()), like, like.names, "")) == {
        "id": ("text", ["1.10", "7"]),
        "day": ("date", [date(2024, 3, 4), None]),
        "n": ("integer", [3, 4]),
    }
