import numpy as np
import pandas as pd
import pytest

from tests.support.calls import ok, plan, refused, upload


def events(rows):
    rng = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "at": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.permutation(rows), "h"),
            "shop": rng.integers(20, size=rows),
            "y": rng.normal(size=rows),
        }
    )


def preview(api, table, **request):
    request |= {"dataset_id": upload(api, table), "target_column": "y"}
    return ok(api.post("/v1/plans/preview", json=request), 200), request


def stretches(band):
    """The role and size of each stretch of an exact band."""
    return [
        (role, counts[index])
        for index in range(len(band["edges"]) - 1)
        for role, counts in band["counts"].items()
        if counts[index]
    ]


def assert_draws(band, fold, order):
    for side in ("train", "test"):
        places = np.flatnonzero(np.isin(order, fold[f"{side}_indices"]))
        assert band["counts"][side] == np.histogram(places, band["edges"])[0].tolist()
    assert np.array_equal(np.sum(list(band["counts"].values()), axis=0), np.diff(band["edges"]))
    assert (band["edges"][0], band["edges"][-1]) == (0, len(order))
    assert len(band["edges"]) <= 201
    for inner in zip(band["inner_splits"], fold["inner_splits"], strict=True):
        assert_draws(*inner, order)


@pytest.mark.parametrize("rows", [120, 5000])
@pytest.mark.parametrize(
    ("config", "order", "column"),
    [
        ({"cv_type": "nested_cv"}, "dataset", None),
        ({"cv_type": "shuffle_split"}, "dataset", None),
        ({"cv_type": "group_k_fold", "group_column": "shop"}, "group", "shop"),
        ({"cv_type": "nested_cv", "cv_nested_type": "time_series_split", "gap": 2}, "time", "at"),
    ],
)
def test_bands_count_the_rows_of_the_real_folds(api, rows, config, order, column):
    table = events(rows)
    table.loc[::17, "y"] = np.nan
    holdouts = {"test": {"fraction": 0.1}}
    shown, request = preview(
        api, table, cv_config=config, holdouts=holdouts, missing_target="exclude"
    )
    real, picture = plan(api, **request), shown["picture"]
    kept = table.dropna()
    ordered = kept.sort_values(column, kind="stable").index if column else kept.index

    assert (picture["order"], picture["rows"]) == (order, len(kept))
    for level in ("folds", "final_splits"):
        for band, fold in zip(picture[level], real[level], strict=True):
            assert_draws(band, fold, ordered)
            assert sum(band["counts"]["test_holdout"]) == real["holdouts"]["test"]["rows"]
    assert ok(api.get(f"/v1/plans/{real['id']}/picture")) == picture


def test_a_temporal_band_is_exact_however_small_its_gap(api):
    config = {"cv_type": "time_series_split", "gap": 1, "test_size": 100, "max_train_size": 500}
    shown, _ = preview(api, events(10_000), cv_config=config, holdouts={"test": {"fraction": 0.1}})
    assert stretches(shown["picture"]["folds"][0]) == [
        ("unused", 7998),
        ("train", 500),
        ("gap", 1),
        ("test", 100),
        ("unused", 400),
        ("gap", 1),
        ("test_holdout", 1000),
    ]
    for tick in shown["picture"]["ticks"]:
        hours = pd.Timestamp(tick["moment"]) - pd.Timestamp("2025-01-01")
        assert hours == pd.Timedelta(hours=tick["position"])
    assert len(shown["picture"]["ticks"]) == 7


def test_a_supplied_holdout_takes_no_row_of_the_picture(api):
    holdouts = {"test": {"dataset_id": upload(api, events(31))}}
    shown, _ = preview(api, events(40), holdouts=holdouts)
    assert set(shown["picture"]["folds"][0]["counts"]) == {"train", "test"}


def test_only_the_first_of_many_folds_are_drawn(api):
    shown, _ = preview(api, events(70), cv_config={"cv_type": "leave_one_out"})
    assert (len(shown["plan"]["folds"]), len(shown["picture"]["folds"])) == (70, 50)


def test_a_preview_stores_no_plan_and_removes_none(api):
    shown, request = preview(api, events(33))
    url = f"/v1/plans/{shown['plan']['id']}"
    refused(api.get(url), 404)
    assert plan(api, **request)["fingerprint"] == shown["plan"]["fingerprint"]
    ok(api.post("/v1/plans/preview", json=request))
    ok(api.get(url))


def test_a_preview_is_refused_as_the_plan_would_be(api):
    request = {"dataset_id": upload(api, events(9)), "cv_config": {"n_folds": 10}}
    problem = refused(api.post("/v1/plans/preview", json=request))
    assert problem == refused(api.post("/v1/plans", json=request))
