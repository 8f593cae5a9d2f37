"""The caller's own estimator through a service, and the same numbers from every driver."""

import asyncio

import msgspec
import pandas as pd
import pytest
import xgboost
from sklearn.base import clone
from sklearn.linear_model import LassoCV

import foldwise
from foldwise.client import AsyncClient, Client, Refused
from tests.engine.generating import case_of
from tests.engine.own_models import Scripted, pipeline
from tests.engine.samples import FEATURES, mixed
from tests.support.calls import ok, refused
from tests.support.processes import serve

pytestmark = pytest.mark.filterwarnings("ignore")

LATE = {"target_column": "late", "feature_columns": FEATURES}
SEEDS = {"dense": range(6), "sparse": (9, 13, 52, 53)}
SEARCH = {"search_space": {"model__C": [1e-4, 1e-3, 1e-2]}, "metric": "log_loss"}
EVERYTHING = LATE | {
    "cv_config": {"cv_type": "nested_cv", "n_folds": 2, "inner_folds": 2},
    "holdouts": {"test": {"fraction": 0.2}},
    "tuning": SEARCH,
    "tune_threshold": True,
    "weight_column": "price",
    "gate": {"min": {"f1": 0.99}},
}


def comparable(result):
    """All of a result but its ids and timings."""
    document = msgspec.to_builtins(result)
    for fold in document["folds"]:
        del fold["fit_seconds"]
    document["checks"] = sorted(document["checks"], key=str)
    provenance = {**document["provenance"], "dataset_id": None, "predictions_dataset_id": None}
    return document | {"job_id": None, "plan_id": None, "provenance": provenance}


@pytest.fixture(scope="module")
def narrow_service(tmp_path_factory):
    """One whose limit puts some generated tables past the sparse line."""
    with serve(tmp_path_factory.mktemp("narrow"), max_dense_cells=2500) as service:
        yield Client(str(service.client.base_url))


@pytest.mark.parametrize(
    ("seed", "form"), [(seed, form) for form, seeds in SEEDS.items() for seed in seeds]
)
def test_the_three_drivers_and_predict_give_the_same_numbers(
    seed, form, client, narrow_service, monkeypatch
):
    case = case_of(seed)
    if form == "sparse":
        client = narrow_service
        monkeypatch.setenv("FOLDWISE_MAX_DENSE_CELLS", "2500")
    on_workers = client.evaluate(case.frame, **case.job)
    here = foldwise.evaluate(case.frame, n_jobs=2, **case.job)
    assert comparable(here) == comparable(on_workers) and here.recipe.matrix == form
    pd.testing.assert_frame_equal(here.predictions_frame(), on_workers.predictions_frame())

    own = case.job | {"model": case.oracle, "preprocessing": []}
    reported = client.evaluate(case.frame, n_jobs=1, **own)
    assert reported.score == pytest.approx(here.score, rel=1e-6)
    assert reported.holdouts["test"].metrics == pytest.approx(here.holdouts["test"].metrics)
    assert len(client.compare([on_workers, reported]).ranking) == 2

    served, oracle = client.predict(on_workers, case.new_rows), reported.final_model()
    if on_workers.classes:
        assert served.iloc[:, 2:].to_numpy() == pytest.approx(oracle.predict_proba(case.new_rows))
    else:
        assert served.prediction.to_numpy() == pytest.approx(oracle.predict(case.new_rows))
    assert list(on_workers.final_model().predict(case.new_rows)) == list(served.prediction)


@pytest.mark.parametrize(
    "job",
    [
        EVERYTHING,
        LATE | {"tuning": SEARCH},
        LATE | {"tuning": SEARCH | {"strategy": "optuna", "n_trials": 2}},
        LATE | {"cv_config": {"cv_type": "nested_cv", "n_folds": 2}},
        LATE | {"holdouts": {"validation": mixed(80, seed=2)}},
    ],
)
def test_the_service_scores_the_callers_fits_as_they_score_in_process(client, job):
    reported = client.evaluate(mixed(), model=pipeline(), n_jobs=1, **job)
    here = foldwise.evaluate(mixed(), model=pipeline(), n_jobs=1, **job)
    assert comparable(reported) == comparable(here)
    assert client.wait(reported.job_id) == reported


@pytest.mark.parametrize("labels", [["1.0", "1"], ["NA", "x"], ["a", "A"], [False, True], [1, 2]])
def test_labels_survive_the_way_there(client, labels):
    frame = mixed().assign(late=lambda it: [labels[is_late] for is_late in it.late == "yes"])
    text = {"column_types": {"late": "text"}} if isinstance(labels[0], str) else {}
    dataset = client.upload(frame, missing_values=[], keep_distinct=["late"], **text)
    results = [
        client.evaluate(dataset, model=pipeline(), positive_label=labels[1], **LATE),
        foldwise.evaluate(mixed(), model=pipeline(), **LATE),
    ]
    assert results[0].score == pytest.approx(results[1].score)


def test_single_precision_survives_it_too(client):
    frame = pd.DataFrame({"x": [0, 1] * 100, "y": [0, 1] * 99 + [1, 0]})
    model = xgboost.XGBClassifier(learning_rate=30, n_estimators=1)
    job = {"target_column": "y", "model": model, "metrics": ["log_loss"]}
    assert client.evaluate(frame, **job).score == foldwise.evaluate(frame, **job).score


def test_on_a_plan_the_estimator_is_fitted_on_the_export_and_checked(api, client):
    by_customer = {"cv_type": "group_k_fold", "group_column": "customer"}
    plan = client.plan(mixed(), target_column="price", cv_config=by_customer)
    result = client.evaluate(plan, model=pipeline(LassoCV()), feature_columns=FEATURES, refit=True)
    assert result.plan_id == plan.id
    assert "inner_folds_ignore_plan" in [check.code for check in result.checks]
    expected = clone(pipeline(LassoCV())).fit(mixed()[FEATURES], mixed().price)
    assert result.final_model()[-1].coef_ == pytest.approx(expected[-1].coef_)

    url = f"/v1/jobs/{result.job_id}"
    for answer in api.get(f"{url}/model"), api.post(f"{url}/predict", json={"rows": [{}]}):
        assert "`final_model()`" in refused(answer, 409)["detail"]
    assert "model" not in ok(api.get(url))["links"]


def test_a_frame_stands_in_for_a_plans_dataset_if_its_rows_and_target_match(client):
    plan = client.plan(mixed().to_csv(index=False).encode(), target_column="price")
    job = {"plan_id": plan.id, "model": Scripted(), "feature_columns": ["plan"], "refit": True}
    frame = mixed().astype({"plan": "category"}).assign(extra=1)
    assert client.evaluate(frame, **job).final_model().seen_[0].equals(frame[["plan"]])
    for other in frame[::-1], frame[1:]:
        with pytest.raises(Refused) as caught:
            client.evaluate(other, **job)
        assert caught.value.code == "frame_mismatch"


def test_fits_are_not_lost_when_the_service_refuses_the_job(client):
    with pytest.raises(Refused) as caught:
        client.evaluate(
            mixed(), model=pipeline(), webhook={"url": "http://localhost"}, **EVERYTHING
        )
    here = foldwise.evaluate(mixed(), model=pipeline(), **EVERYTHING)
    assert comparable(caught.value.result) == comparable(here)


def test_an_estimator_cannot_be_queued(client):
    with pytest.raises(Refused, match="Use `evaluate`"):
        client.submit(mixed(), model=Scripted(), target_column="price")


def test_a_result_fetches_its_files_after_its_client_has_closed(api, tmp_path):
    async def evaluate():
        async with AsyncClient(str(api.base_url)) as client:
            return await client.evaluate(mixed(), model=pipeline(), refit=True, **LATE)

    result = asyncio.run(evaluate())
    result.save_report(tmp_path / "report.html")
    assert "Pipeline" in (tmp_path / "report.html").read_text()
    assert len(result.predictions_frame()) == len(result.final_model().predict(mixed()[FEATURES]))


@pytest.fixture(scope="module")
def sent(api):
    """The request by which the client reports its fits."""
    requests = []
    with Client(str(api.base_url), event_hooks={"request": [requests.append]}) as client:
        client.evaluate(mixed(), model=pipeline(), **EVERYTHING)
    [request] = [it for it in requests if (it.method, it.url.path) == ("POST", "/v1/jobs")]
    return request.content


@pytest.mark.parametrize(
    ("spoil", "pointer"),
    [
        (lambda job: job.pop("caller_fits"), "/caller_fits"),
        (lambda job: job.pop("predictions_dataset_id"), "/predictions_dataset_id"),
        (lambda job: job["caller_fits"]["folds"].pop(), "/caller_fits/folds"),
        (lambda job: job["caller_fits"]["folds"][1].pop("trials"), "/caller_fits/folds/1/trials"),
        (lambda job: job["caller_fits"]["final"].pop("threshold"), "/caller_fits/final/threshold"),
        (
            lambda job: job["caller_fits"].pop("holdout_dataset_ids"),
            "/caller_fits/holdout_dataset_ids",
        ),
        (
            lambda job: job["caller_fits"]["holdout_dataset_ids"].update(
                test=job["predictions_dataset_id"]
            ),
            "/caller_fits/holdout_dataset_ids/test",
        ),
        (lambda job: job.update(model={"type": "svc"}), "/caller_fits"),
    ],
)
def test_records_that_do_not_fit_the_job_are_refused(api, sent, spoil, pointer):
    spoil(job := msgspec.json.decode(sent))
    assert refused(api.post("/v1/jobs", json=job))["errors"][0]["pointer"] == pointer
