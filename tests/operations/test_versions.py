import os
import sys

import pytest
import sklearn

from tests.support.calls import finished, ok, result_of, submit
from tests.support.cluster import Cluster, unit_events, wait_for_workers
from tests.support.examples import quick_job, slow_job
from tests.support.processes import eventually

pytestmark = pytest.mark.faults

OTHER = f"{sklearn.__version__}.post1"


@pytest.fixture
def upgraded(tmp_path):
    """Variables under which scikit-learn gives another version."""
    (folder := tmp_path / "upgrade").mkdir()
    (folder / "sitecustomize.py").write_text(f"import sklearn\nsklearn.__version__ = {OTHER!r}\n")
    (metadata := folder / f"scikit_learn-{OTHER}.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Name: scikit-learn\nVersion: {OTHER}\n")
    return {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}


def test_a_job_keeps_to_one_version_and_starts_over_when_that_is_gone(tmp_path, upgraded):
    with Cluster(tmp_path) as cluster:
        api, old = cluster.start("api").client, cluster.start("worker")
        wait_for_workers(api, 1)
        job = submit(api, **slow_job(api, folds=12))
        new = cluster.start("worker", upgraded)
        wait_for_workers(api, 2)
        so_far = len(unit_events(old, "unit_ended", job))
        eventually(lambda: len(unit_events(old, "unit_ended", job)) > so_far + 1)
        assert not unit_events(new, "unit_started", job)

        old.stop()
        assert result_of(api, job)["provenance"]["versions"]["scikit-learn"] == OTHER
        by_old, by_new = (
            {it["unit"] for it in unit_events(w, "unit_ended", job)} for w in (old, new)
        )
        assert by_old < by_new


def test_a_model_from_another_version_is_refitted_and_never_loaded(tmp_path, upgraded):
    with Cluster(tmp_path) as cluster:
        api, old = cluster.start("api").client, cluster.start("worker")
        job = finished(api, submit(api, **quick_job(api, refit=True)))
        url, rows = f"/v1/jobs/{job['id']}", {"rows": [{"a": 1, "b": 2, "c": 3}]}
        before, model = ok(api.post(f"{url}/predict", json=rows)), api.get(f"{url}/model").content
        old.stop()
        assert api.post(f"{url}/predict", json=rows).json()["code"] == "no_workers"

        (stored,) = (path for path in cluster.stored_files() if path.read_bytes() == model)
        stored.write_bytes(bytes(len(model)))
        cluster.start("worker", upgraded)
        wait_for_workers(api, 1)
        files = len(cluster.stored_files())
        for _ in range(2):
            after = ok(api.post(f"{url}/predict", json=rows))
            assert after["predictions"] == before["predictions"]
            (check,) = after["checks"]
            assert check["evidence"] == {
                "saved_under": sklearn.__version__,
                "refitted_under": OTHER,
            }
            assert len(cluster.stored_files()) == files + 1
