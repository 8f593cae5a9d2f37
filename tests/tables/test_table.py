from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pytest

from foldwise.ingest import describe
from foldwise.tables import Table
from tests.ingest.files import as_arrow, read, reading, refusal
from tests.support.tables import typed


def column(values):
    return typed({"x": values})["x"]


@pytest.mark.parametrize("repeats", [1, 30])
@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (9, 10, [9, 10]),
        (-0.0, 0.5, [0, 0.5]),
        (False, True, [False, True]),
        ("Z", "a", ["Z", "a"]),
        ("\uffe5", "\U0001f600", ["\uffe5", "\U0001f600"]),
        (date(1960, 1, 1), date(2024, 1, 1), ["1960-01-01", "2024-01-01"]),
        (
            datetime(2024, 1, 1),
            datetime(2024, 1, 1, 9),
            ["2024-01-01T00:00:00", "2024-01-01T09:00:00"],
        ),
    ],
)
def test_codes_rank_the_sorted_distinct_values(low, high, labels, repeats):
    typed = column([high, None, low, high] * repeats)
    assert typed.codes().tolist() == [1, -1, 0, 1] * repeats
    assert (typed.labels(), typed.distinct, typed.missing) == (labels, 2, repeats)


def test_unused_categories_are_not_levels():
    categories = pa.DictionaryArray.from_arrays([2, 0], ["b", "unused", "a"])
    assert column(categories).labels() == ["a", "b"]


@pytest.mark.parametrize(
    ("value", "number"), [(3, 3), (True, 1), (date(1970, 1, 3), 2), (datetime(1970, 1, 2, 12), 1.5)]
)
def test_numbers_are_floats_with_nan_for_missing(value, number):
    np.testing.assert_array_equal(column([value, None]).numbers(), [number, np.nan])


def test_shared_arrays_cannot_be_changed():
    typed = column([1, None])
    assert not typed.numbers().flags.writeable
    assert not typed.codes().flags.writeable


def test_a_name_matches_in_any_case_and_accent_form_where_only_one_does():
    table = read("Café,ab,AB\n1,2,3\n")
    assert [table.resolve(name) for name in ("CAFE\u0301", "AB")] == ["Café", "AB"]
    assert refusal(table.resolve, "Ab").code == "ambiguous_column"
    assert "Did you mean `Café`?" in refusal(table.resolve, "cafe").detail


def test_a_stored_table_keeps_its_flaws_and_is_opened_without_copying():
    table, sink = read("x,y\n1,NA\n2,a\n3,a\n?,a\n"), pa.BufferOutputStream()
    table.write(sink)
    stored = sink.getvalue()
    opened = Table.open(stored)
    assert [it.flaws for it in opened.columns] == [it.flaws for it in table.columns] != [(), ()]
    assert 0 < opened["x"].codes().ctypes.data - stored.address < stored.size


def test_a_table_of_another_version_is_refused():
    foreign = pa.py_buffer(as_arrow(pa.table({"x": [1]})))
    assert refusal(Table.open, foreign).code == "unsupported_version"


def test_a_dataset_describes_each_column():
    dataset = describe("id", reading("x,y\n1,a\n,a\n3,b\n"))
    facts = [(it.name, it.type, it.missing, it.distinct) for it in dataset.columns]
    assert (dataset.rows, facts) == (3, [("x", "integer", 1, 2), ("y", "text", 0, 2)])
