import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from foldwise.client import Refused
from tests.support.examples import frame


def types(dataset):
    return {column.name: column.type for column in dataset.columns}


def test_every_kind_of_table_gives_the_same_scores(client, orders, tmp_path):
    orders.to_csv(tmp_path / "orders.csv", index=False)
    orders.to_json(tmp_path / "orders.jsonl", orient="records", lines=True)
    polars = pl.from_pandas(orders).with_columns(pl.col("city").cast(pl.Categorical))
    tables = [orders, orders.astype({"city": "category"}), polars, pa.table(polars)]
    tables += [str(tmp_path / "orders.csv"), tmp_path / "orders.jsonl"]
    tables.append((tmp_path / "orders.csv").read_bytes())
    results = [client.evaluate(it, target_column="late", model="gaussian_nb") for it in tables]
    assert len({result.score for result in results}) == 1


@pytest.mark.parametrize("convert", [lambda it: it, pa.Table.from_pandas], ids=["pandas", "arrow"])
@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.arange(60)[::-1] % 7),
        pd.RangeIndex(100, 220, 2, name="id"),
        pd.date_range("2024-01-01", periods=60, name="day"),
        pd.MultiIndex.from_product([range(30), ["p", "q"]], names=["one", None]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_an_index_is_no_column_and_moves_no_row(client, convert, index):
    table = frame(seed=1)
    dataset = client.upload(convert(table.set_axis(index)))
    assert list(types(dataset)) == ["a", "b", "c", "y"]
    assert dataset.id == client.upload(convert(table)).id


def test_rows_that_a_csv_file_would_lose_keep_their_places(client):
    table = frame(rows=12, seed=2).assign(name="x")
    table.iloc[[0, 5]] = None
    table.iloc[-1] = [*table.iloc[:-1, :4].sum(), "Total"]
    result = client.evaluate(
        table, target_column="y", model="dummy_regressor", missing_target="exclude"
    )
    predictions = client.predictions(result)
    assert predictions.row.tolist() == [1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    assert predictions.actual.tolist() == table.y.iloc[predictions.row].tolist()


def test_equal_frames_are_one_dataset_so_that_their_jobs_compare(client, orders):
    pieces = pd.concat([orders.iloc[3:50], orders.iloc[50:101]])
    assert client.upload(orders.iloc[3:101]).id == client.upload(pieces).id


def test_pandas_own_types_arrive_as_their_values(client):
    table = pd.DataFrame(
        {
            0: [1, "a", None],
            "band": pd.cut([1, 5, 9], 2),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "count": pd.array([1, None, 3], "Int64"),
            "sparse": pd.arrays.SparseArray([0, 0, 1.5]),
            "huge": [2**70, 1, 2],
        }
    )
    dataset = client.upload(table)
    assert [(it.name, it.type, it.missing) for it in dataset.columns] == [
        ("0", "text", 1),
        ("band", "text", 0),
        ("month", "date", 0),
        ("count", "integer", 1),
        ("sparse", "number", 0),
        ("huge", "text", 0),
    ]


def test_read_options_reach_the_service(client):
    file = b"zip,size,note\n1,-1,NA\n2,?,x\n3,5,y\n"
    dataset = client.upload(file, column_types={"zip": "text"}, missing_values=["-1", "?"])
    assert (types(dataset)["zip"], dataset.columns[1].missing) == ("text", 2)
    assert "ambiguous_missing" in [check.code for check in client.upload(file).checks]
    assert "ambiguous_missing" not in [
        check.code for check in client.upload(file, missing_values=[]).checks
    ]


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (np.zeros((3, 2)), "invalid_table"),
        (io.StringIO("a\n1\n"), "invalid_table"),
        (pd.Series([1, 2]), "invalid_table"),
        (pd.DataFrame({"a": ["\udce9"]}, dtype=object), "invalid_table"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "duplicate_columns"),
        (pd.DataFrame({"a": []}), "empty_file"),
    ],
)
def test_what_is_no_usable_table_is_refused(client, table, code):
    with pytest.raises(Refused) as refusal:
        client.upload(table)
    assert refusal.value.code == code


@pytest.mark.parametrize("collect", [tuple, set, np.array, pd.Index, iter])
def test_any_collection_serves_as_a_list_of_read_options(client, collect):
    file = b"a,b\n-1,2\n-2,4\n5,6\n7,8\n"
    dataset = client.upload(file, missing_values=collect([-1, -2]), skip_rows=collect([5]))
    assert (dataset.rows, dataset.columns[0].missing) == (3, 2)


def test_a_type_that_arrow_lacks_is_named_as_the_cause(client):
    with pytest.raises(Refused, match="type that Arrow lacks"):
        client.upload(pl.DataFrame({"a": pl.Series([1, 2], dtype=pl.Int128)}))
