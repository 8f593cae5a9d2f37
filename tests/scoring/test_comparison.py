import numpy as np
import pytest
from scipy import stats

from tests.engine.samples import FEATURES, mixed
from tests.support.calls import run_job, upload


def ridge(api, alpha=1, **fields):
    job = {"target_column": "price", "feature_columns": FEATURES, "cv_config": {"n_folds": 6}}
    model = {"type": "ridge_regression", "params": {"alpha": alpha}}
    return run_job(api, dataset_id=upload(api, mixed()), model=model, **job | fields)


def compare(api, *results, **fields):
    return api.post("/v1/comparisons", json={"job_ids": [r["job_id"] for r in results], **fields})


def test_differences_match_an_independent_calculation(api):
    results = [ridge(api, alpha) for alpha in (300, 1, 30)]
    comparison = compare(api, *results).json()
    scores = {r["job_id"]: np.array([f["metrics"]["mse"] for f in r["folds"]]) for r in results}
    ids = list(scores)
    assert [each["job_id"] for each in comparison["ranking"]] == sorted(
        ids, key=lambda i: scores[i].mean()
    )
    pairs = comparison["pairs"]
    assert [(pair["a"], pair["b"]) for pair in pairs] == [
        (ids[0], ids[1]),
        (ids[0], ids[2]),
        (ids[1], ids[2]),
    ]
    for pair in pairs:
        differences = scores[pair["a"]] - scores[pair["b"]]
        error = np.sqrt((1 / 6 + 25 / 125) * differences.var(ddof=1))
        t = differences.mean() / error
        assert (pair["t"], pair["p_value"]) == pytest.approx((t, 2 * stats.t.sf(abs(t), 5)))
        interval = stats.t.interval(0.95, 5, differences.mean(), error)
        assert (pair["interval"]["low"], pair["interval"]["high"]) == pytest.approx(interval)
    pairs.sort(key=lambda pair: pair["p_value"])
    holm = np.maximum.accumulate(np.array([pair["p_value"] for pair in pairs]) * [3, 2, 1])
    assert [pair["p_adjusted"] for pair in pairs] == pytest.approx(np.minimum(holm, 1))


def test_equal_jobs_share_a_rank_and_get_no_test(api):
    comparison = compare(api, ridge(api), ridge(api), metric="r2").json()
    assert [each["rank"] for each in comparison["ranking"]] == [1, 1]
    (pair,) = comparison["pairs"]
    assert (pair["mean_difference"], pair["t"], pair["interval"]) == (0, None, None)


def test_temporal_jobs_are_ranked_but_not_tested(api):
    results = [ridge(api, alpha, cv_config={"cv_type": "time_series_split"}) for alpha in (1, 99)]
    comparison = compare(api, *results).json()
    assert comparison["pairs"][0]["p_value"] is None
    assert [check["code"] for check in comparison["checks"]] == ["no_interval"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"cv_config": {"n_folds": 6, "random_state": 1}}, "fingerprint"),
        ({"target_column": "age", "feature_columns": ["city"]}, "target"),
        ({"weight_column": "age", "feature_columns": ["city"]}, "weight"),
        ({"tuning": {"search_space": {"alpha": [1, 2]}}}, "selection_bias"),
        ({"metrics": ["mae"]}, "did not compute `mse`"),
    ],
)
def test_jobs_that_differ_in_more_than_their_recipe_are_refused(api, change, cause):
    answer = compare(api, ridge(api), ridge(api, **change))
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
