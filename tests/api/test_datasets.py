import io
import json
from datetime import date

import pyarrow.parquet
import pytest

from tests.support.calls import ok, refused, upload
from tests.support.examples import frame


def csv(rows=60):
    return frame(rows).to_csv(index=False).encode()


def test_the_same_file_is_one_dataset_however_it_is_sent(api):
    file = csv()
    first = api.post("/v1/datasets", content=file)
    dataset = ok(first, 201)
    assert (dataset["rows"], len(dataset["columns"])) == (60, 4)
    assert ok(api.get(first.headers["location"])) == dataset
    for again in (
        {"content": file, "headers": {"Content-Type": "text/csv"}},
        {"content": file, "params": {"format": "csv"}},
        {"content": iter([file[:100], file[100:]])},
        {"files": {"file": ("table.csv", file, "application/vnd.ms-excel")}},
    ):
        assert ok(api.post("/v1/datasets", **again), 200) == dataset


def test_a_file_of_many_batches_arrives_whole(api):
    file = csv(150_000)
    dataset = ok(api.post("/v1/datasets", files={"file": io.BytesIO(file)}), 201)
    assert dataset["rows"] == 150_000
    assert upload(api, file) == dataset["id"]


def test_read_options_come_from_the_query_and_make_another_dataset(api):
    file = "zip,size\n10,1\n20,-\n30,?\n"
    options = {"column_types": json.dumps({"zip": "text"}), "missing_values": ["-", "?"]}
    dataset = ok(api.post("/v1/datasets", content=file, params=options))
    assert [(it["type"], it["missing"]) for it in dataset["columns"]] == [
        ("text", 0),
        ("integer", 2),
    ]
    assert upload(api, file) != dataset["id"]


def test_a_known_file_is_still_refused_under_a_wrong_format(api):
    file = csv()
    upload(api, file)
    refused(api.post("/v1/datasets", content=file, params={"format": "parquet"}))


@pytest.mark.parametrize(
    "form",
    [
        {"files": {"table": b"a\n1\n"}},
        {"files": {"file": b"a\n1\n"}, "data": {"delimiter": ";"}},
        {"content": b"a\n1\n", "headers": {"Content-Type": "multipart/form-data"}},
        {
            "content": b'--x\r\nContent-Disposition: form-data; name="file"\r\n\r\na\n1\n2',
            "headers": {"Content-Type": "multipart/form-data; boundary=x"},
        },
    ],
)
def test_a_form_must_be_whole_and_hold_only_the_file(api, form):
    assert refused(api.post("/v1/datasets", **form))["code"] == "invalid_upload"


def test_pages_list_everything_once_newest_first(api):
    made = [upload(api, csv()) for _ in range(5)]
    first = ok(api.get("/v1/datasets", params={"limit": 2}))
    upload(api, csv())  # a newcomer does not shift later pages
    second = ok(api.get("/v1/datasets", params={"limit": 3, "cursor": first["next_cursor"]}))
    assert [item["id"] for item in first["items"] + second["items"]] == made[::-1]
    assert ok(api.get("/v1/datasets", params={"limit": 1000}))["next_cursor"] is None


def test_a_dataset_is_exported_with_its_types_and_no_formula(api):
    text = "id;size;day;note\n007;1,5;2024-01-31;=A1\n008;;2024-02-01;x\n"
    url = f"/v1/datasets/{upload(api, text)}/export"
    assert (
        api.get(url).text
        == 'id,size,day,note\n"007",1.5,2024-01-31,"\'=A1"\n"008",,2024-02-01,"x"\n'
    )
    table = pyarrow.parquet.read_table(io.BytesIO(api.get(f"{url}?format=parquet").content))
    assert table.to_pylist()[0] == {
        "id": "007",
        "size": 1.5,
        "day": date(2024, 1, 31),
        "note": "=A1",
    }
