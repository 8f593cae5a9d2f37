import json
import shutil
from pathlib import Path

import msgspec
import pytest

from foldwise.contract.jobs import JobRequest
from foldwise.store.jobs import Idempotency
from foldwise.store.store import FORMAT
from tests.support.calls import ok
from tests.support.processes import serve

FORMATS = Path(__file__).parent / "formats"


def assert_holds(found, expected, place):
    """Later releases may add fields and checks, but must keep every value."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value, f"{place}/{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected) or place.endswith("/predict/checks"), place
        for index, value in enumerate(expected):
            assert_holds(found[index], value, f"{place}/{index}")
    else:
        assert found == pytest.approx(expected, abs=1e-9), place


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_data_folder_of_each_format_opens_whole_and_its_waiting_job_runs(tmp_path, version):
    folder = FORMATS / f"v{version}"
    shutil.copytree(folder / "data", tmp_path / "data")
    with serve(tmp_path) as service:
        for call, expected in json.loads((folder / "answers.json").read_text()):
            assert_holds(ok(service.client.request(**call)), expected, call["url"])


def test_a_request_has_the_digest_that_format_1_kept_with_its_idempotency_key():
    request = msgspec.convert(
        {
            "dataset_id": "d",
            "cv_config": {"n_folds": 3},
            "holdouts": {"test": {"fraction": 0.1}},
            "preprocessing": [{"type": "pca"}],
            "model": {"type": "svc", "params": {"tol": 1.0, "C": 2}},
            "tuning": {"search_space": {"C": {"low": 1, "high": 2}}},
            "gate": {"min": {"f1": 1}},
        },
        JobRequest,
    )
    digest = "346a80c5a2fd2efebc3006bb14aaf991408ba9d5322b3c07c8fdcdbf93d1d86c"
    assert Idempotency.of("default", "key", request).digest == digest
