import pytest

from tests.support.calls import finished, ok, result_of, run_job, submit, upload
from tests.support.cluster import Cluster, moto_bucket, unit_events, wait_for_workers
from tests.support.examples import frame, quick_job, scores, slow_job
from tests.support.processes import eventually

pytestmark = pytest.mark.faults


def test_two_apis_and_two_workers_share_only_redis_and_s3(tmp_path, api):
    with moto_bucket() as (variables, bucket), Cluster(tmp_path, variables) as cluster:
        parts = [cluster.start(command) for command in ("api", "api", "worker", "worker")]
        one, other = parts[0].client, parts[1].client
        wait_for_workers(one, 2)

        request = slow_job(one, seed=1, refit=True)
        job = submit(other, **request)
        assert scores(result_of(one, job)) == scores(run_job(api, **slow_job(api, seed=1)))
        assert all(unit_events(worker, "unit_ended", job) for worker in parts[2:])
        assert ok(
            other.post(f"/v1/jobs/{job['id']}/predict", json={"dataset_id": request["dataset_id"]})
        )

        # Large enough for a multipart upload, and for scratch that does not fit in Redis.
        large = quick_job(other, dataset_id=upload(one, frame(400_000)))
        assert finished(one, submit(other, **large))["status"] == "succeeded"

        def copies():
            return [path for part in parts for path in part.data_dir.rglob("*") if path.is_file()]

        assert copies() and bucket.list().collect()
        for dataset in ok(one.get("/v1/datasets"))["items"]:
            assert one.delete(dataset["links"]["self"], params={"cascade": True}).status_code == 204
        assert not bucket.list().collect()
        eventually(lambda: not copies())
        assert not cluster.storage.exists()
