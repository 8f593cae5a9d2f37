import subprocess

import pytest

from tests.support.calls import finished, ok, plan, refused, run_job, submit, upload
from tests.support.cluster import Cluster, fit_outcomes, wait_for_fit
from tests.support.examples import endless_job, frame, quick_job
from tests.support.processes import eventually


def files_of(guarded, *ids):
    files = (guarded.service.data_dir / "blobs").glob("*/red/*/*")
    return [path for path in files if path.name.startswith(ids)]


def test_a_dataset_that_a_job_uses_goes_only_with_cascade_and_then_leaves_nothing(guarded):
    api = guarded.red
    job = finished(api, submit(api, **quick_job(api, refit=True)))
    links, ids = job["links"], (job["id"], job["plan_id"], job["dataset_id"])
    for used in ("dataset", "plan"):
        assert job["id"] in refused(api.delete(links[used]), 409)["detail"]
    assert len(files_of(guarded, *ids)) == 5

    assert api.delete(links["dataset"], params={"cascade": True}).status_code == 204
    assert not files_of(guarded, *ids)
    for gone in ("dataset", "plan", "self", "result", "model"):
        refused(api.get(links[gone]), 404)
    refused(api.delete(links["dataset"]), 404)


def test_deleted_values_leave_the_private_redis_log_too(guarded):
    api, table = guarded.red, frame().assign(y=["a-rare-label", "other"] * 30)
    job = run_job(
        api, dataset_id=upload(api, table), target_column="y", model={"type": "gaussian_nb"}
    )

    def on_disk():
        search = ["grep", "-rqs", "a-rare-label", guarded.service.data_dir / "redis"]
        return subprocess.run(search).returncode != 1

    assert on_disk()
    api.delete(f"/v1/datasets/{job['provenance']['dataset_id']}?cascade=true")
    eventually(lambda: not on_disk())


def test_a_holdout_is_in_use_too(guarded):
    api = guarded.red
    holdout = upload(api, frame())
    job = submit(api, **quick_job(api, holdouts={"test": {"dataset_id": holdout}}))
    refused(api.delete(f"/v1/datasets/{holdout}"), 409)
    assert api.delete(job["links"]["self"]).status_code == 204
    assert api.delete(f"/v1/datasets/{holdout}").status_code == 204
    refused(api.get(job["links"]["plan"]), 404)
    ok(api.get(job["links"]["dataset"]))


def test_deleting_a_running_job_stops_it(guarded):
    api = guarded.red
    job = submit(api, **endless_job(api))
    wait_for_fit(guarded.service, job)
    assert api.delete(job["links"]["self"]).status_code == 204
    assert set(eventually(lambda: fit_outcomes(guarded.service, job))) == {"lost"}


def test_a_download_that_broke_off_holds_no_deleted_file(guarded):
    api = guarded.red
    dataset = upload(api, "x\n" + "1\n2\n" * 20_000)
    made = plan(api, dataset_id=dataset, cv_config={"n_folds": 200})
    with api.stream("GET", made["links"]["export"]) as download:
        next(download.iter_bytes())
    mapped_files = guarded.service.part("api").memory_maps
    assert made["id"] in str(mapped_files())
    api.delete(f"/v1/datasets/{dataset}")
    eventually(lambda: made["id"] not in str(mapped_files()))


def test_a_deleted_dataset_can_be_uploaded_and_used_again(guarded):
    api, table = guarded.red, frame()
    for _ in range(2):
        request = quick_job(api, dataset_id=upload(api, table))
        assert run_job(api, **request)
        assert api.delete(f"/v1/datasets/{request['dataset_id']}?cascade=true").status_code == 204


@pytest.mark.faults
def test_retention_deletes_what_is_old_but_nothing_that_a_job_still_needs(tmp_path):
    with Cluster(tmp_path, retention_days=3 / 86_400, cores=3) as cluster:
        api, _ = cluster.start("api").client, cluster.start("worker")
        running = submit(api, **endless_job(api, folds=2))
        old = finished(api, submit(api, **quick_job(api)))
        plan(api, dataset_id=old["dataset_id"])
        eventually(lambda: api.get(old["links"]["dataset"]).status_code == 404)
        assert [job["id"] for job in ok(api.get("/v1/jobs"))["items"]] == [running["id"]]
        assert [it["id"] for it in ok(api.get("/v1/plans"))["items"]] == [running["plan_id"]]

        api.post(f"/v1/jobs/{running['id']}/cancel")
        eventually(lambda: not cluster.stored_files())
