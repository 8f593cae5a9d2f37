import pytest

from foldwise.client import Refused, read_spec
from foldwise.client.requests import request_of
from foldwise.client.specs import read_value
from foldwise.contract.jobs import Gate
from foldwise.contract.plans import CvConfig


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((word, word) for word in ["no", "Yes", "on", "007", "010", "0x1F", "1_000", "12:30"]),
        *((word, word) for word in ["2024-01-31", "None", ".inf", "=", "1e", "00.5"]),
        *[("1e-3", 0.001), ("1E3", 1000.0), (".5", 0.5), ("1.0", 1.0), ("-7", -7), ("0", 0)],
        *[("true", True), ("False", False), ("null", None), ("'1'", "1")],
        ("{0: 1, no: 2, 007: 3, 1.10: 4}", {"0": 1, "no": 2, "007": 3, "1.10": 4}),
        ("[&a {x: 1, y: 1}, {<<: *a, y: 2}]", [{"x": 1, "y": 1}, {"x": 1, "y": 2}]),
    ],
)
def test_a_value_means_what_it_looks_like(written, meant):
    assert repr(read_value(written)) == repr(meant)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["job.yaml", "job.JSON"])
def test_a_spec_as_windows_saves_it_reads_the_same(tmp_path, name, encoding):
    (tmp_path / name).write_bytes('{"target_column":\r\n "größe"}\r\n'.encode(encoding))
    assert read_spec(tmp_path / name) == {"target_column": "größe"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("job.yaml", b"gate: {}\ngate: {}", "`gate` is given twice"),
        ("job.json", b'{"gate": {}, "gate": {}}', "`gate` is given twice"),
        ("job.yaml", b"model:\n\ttype: svc", "line 2, column 1"),
        ("job.yaml", b"model: !!python/name:len", "cannot be read"),
        ("job.yaml", b"target_column: gr\xf6\xdfe", "cannot be read"),
        ("job.json", b"[" * 100_000, "cannot be read"),
        ("job.yaml", b"", "must hold a request"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_spec_is_refused_with_its_name_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refused, match=f"{name}.*{message}"):
        read_spec(tmp_path / name)


def test_fields_override_a_spec_one_by_one():
    spec = {"model": {"type": "svc", "params": {"C": 1, "tol": 1}}, "cv_config": {"n_folds": 3}}
    fields = {"model": {"params": {"C": 2}}, "cv_config": {"shuffle": False}}
    assert request_of(spec, fields) == {
        "model": {"type": "svc", "params": {"C": 2, "tol": 1}},
        "cv_config": {"n_folds": 3, "shuffle": False},
    }
    assert spec["model"]["params"]["C"] == 1


def test_a_struct_overrides_only_what_it_sets():
    spec = {"cv_config": {"group_column": "id"}, "gate": {"min": {"r2": 0}, "beat_baseline": True}}
    fields = {"cv_config": CvConfig(n_folds=3, shuffle=False), "gate": Gate(max={"mae": 1})}
    assert request_of(spec, fields) == {
        "cv_config": {"group_column": "id", "n_folds": 3, "shuffle": False},
        "gate": {"min": {"r2": 0}, "max": {"mae": 1}, "beat_baseline": True},
    }


def test_another_model_or_holdout_inherits_nothing():
    spec = {"model": {"type": "svc", "params": {"C": 1}}, "holdouts": {"test": {"fraction": 0.2}}}
    fields = {"model": "svr", "holdouts": {"test": {"dataset_id": "d"}}}
    assert request_of(spec, fields) == fields | {"model": {"type": "svr"}}
