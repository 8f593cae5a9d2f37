"""Write `formats/v<N>`: a small data folder in the present format, and what it must answer.

Run `python -m tests.store.write_data_folder` once for each new format version. A folder that has
been released is never written again: every later foldwise must open it.
"""

import json
import shutil
import tempfile
from pathlib import Path

import redis
from sklearn.linear_model import Ridge

from foldwise import Client
from foldwise.store.store import FORMAT
from tests.support.calls import finished, ok, plan, result_of, submit, upload
from tests.support.examples import frame
from tests.support.processes import compact_redis_log, serve

FOLDER = Path(__file__).parent / "formats" / f"v{FORMAT}"
ROWS = {"rows": [{"a": 1, "b": None, "c": 0.5, "city": "Oslo", "member": True}]}


def table(seed):
    rows = frame(rows=40, seed=seed).round(3)
    return rows.assign(
        b=rows.b.mask(rows.index % 9 == 0),
        city=["Oslo", "Lima", "Łódź", "Pune"] * 10,
        member=rows.index % 3 == 0,
        customer=[f"{seed}-{row // 4}" for row in rows.index],
        day=[f"2024-{1 + row // 20:02}-{1 + row % 20:02}" for row in rows.index],
        label=["yes", "no"] * 20,
    ).to_csv(index=False)


def fill(api):
    """The requests to repeat with their answers, and a job that succeeded with its request."""
    dataset, holdout = upload(api, table(1)), upload(api, table(2))
    common = {"dataset_id": dataset, "feature_columns": ["a", "b", "c", "city", "member"]}
    ridge = common | {"target_column": "y", "model": {"type": "ridge_regression"}}
    grouped = {"cv_type": "nested_cv", "cv_nested_type": "group_k_fold", "group_column": "customer"}
    nested = common | {
        "target_column": "label",
        "cv_config": grouped | {"n_folds": 2},
        "holdouts": {"test": {"dataset_id": holdout}},
        "model": {"type": "logistic_regression"},
        "tuning": {"search_space": {"C": [0.1, 1]}},
        "tune_threshold": True,
    }
    poisson = {"type": "hist_gradient_boosting_regressor", "params": {"loss": "poisson"}}
    jobs = [finished(api, submit(api, **it)) for it in (ridge, nested, ridge | {"model": poisson})]
    assert [job["status"] for job in jobs] == ["succeeded", "succeeded", "failed"]
    own = ridge | {"model": Ridge(), "feature_columns": ["a", "c"]}
    jobs.insert(2, ok(api.get(f"/v1/jobs/{Client(str(api.base_url)).evaluate(**own).job_id}")))
    temporal = plan(api, dataset_id=dataset, cv_config={"cv_type": "time_series_split"})

    urls = {
        "/v1/datasets",
        "/v1/plans",
        temporal["links"]["self"],
        *(job["links"]["self"] for job in jobs),
    }
    urls |= {job["links"][page] for job in jobs[:3] for page in ("plan", "result", "predictions")}
    calls = [{"method": "GET", "url": url} for url in sorted(urls)]
    calls.append({"method": "POST", "url": f"/v1/jobs/{jobs[1]['id']}/predict", "json": ROWS})
    return [[call, ok(api.request(**call))] for call in calls], jobs[0], ridge


def main():
    with tempfile.TemporaryDirectory() as folder, serve(folder) as service:
        api = service.client
        answers, twin, request = fill(api)
        service.part("worker").suspend()
        waiting = submit(api, **request)["links"]["result"]
        scores = {"aggregated_metrics": result_of(api, twin)["aggregated_metrics"]}
        answers.append(
            [{"method": "GET", "url": waiting, "headers": {"Prefer": "wait=200"}}, scores]
        )

        with redis.Redis(unix_socket_path=str(service.data_dir / "redis" / "socket")) as client:
            client.delete("foldwise:workers")  # it holds this machine's name
        compact_redis_log(service)
        service.kill()
        shutil.rmtree(FOLDER, ignore_errors=True)
        unwanted = shutil.ignore_patterns("socket", "server.log", "uploads")
        shutil.copytree(service.data_dir, FOLDER / "data", ignore=unwanted)
    (FOLDER / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main()
