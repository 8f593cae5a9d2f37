import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from tests.support.calls import ok, refused, run_job, submit, upload
from tests.support.examples import endless_job, frame


def evaluated(api, table, model, **more):
    """The job's address, and its predictions with each row's weight."""
    request = {"dataset_id": upload(api, table), "target_column": "y", "model": {"type": model}}
    url = f"/v1/jobs/{run_job(api, **request, **more)['job_id']}"
    rows = pd.DataFrame(ok(api.get(f"{url}/predictions")))
    return url, rows.assign(w=table["w"][rows["row"]].to_numpy() if "w" in table else 1)


def labelled(rows, labels):
    table = frame(rows, seed=1)
    return table.assign(y=np.array(labels)[pd.qcut(table["y"], len(labels), labels=False)])


def assert_follows(points, x, y):
    """Every point is on the true curve, both ends are kept, and no long hole is left."""
    drawn, true = np.column_stack([points["x"], points["y"]]), np.column_stack([x, y])
    distances = np.abs(drawn[:, None] - true).max(axis=2)
    assert len(drawn) <= 150
    assert max(distances.min(axis=1).max(), distances[0, 0], distances[-1, -1]) < 1e-4
    assert distances.min(axis=0).max() < 0.05


def assert_curves(curves, rows, label, column):
    is_label = rows["actual"] == label
    scored = is_label, rows[column]
    alarms, hits, _ = roc_curve(*scored, sample_weight=rows["w"], drop_intermediate=False)
    precision, recall, _ = precision_recall_curve(*scored, sample_weight=rows["w"])
    assert_follows(curves["roc"], alarms, hits)
    assert_follows(curves["precision_recall"], recall[-2::-1], precision[-2::-1])
    assert curves["share"] == pytest.approx(np.average(is_label, weights=rows["w"]))


def test_weighted_curves_are_scikit_learns_for_all_folds_and_for_one(api):
    table = labelled(900, ["kept", "lost"]).assign(w=np.arange(900) % 4)
    url, every = evaluated(
        api, table, "logistic_regression", weight_column="w", positive_label="kept"
    )
    for query, rows in [({}, every), ({"fold": 2}, every[every["fold"] == 2])]:
        charts = ok(api.get(f"{url}/charts", params=query))
        [curves] = charts["curves"]
        assert_curves(curves, rows, "kept", "probability_kept")
        copies = rows.loc[rows.index.repeat(rows["w"])]
        seen, said = calibration_curve(
            copies["actual"] == "kept", copies["probability_kept"], n_bins=10
        )
        assert curves["calibration"]["x"] == pytest.approx(said, abs=1e-4)
        assert curves["calibration"]["y"] == pytest.approx(seen, abs=1e-4)
        cells = confusion_matrix(copies["actual"], copies["prediction"]).tolist()
        assert charts["confusion"] == {"labels": ["kept", "lost"], "cells": cells}


@pytest.mark.parametrize(
    ("labels", "columns"),
    [([False, True], {True: "score"}), ([3, 20, 100], {n: f"score_{n}" for n in (3, 20, 100)})],
)
def test_decision_scores_give_curves_but_no_calibration(api, labels, columns):
    url, rows = evaluated(api, labelled(90, labels), "svc")
    charts = ok(api.get(f"{url}/charts"))
    for curves, (label, column) in zip(charts["curves"], columns.items(), strict=True):
        assert_curves(curves, rows, label, column)
        assert (curves["label"], curves["calibration"]) == (str(label).lower(), None)


def test_a_fold_of_one_class_has_no_curve(api):
    config = {"cv_type": "leave_one_out"}
    url, _ = evaluated(api, labelled(8, ["a", "b"]), "gaussian_nb", cv_config=config)
    charts = ok(api.get(f"{url}/charts", params={"fold": 1}))
    assert (charts["curves"], np.sum(charts["confusion"]["cells"])) == ([], 1)


def test_rare_classes_share_the_last_line_of_the_confusion_matrix(api):
    url, _ = evaluated(api, labelled(250, [f"c{n:02}" for n in range(25)]), "gaussian_nb")
    charts = ok(api.get(f"{url}/charts"))
    assert charts["confusion"]["labels"][19:] == ["c19", None]
    assert np.sum(charts["confusion"]["cells"], axis=1).tolist() == [10] * 20 + [50]
    assert len(charts["curves"]) == 6
    assert "probability_c00" not in api.get(f"{url}/report").raise_for_status().text


@pytest.fixture(scope="module")
def regression(api):
    table = frame(3000, seed=2).assign(w=np.arange(3000) % 3 + 1)
    table.loc[1234, "y"] = 99
    return evaluated(api, table, "ridge_regression", weight_column="w")


def test_residuals_are_weighted_and_the_sample_has_the_worst_miss(api, regression):
    url, rows = regression
    charts = ok(api.get(f"{url}/charts"))
    heights, edges = np.histogram(rows["actual"] - rows["prediction"], 30, weights=rows["w"])
    assert charts["residuals"] == {"edges": pytest.approx(edges), "heights": heights.tolist()}
    points = set(zip(*charts["sample"].values(), strict=True))
    assert points <= set(zip(rows["actual"], rows["prediction"], strict=True))
    assert len(points) == 500 and 99 in charts["sample"]["x"]


def test_pages_of_a_fold_add_up_to_its_predictions(api, regression):
    url, rows = regression
    items, cursor = [], 0
    while cursor is not None:
        page = ok(api.get(f"{url}/rows", params={"fold": 3, "limit": 200, "cursor": cursor}))
        items, cursor = items + page["items"], page["next_cursor"]
    assert items == rows[rows["fold"] == 3].drop(columns="w").to_dict("records")
    assert page["total"] == 600
    assert ok(api.get(f"{url}/rows", params={"cursor": 2**40}))["items"] == []


@pytest.mark.parametrize("part", ["charts", "rows"])
def test_a_fold_that_does_not_exist_is_named(api, regression, part):
    problem = refused(api.get(f"{regression[0]}/{part}", params={"fold": 6}), 404)
    assert "1 to 5" in problem["detail"]


def test_a_job_without_a_result_has_nothing_to_show(api):
    url = submit(api, **endless_job(api))["links"]["self"]
    ok(api.post(f"{url}/cancel"))
    for part in ("charts", "rows", "report"):
        assert refused(api.get(f"{url}/{part}"), 409)["code"] == "job_canceled"
