import gzip
import random
from datetime import date, datetime, timedelta

import msgspec
import pyarrow as pa
import pytest

from foldwise.tables import Table
from tests.ingest import files
from tests.ingest.files import contents, read, reading
from tests.ingest.forms import CLEAN, FORMS, ORDERS

WRITERS = {
    "csv": files.as_csv,
    "semicolons": lambda table: files.as_csv(table, ";"),
    "gzipped tsv": lambda table: gzip.compress(files.as_csv(table, "\t")),
    "parquet": files.as_parquet,
    "arrow": files.as_arrow,
    "json": files.as_json,
    "jsonl": files.as_jsonl,
    "xlsx": files.as_xlsx,
}
WORDS = ["None", "a,b", "x;y", 'say "hi"', "two\nlines", "naïve", "日本", "a|b", "O'Neil", "-x"]
VALUES = {
    "integer": lambda draw: draw.randrange(-(10**12), 10**12),
    "number": lambda draw: float(f"{draw.uniform(-1, 1) * 10 ** draw.randrange(-9, 4):.12g}"),
    "boolean": lambda draw: draw.random() < 0.5,
    "text": lambda draw: draw.choice(WORDS),
    "date": lambda draw: date(1950, 1, 1) + timedelta(draw.randrange(40_000)),
    "timestamp": lambda draw: datetime(2020, 1, 1) + timedelta(seconds=draw.randrange(10**8)),
}


def test_the_clean_file_is_read_exactly():
    table = read(CLEAN)
    assert [it.type for it in table.columns] == [
        "date",
        "text",
        "text",
        "number",
        "integer",
        "text",
    ]
    assert {name: values for name, (_, values) in contents(table).items()} == ORDERS.to_pydict()


@pytest.mark.parametrize("form", FORMS)
def test_an_untidy_file_gives_the_clean_table(form):
    assert list(contents(read(FORMS[form])).items()) == list(contents(read(CLEAN)).items())


@pytest.mark.parametrize("form", FORMS)
def test_read_as_reads_the_same_table_again(form):
    first = reading(FORMS[form])
    again = reading(FORMS[form], **msgspec.structs.asdict(first.read_as))
    assert (contents(again.table), again.read_as) == (contents(first.table), first.read_as)


@pytest.mark.parametrize("seed", range(25))
def test_a_generated_table_comes_back_from_every_format_and_from_storage(seed):
    draw = random.Random(seed)
    rows = draw.randrange(1, 40)
    expected = {"id": ("text", [f"{i:03}" for i in range(rows)])}
    for position in range(draw.randrange(1, 7)):
        kind, gaps = draw.choice(list(VALUES)), draw.choice([0, 0.3])
        values = [VALUES[kind](draw) if draw.random() >= gaps else None for _ in range(rows)]
        values[draw.randrange(rows)] = VALUES[kind](draw)
        expected[f"{kind} {position}"] = (kind, values)
    source = pa.table({name: values for name, (_, values) in expected.items()})
    for format, write in WRITERS.items():
        sink = pa.BufferOutputStream()
        read(write(source)).write(sink)
        assert contents(Table.open(sink.getvalue())) == expected, format


def test_parquet_row_groups_may_each_have_their_own_dictionary():
    assert contents(read(files.as_parquet(ORDERS, row_group_size=3))) == contents(read(CLEAN))


def test_a_long_file_gives_the_same_table_by_arrow_as_row_by_row():
    header, body = CLEAN.split("\n", 1)
    regular = f"{header}\n{body * 700}"
    assert contents(read(regular)) == contents(read(regular + ",\n"))
