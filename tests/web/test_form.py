"""The form shows the right fields, sends what they say, and puts each error beside its cause."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.calls import ok, result_of, upload
from tests.support.examples import frame, scores
from tests.support.processes import environment
from tests.web.browser import button, card, cells, enter, field, run, unfold, upload_file

pytestmark = pytest.mark.tools


@pytest.fixture
def form(page):
    button(page, "Use the example").click()
    cells(page, "Evidence")
    return page


def assert_blames(page, label, words):
    expect(field(page, label)).to_have_accessible_description(re.compile(words))
    expect(field(page, label)).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_be_visible()


def test_an_invalid_setting_is_explained_beside_its_field(form, api):
    before = ok(api.get("/v1/plans")), ok(api.get("/v1/jobs"))
    enter(form, Folds=61)
    assert_blames(form, "Folds", "60 groups")
    button(form, "Run").click()
    expect(field(form, "Folds")).to_be_focused()
    enter(form, Folds="few")
    assert_blames(form, "Folds", "few")
    enter(form, Folds=3, Group_column="")
    assert_blames(form, "Group column", "needs group_column")
    enter(form, Group_column="customer")
    expect(form.get_by_role("alert")).to_have_count(0)

    unfold(form, "Parameters")
    enter(form, C=-1)
    unfold(form, "Parameters")
    button(form, "Run").click()
    assert_blames(form, "C", "-1")
    expect(field(form, "C")).to_be_focused()
    assert ok(api.get("/v1/jobs")) == before[1]
    assert ok(api.get("/v1/plans")) == before[0]


def test_fields_follow_the_method(form):
    expect(field(form, "Fold split seed")).to_be_visible()
    enter(form, Shuffle=False)
    expect(field(form, "Fold split seed")).to_have_count(0)
    enter(form, Method="shuffle_split")
    expect(field(form, "Fold split seed")).to_be_visible()
    enter(form, Method="time_series_split")
    expect(field(form, "Shuffle")).to_be_disabled()
    for label in ("Clock", "Gap (rows)", "Test size (rows)", "Window (rows)"):
        expect(field(form, label)).to_be_visible()
    for label in ("Group column", "Fold split seed", "Inner folds", "Search space"):
        expect(field(form, label)).to_have_count(0)


def test_no_method_is_sent_a_setting_that_another_left_behind(form, api):
    catalog = ok(api.get("/v1/catalog"))
    enter(form, Fold_split_seed=7, Repeats=2)
    choices = [{"Method": it["name"]} for it in catalog["methods"] if it["name"] != "predefined"]
    choices += [{"Nested_split_policy": name} for name in catalog["policies"][1:]]
    for choice in choices:
        with form.expect_response("**/v1/plans/preview") as answer:
            enter(form, **choice)
        assert answer.value.ok, (choice, answer.value.text())


def sent(page):
    with page.expect_request(lambda it: it.url.endswith("/v1/jobs")) as request:
        button(page, "Run").click()
    return request.value.post_data_json


def test_a_step_or_a_search_is_sent_as_soon_as_it_is_on_show(form):
    second = field(form, "Preprocessing, step 2")
    second.focus()
    for _ in range(3):
        form.keyboard.press("ArrowDown")
    expect(second).to_be_focused()
    expect(field(form, "Preprocessing, step 3")).to_have_value("")
    second.select_option("simple_imputer")
    unfold(form, "Parameters")
    enter(form, C=3, Mode="advanced", Search_space="C", Values_of_C=".5, 2")
    expect(field(form, "C")).to_be_disabled()
    field(form, "Search space, parameter 2").select_option("preprocessing.1.strategy")
    enter(form, Preprocessing="")  # the imputer moves up, so that search would name no step

    request = sent(form)
    assert request["preprocessing"] == [{"type": "simple_imputer"}]
    assert request["model"] == {"type": "logistic_regression"}
    assert request["tuning"]["search_space"] == {"C": [0.5, 2]}


def test_a_gate_without_its_bound_is_refused(form):
    unfold(form, "Gate")
    enter(form, Gate_metric="roc_auc")
    button(form, "Run").click()
    assert_blames(form, "At least", "roc_auc")


def test_the_form_names_the_primary_metric(form):
    unfold(form, "Metrics")
    for metric in ("Recall", "Accuracy"):
        form.get_by_role("checkbox", name=metric, exact=True).check()
    expect(form.get_by_text("Recall was ticked first")).to_be_visible()
    assert sent(form)["metrics"] == ["recall", "accuracy"]


def test_the_seed_shows_while_it_draws_a_holdout(form):
    unfold(form, "Holdouts")
    enter(form, Shuffle=False, Test_holdout=".2", Fold_split_seed=7)
    request = sent(form)
    assert request["cv_config"]["random_state"] == 7
    assert request["holdouts"] == {"test": {"fraction": 0.2}}


def test_a_reload_keeps_the_settings(form):
    enter(form, Folds=7)
    form.wait_for_url(re.compile("n_folds"))
    form.reload()
    expect(card(form, "Plan")).to_contain_text("by customer, 7 folds")


def test_a_file_can_be_dropped(page):
    dropped = page.evaluate_handle(
        """text => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "few.jsonl"));
            return transfer;
        }""",
        frame().to_json(orient="records", lines=True),
    )
    page.get_by_text("Drop a file here").dispatch_event("drop", {"dataTransfer": dropped})
    assert [line[0] for line in cells(page, "Columns")] == ["a", "b", "c", "y"]


def test_a_file_that_cannot_be_read_can_be_read_again_with_an_option(page):
    upload_file(page, "old.csv", "città,y\nForlì,1\nRoma,2\n".encode("cp1252"))
    assert_blames(page, "Encoding", "UTF-8")
    enter(page, Encoding="cp1252")
    button(page, "Read old.csv again").click()
    assert cells(page, "Columns")[0][0] == "città"


def test_curl_python_and_run_send_the_same_request(page, api):
    target = 'it\'s "true" $(echo no) `null` \\n é'
    dataset = upload(api, frame(seed=4).rename(columns={"y": target}))
    page.goto(f"/#/datasets/{dataset}")
    enter(page, Shuffle=False, Model="decision_tree_regressor")
    unfold(page, "Parameters")
    field(page, "max_features").fill("1.0")  # all features, where `1` would be one of them

    def output_of(language, *command):
        button(page, f"Copy as {language}").click()
        expect(page.get_by_text("Copied")).to_be_visible()
        snippet = page.evaluate("navigator.clipboard.readText()")
        variables = environment({"no_proxy": "127.0.0.1"})
        return subprocess.check_output([*command, snippet], env=variables, text=True)

    by_curl = json.loads(output_of("curl", "bash", "-c"))
    assert "rmse" in output_of("Python", sys.executable, "-c")
    run(page)
    jobs = ok(api.get("/v1/jobs", params={"limit": 3}))["items"]
    assert jobs[2]["id"] == by_curl["id"]
    results = [result_of(api, job) for job in jobs]
    for result in results:
        assert (result["target_column"], result["cv_config"]["shuffle"]) == (target, False)
        assert repr(result["recipe"]["model"]["params"]["max_features"]) == "1.0"
        assert scores(result) == scores(results[0])
