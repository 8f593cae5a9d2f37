"""From upload to result, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.calls import ok, run_job, submit, upload
from tests.support.examples import endless_job, frame
from tests.support.processes import serve
from tests.web.browser import (
    PHONE,
    button,
    card,
    cells,
    enter,
    field,
    run,
    unfold,
    upload_file,
    watched_page,
)

pytestmark = pytest.mark.tools

ORDERS = (Path(__file__).parents[2] / "examples/orders.csv").read_bytes()


def result_of(api, job_id):
    return ok(api.get(f"/v1/jobs/{job_id}/result"))


def saved(page, name, folder):
    with page.expect_download() as started:
        button(page, name).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_a_grouped_plan_goes_from_upload_to_result(page, api):
    upload_file(page, "orders.csv", ORDERS)
    assert cells(page, "Columns")[5] == ["amount", "number", "11", "375"]
    enter(page, Method="group_k_fold", Group_column="customer", Folds=4)
    expect(card(page, "Plan")).to_contain_text("Group k-fold by customer, 4 folds")
    previewed = cells(page, "Evidence")
    assert [line[3:5] for line in previewed] == [["45", "15"]] * 4

    job_id = run(page)
    result = result_of(api, job_id)
    auc = result["aggregated_metrics"]["roc_auc"]
    interval = f"{auc['interval']['low']:.3f} to {auc['interval']['high']:.3f}"
    expect(card(page, "Scores")).to_contain_text(f"{auc['mean']:.3f}95% interval {interval}")
    assert cells(page, "Evidence") == previewed
    for title in ("ROC", "Precision-recall", "Calibration", "Confusion matrix"):
        expect(card(page, "Predictions").locator("figcaption", has_text=title)).to_be_visible()

    enter(page, Fold="3")
    page.reload()
    button(page, "Next").click()
    expect(card(page, "Predictions")).to_contain_text("11 to 20")
    tested = ok(api.get(f"/v1/plans/{result['plan_id']}/folds/3"))["test_indices"]
    expect(page.get_by_role("cell", name=str(tested[19]), exact=True).last).to_be_visible()
    assert [int(line[0]) for line in cells(page, "Predictions")] == tested[10:20]


def test_a_temporal_nested_job_shows_each_folds_threshold(page, api):
    upload_file(page, "orders.csv", ORDERS)
    enter(page, Method="nested_cv", Nested_split_policy="time_series_split", Clock="ordered_at")
    enter(page, Outer_folds=3, Inner_folds=2, **{"Gap (rows)": 4})
    expect(card(page, "Plan")).to_contain_text("3 outer and 2 inner folds")
    enter(page, Show_inner_folds=True)
    assert [line[0] for line in cells(page, "Evidence")][:4] == ["Fold 1", "1.1", "1.2", "Fold 2"]
    enter(page, Preprocessing="standard_scaler")
    enter(page, Mode="advanced", Search_space="C")
    enter(page, Values_of_C="0.01, 1.0", Tune_the_decision_threshold=True)
    unfold(page, "Gate")
    enter(page, Gate_metric="roc_auc", At_least=0.99)

    result = result_of(api, run(page))
    assert result["cv_config"]["gap"] == 4
    expect(card(page, "Scores")).not_to_contain_text("Interval of the mean")
    assert [line[1:3] for line in cells(page, "Choices")] == [
        [f"C={fold['best_params']['C']}", f"{fold['threshold_selection']['threshold']:.3f}"]
        for fold in result["nested_cv"]["folds"]
    ]
    final = result["nested_cv"]["threshold_selection"]["threshold"]
    expect(card(page, "Final search")).to_contain_text(f"{final:.3f}")
    expect(page.get_by_role("heading", level=2).first).to_contain_text("Failed the gate")


def test_markup_in_names_and_labels_stays_text(page, browser, tmp_path):
    target, group = "</script><u>y</u>", '<u title="x">`shop`</u>'
    labels = ["<u>no</u>", "<img src=x onerror=alert(1)>"]
    table = frame(60, seed=3)
    table[group] = [f"<u>{row % 12}</u>" for row in range(60)]
    table[target] = [labels[is_high] for is_high in table.pop("y") > 0]
    upload_file(page, "<u>file</u>.csv", table.to_csv(index=False).encode())
    expect(page.get_by_role("heading", level=1)).to_have_text("<u>file</u>.csv")
    enter(page, Method="group_k_fold", Group_column=group, Folds=50)
    expect(page.get_by_role("alert")).to_contain_text("12 groups")
    assert not page.locator("u, main img").count()
    enter(page, Folds=3)
    run(page)

    with watched_page(browser, offline=True) as report:
        report.goto(saved(page, "Report", tmp_path).as_uri())
        for view in (page, report):
            enter(view, Fold="2")
            expect(card(view, "Predictions")).to_contain_text("20 out-of-fold predictions")
            expect(view.get_by_role("heading", level=1)).to_contain_text(target)
            assert {line[2] for line in cells(view, "Predictions")} == set(labels)
            assert not view.locator("u, main img").count()
        for title in ("Scores", "Split policy", "Predictions"):
            assert card(report, title).inner_text() == card(page, title).inner_text()
        assert report.title().startswith(target)


@pytest.mark.parametrize("classes", [3, 12])
def test_long_names_and_many_columns_leave_the_numbers_in_sight(page, classes):
    table = frame(120, seed=5)
    table = table.assign(**{f"{'long_' * 30}{n}": table["a"] + n for n in range(30)})
    table["y"] = [f"Pygoscelis_antarctica_number_{row % classes}" for row in range(120)]
    table["y"] = table.pop("y")
    upload_file(page, "wide.csv", table.to_csv(index=False).encode())

    def assert_all_in_sight(name):
        scroller = page.get_by_role("group", name=name, exact=True)
        hidden = scroller.evaluate("it => it.scrollWidth - it.clientWidth")
        assert hidden == 0, name

    assert_all_in_sight("Columns")
    enter(page, Model="gaussian_nb")
    run(page)
    assert_all_in_sight("Evidence")
    assert_all_in_sight("Confusion matrix")
    expect(page.locator(".confusion tbody tr").last).to_contain_text("antarctica_number_")
    assert page.locator(".confusion tbody tr").first.bounding_box()["height"] < 60
    assert "long_" not in card(page, "Recipe and provenance").inner_text()


def test_a_rare_class_is_not_rounded_away(page):
    table = frame(2000, seed=6).assign(y=["rare"] * 5 + ["usual"] * 1995)
    upload_file(page, "rare.csv", table.to_csv(index=False).encode())
    assert cells(page, "Evidence")[0][-1].split() == ["rare:", "<1%", "usual:", ">99%"]


def test_a_running_job_can_be_canceled(page, api):
    job = submit(api, **endless_job(api))
    try:
        page.goto(f"/#/jobs/{job['id']}")
        expect(page.get_by_role("status")).to_contain_text("running")
        button(page, "Cancel").click()
        expect(page.get_by_role("status")).to_contain_text("canceled")
    finally:
        api.delete(job["links"]["self"])


def test_jobs_picked_from_the_list_are_compared(page, api):
    request = {"dataset_id": upload(api, frame()), "target_column": "y"}
    models = ("dummy_regressor", "ridge_regression")
    request["gate"] = {"beat_baseline": True}
    ids = [run_job(api, **request, model={"type": model})["job_id"] for model in models]
    page.get_by_role("link", name="Jobs").click()
    for job_id in ids:
        field(page, f"Compare job {job_id}").check()
    button(page, "Compare").click()
    enter(page, Metric="r2")
    page.reload()
    [pair] = ok(api.post("/v1/comparisons", json={"job_ids": ids, "metric": "r2"}))["pairs"]
    assert cells(page, "Differences")[0][1] == f"{pair['mean_difference']:.3f}"
    assert cells(page, "Ranking")[0][1].startswith("A Ridge regression")
    assert ["failed gate" in line[2] for line in cells(page, "Ranking")] == [False, True]


def test_a_keyboard_is_enough_and_a_phone_is_wide_enough(page):
    def tab_to(control):
        control.wait_for()
        for _ in range(60):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                break
        expect(control).to_be_focused(timeout=1)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    page.set_viewport_size(PHONE)
    tab_to(button(page, "Use the example"))
    page.keyboard.press("Enter")
    tab_to(field(page, "Target"))
    page.keyboard.type("distance")
    tab_to(button(page, "Run"))
    page.keyboard.press("Enter")
    tab_to(field(page, "Fold"))
    expect(page.get_by_role("img", name="Predicted against actual")).to_be_visible()


def test_everything_works_behind_an_api_key(browser, tmp_path):
    key = "a-key-that-is-long-enough"
    with serve(tmp_path, api_keys=f"team:{key}") as service, watched_page(browser) as page:
        urls = []
        page.on("request", lambda request: urls.append(request.url))
        page.goto(str(service.client.base_url))
        enter(page, API_key="wrong")
        button(page, "Continue").click()
        expect(page.get_by_role("alert")).to_contain_text("not accepted")
        enter(page, API_key=key)
        button(page, "Continue").click()
        button(page, "Use the example").click()
        unfold(page, "Holdouts")
        enter(page, Test_holdout=0.2, Model="random_forest_classifier")
        button(page, "Copy as curl").click()
        expect(page.locator("pre")).to_contain_text("$FOLDWISE_API_KEY")
        run(page)

        assert saved(page, "Predictions", tmp_path).read_text().startswith("row,fold,actual")
        assert saved(page, "Model", tmp_path).read_bytes().startswith(b"PK")
        assert key not in saved(page, "Report", tmp_path).read_text()
        assert any(url.endswith("/events") for url in urls)
        assert not any(key in url for url in urls)
        button(page, "Forget key").click()
        expect(field(page, "API key")).to_be_visible()
