import asyncio
import pickle
import sys

import anyio
import msgspec
import numpy as np
import pytest

from foldwise import AsyncClient, Client
from foldwise.client import JobFailed, Refused, Result, requests
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.jobs import JobRequest
from foldwise.contract.plans import CvConfig, PlanRequest
from tests.support.calls import ok
from tests.support.examples import endless_job, frame, quick_job
from tests.support.processes import serve
from tests.toolbox.running import output_of


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("from foldwise import Client", "sklearn litestar pandas numpy pyarrow redis"),
        ("import foldwise.cli", "sklearn litestar pandas numpy pyarrow httpx rich yaml msgspec"),
    ],
)
def test_importing_loads_nothing_heavy(statement, unwanted):
    loaded = output_of(
        [sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"], None
    )
    assert not set(loaded.split()) & set(unwanted.split())


@pytest.mark.parametrize(
    ("keywords", "request_type"),
    [
        (requests.ReadFields, ReadOptions),
        (requests.PlanFields, PlanRequest),
        (requests.JobFields, JobRequest),
    ],
)
def test_every_field_of_the_api_is_a_keyword(keywords, request_type):
    # The client fills in the one, and uploads the other.
    fields = set(request_type.__struct_fields__) - {"caller_fits"}
    assert keywords.__optional_keys__ - {"predictions"} == fields


def test_a_result_is_the_services_and_its_frames_hold_its_numbers(api, client):
    result = client.evaluate(**quick_job(api), cv_config=CvConfig(n_folds=3))
    sent = ok(api.get(f"/v1/jobs/{result.job_id}/result"))
    assert msgspec.json.decode(msgspec.json.encode(result)) == sent

    mse, metrics = sent["aggregated_metrics"]["mse"], result.metrics_frame()
    assert result.score == mse["mean"] == metrics.loc["mse", "mean"]
    assert metrics.loc["mse", "high"] == mse["interval"]["high"]
    assert metrics.loc["mae", "baseline"] == sent["baseline"]["metrics"]["mae"]
    assert result.folds_frame().loc[3, "r2"] == sent["folds"][2]["metrics"]["r2"]

    sent["cv_config"]["from_a_later_release"] = 1
    assert msgspec.convert(sent, Result) == result


def test_numpy_values_are_sent_as_numbers(api, client):
    tuning = {"search_space": {"alpha": np.logspace(0, 6, 2)}}
    result = client.evaluate(**quick_job(api), cv_config={"n_folds": np.int8(3)}, tuning=tuning)
    assert [trial.params["alpha"] for trial in result.tuning.trials] == [1, 1e6]


@pytest.mark.parametrize("value", [float("nan"), np.float32("inf"), object()])
def test_what_json_cannot_say_is_not_sent_as_null(client, value):
    with pytest.raises(Refused, match="plain JSON"):
        client.evaluate(plan_id="p", model={"type": "svc", "params": {"class_weight": value}})


def test_predictions_and_comparisons_come_as_frames(client):
    table = frame()
    plan = client.plan(table, target_column="y")
    dummy = client.evaluate(plan, model="dummy_regressor", refit=True)
    ridge = client.wait(client.submit(plan, model="ridge_regression").id)

    errors = client.predictions(ridge).eval("(actual - prediction) ** 2")
    assert errors.mean() == pytest.approx(ridge.aggregated_metrics["mse"].pooled)
    new = client.predict(dummy, table.head(2))
    assert new.prediction.tolist() == pytest.approx([table.y.mean()] * 2)
    comparison = client.compare([dummy, ridge])
    assert comparison.ranking_frame().job_id.tolist() == [ridge.job_id, dummy.job_id]
    assert comparison.pairs_frame().mean_difference[0] == pytest.approx(dummy.score - ridge.score)


def test_a_refusal_carries_the_services_words(api, client):
    request = quick_job(api, cv_config={"folds": 3})
    with pytest.raises(Refused, match="Did you mean `n_folds`") as refusal:
        client.evaluate(**request)
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.code, error.pointer, error.status) == ("unknown_field", "/cv_config/folds", 422)


@pytest.mark.parametrize("job_id", ["", "..", "a/b", "?limit=1"])
def test_an_odd_id_is_only_an_id(client, job_id):
    with pytest.raises(Refused) as refusal:
        client.get_job(job_id)
    assert refusal.value.status == 404


def test_a_job_that_fails_or_is_canceled_raises(api, client):
    with pytest.raises(JobFailed) as failure:
        client.evaluate(**endless_job(api, timeout=0.2))
    assert failure.value.code == "timeout"
    with pytest.raises(JobFailed, match="canceled"):
        client.wait(client.cancel(client.submit(**endless_job(api))))


def test_jobs_are_listed_across_pages_and_deleted(api, client, monkeypatch):
    monkeypatch.setattr("foldwise.client.evaluating.LARGEST_PAGE", 2)
    request = quick_job(api)
    jobs = [client.submit(**request) for _ in range(4)]
    client.delete(jobs.pop())
    assert [job.id for job in client.jobs(3)] == [job.id for job in reversed(jobs)]
    client.delete(client.get_dataset(request["dataset_id"]), cascade=True)
    assert not {job.id for job in jobs} & {job.id for job in client.jobs()}


def test_ctrl_c_cancels_the_job(api, client):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.evaluate(**endless_job(api), progress=interrupt)
    assert client.jobs(1)[0].status == "canceled"


def test_the_async_client_gives_the_same_results(url, client):
    table, request = frame(), {"target_column": "y", "model": "ridge_regression"}

    async def both():
        async with AsyncClient(url) as other:
            return await asyncio.gather(*(other.evaluate(table, **request) for _ in range(2)))

    assert {it.score for it in asyncio.run(both())} == {client.evaluate(table, **request).score}


@pytest.mark.parametrize("library", ["asyncio", "anyio"])
def test_canceling_the_task_cancels_the_job(api, url, client, library):
    request = endless_job(api)

    async def evaluate():
        async with AsyncClient(url) as other:
            with anyio.CancelScope() as scope:
                canceler = scope if library == "anyio" else asyncio.current_task()
                await other.evaluate(**request, progress=lambda _: canceler.cancel())

    async def run():
        await asyncio.wait([asyncio.create_task(evaluate())])

    asyncio.run(run())
    [job] = client.jobs(1)
    assert (job.dataset_id, job.status) == (request["dataset_id"], "canceled")


def test_a_guarded_service_gets_the_key_and_can_refuse_a_large_file(tmp_path, monkeypatch):
    key = "a-key-for-the-client-test"
    with serve(tmp_path, api_keys=key, max_upload_bytes=1000, cores=1) as service:
        monkeypatch.setenv("FOLDWISE_URL", str(service.client.base_url))
        monkeypatch.setenv("FOLDWISE_API_KEY", f"{key}\n")
        with Client() as client, Client(api_key="") as stranger:
            assert client.jobs() == []
            with pytest.raises(Refused, match="FOLDWISE_MAX_UPLOAD_BYTES"):
                client.upload(b"1,2\n" * 5_000_000)
            with pytest.raises(Refused) as refusal:
                stranger.jobs()
            assert refusal.value.status == 401
