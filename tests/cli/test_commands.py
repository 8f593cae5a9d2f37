import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import skops.io

from foldwise.cli import commands
from foldwise.cli.flags import Flag
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.gates import Gate
from foldwise.contract.jobs import JobRequest
from foldwise.contract.plans import CvConfig
from foldwise.contract.recipes import Tuning
from foldwise.display import terminal
from tests.support.calls import ok, submit
from tests.support.examples import endless_job

RUN = "run orders.csv --target late --model gaussian_nb"


def answer(outcome):
    return json.loads(outcome.stdout)


def bands(printed):
    return re.findall(r"^ +\d+  ([.=#~H]+)$", printed, re.MULTILINE)


def test_every_field_of_a_request_has_a_flag():
    def fields(prefix, struct):
        return {prefix + name for name in struct.__struct_fields__}

    flags = {".".join(it.path) for it in commands.run.params if isinstance(it, Flag)}
    wanted = fields("", JobRequest) | fields("cv_config.", CvConfig) | fields("gate.", Gate)
    wanted |= fields("tuning.", Tuning) | fields("read.", ReadOptions)
    without = wanted - flags - {flag.partition(".")[0] for flag in flags}
    ids = {"dataset_id", "plan_id", "predictions_dataset_id"}
    assert without == {*ids, "cv_config.splits", "webhook", "caller_fits"}


def test_json_is_the_services_result_and_flags_reach_their_fields(api, foldwise):
    outcome = foldwise(
        "run orders.csv --target late --model logistic_regression --param C=1e-3 --json "
        "--preprocessing 'standard_scaler,{type: pca, params: {n_components: 1}}' --no-shuffle "
        "--feature-columns distance,amount --metrics f1 --metrics brier --positive-label no"
    )
    result = answer(outcome)
    assert result == ok(api.get(f"/v1/jobs/{result['job_id']}/result")) and outcome.stderr == ""
    recipe = result["recipe"]
    assert recipe["model"]["params"]["C"] == 0.001
    assert recipe["preprocessing"][-1]["params"]["n_components"] == 1
    assert recipe["feature_columns"] == ["distance", "amount"]
    assert list(result["aggregated_metrics"]) == ["f1", "brier"]
    assert (result["positive_label"], result["cv_config"]["shuffle"]) == ("no", False)


def test_the_tables_show_the_results_numbers(api, foldwise):
    nested = "--cv-type nested_cv --tune-threshold --search-space 'var_smoothing=[1e-3]'"
    printed = foldwise(f"{RUN} {nested} --test-holdout 0.2").stdout
    result = ok(api.get(f"/v1/jobs/{printed.split()[-1]}/result"))
    lines = [" ".join(line.split()) for line in printed.splitlines()]

    auc = result["aggregated_metrics"]["roc_auc"]
    spread = f"{auc['std']:.4f} {auc['interval']['low']:.4f} to {auc['interval']['high']:.4f}"
    held = result["holdouts"]["test"]["metrics"]["roc_auc"]
    assert f"roc_auc {auc['mean']:.4f} {spread} 0.5000 {held:.4f}" in lines
    assert f"5 256 64 {result['folds'][4]['metrics']['roc_auc']:.4f}" in " ".join(lines)
    threshold = result["nested_cv"]["threshold_selection"]["threshold"]
    assert f"final var_smoothing=0.001 threshold={threshold:.4g}" in lines
    assert all(f"[{check['code']}]" in printed for check in result["checks"])


def test_exit_statuses_tell_a_failed_gate_from_an_error(foldwise):
    assert "Gate passed" in foldwise(f"{RUN} --min roc_auc=0.1").stdout
    failed = answer(foldwise(f"{RUN} --min roc_auc=0.99 --json", status=3))
    assert "below the minimum" in foldwise(f"jobs {failed['job_id']}", status=3).stdout
    error = foldwise(f"{RUN} --param smoothing=1 --json", status=1)
    assert error.stdout == "" and "Did you mean `var_smoothing`" in error.stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("run absent.csv", 2, "absent.csv"),
        ("run orders.csv --model svc", 2, "--target"),
        ("run orders.csv --target late", 2, "--model"),
        (f"{RUN} --param C", 2, "NAME=VALUE"),
        (f"{RUN} --skip-rows x", 2, "--skip-rows"),
        (f"{RUN} --param 'C=[1'", 1, "cannot be read"),
        (f"{RUN} --min roc_auc=high", 1, "gate.min.roc_auc"),
        (f"{RUN} --test-holdout 20%", 2, "neither a fraction"),
        (f"{RUN} --min roc_auc=0.99 --min roc_auc=0.1", 2, "`roc_auc` is given twice"),
        (f"{RUN} --spec orders.csv --spec orders.csv", 2, "'--spec': it is given twice"),
        (f"{RUN} --model svc", 2, "'--model': it is given twice"),
        ("compare absent.csv --target late --model svc --model gaussian_nb", 2, "absent.csv"),
        (f"{RUN} --save-predictions orders.csv", 2, "overwritten"),
        (f"{RUN} --save-predictions out.xlsx", 2, ".parquet"),
        (f"{RUN} --report absent/report.html", 2, "no folder"),
        (f"{RUN} --url localhost", 1, "must look like"),
        ("compare orders.csv --model svc", 2, "two of"),
        ("jobs --cancel", 2, "needs the id"),
        ("jobs --url ''", 2, "FOLDWISE_URL"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(foldwise, line, status, message):
    assert message in foldwise(line, status).stderr


def test_files_are_saved_even_if_the_gate_fails_and_predictions_score_again(api, foldwise):
    saves = "--report r.html --save-predictions p.csv --save-model m.skops"
    result = answer(foldwise(f"{RUN} {saves} --min roc_auc=0.99 --json", status=3))
    assert Path("r.html").read_bytes() == api.get(f"/v1/jobs/{result['job_id']}/report").content
    model = skops.io.load("m.skops", trusted=skops.io.get_untrusted_types(file="m.skops"))
    assert set(model.predict(pd.read_csv("orders.csv"))) <= {"no", "yes"}

    again = answer(foldwise("run orders.csv --target late --predictions p.csv --json"))
    assert again["aggregated_metrics"]["f1"] == result["aggregated_metrics"]["f1"]


def test_a_table_may_come_on_stdin_with_read_options(foldwise):
    table = "größe, cm;y\n" + "".join(f"{n % 4};{n}\n" for n in range(8)) + "Total;28\n"
    flags = """--encoding cp1252 --skip-rows 10 --group-column '"größe, cm"' --export folds.csv"""
    line = f"plan - --cv-type leave_one_group_out {flags} --json"
    plan = answer(foldwise(line, stdin=table.encode("cp1252")))
    assert (plan["rows"], plan["cv_config"]["group_column"]) == (8, "größe, cm")
    assert pd.read_csv("folds.csv").query("fold == 1 and role == 'test'").row.tolist() == [0, 4]


def test_a_holdout_may_be_a_file(foldwise):
    orders = pd.read_csv("orders.csv")
    orders[:300].to_csv("train.csv", index=False)
    orders[300:].to_csv("test.csv", index=False)
    plan = answer(foldwise("plan train.csv --target late --test-holdout test.csv --json"))
    assert (plan["rows"], plan["holdouts"]["test"]["rows"]) == (300, 100)
    line = "plan train.csv --test-holdout test.csv --export test.csv"
    assert "overwritten" in foldwise(line, status=2).stderr


def test_models_and_stored_jobs_compare_alike(foldwise):
    Path("dummy.yaml").write_text("model: dummy_classifier")
    line = "compare orders.csv --target late --spec dummy.yaml --model gaussian_nb"
    made = answer(foldwise(f"{line} --json"))
    [pair] = made["pairs"]
    assert answer(foldwise(f"compare {pair['a']} {pair['b']} --json")) == made

    printed = foldwise(line).stdout
    assert re.search(r"#2 +dummy.yaml +0.5000", printed)
    assert re.search(rf"#1 - #2 +{pair['mean_difference']:.4f}", printed)
    assert "#2: Mean `roc_auc` is 0.5" in printed


def test_a_gate_that_fails_in_a_comparison_fails_the_command(foldwise):
    Path("new.yaml").write_text("{model: gaussian_nb, gate: {min: {roc_auc: 0.99}}}")
    line = "compare orders.csv --target late --model dummy_classifier --spec new.yaml --json"
    outcome = foldwise(line, status=3)
    assert "Gate failed for new.yaml: Mean `roc_auc`" in outcome.stderr
    [pair] = answer(outcome)["pairs"]
    assert "Gate failed for gaussian_nb" in foldwise(f"compare {pair['a']} {pair['b']}", 3).stderr


@pytest.mark.parametrize("columns", [40, 60])
def test_a_narrow_terminal_breaks_no_number_or_name(foldwise, monkeypatch, columns):
    def figures(printed):
        return Counter(re.findall(r"\d\.\d{4}(?: to \d\.\d{4})?", printed))

    line = f"{RUN} --test-holdout 0.2 --validation-holdout 0.2"
    wide = foldwise(line).stdout
    monkeypatch.setattr(terminal, "LOG_WIDTH", columns)
    narrow = foldwise(line).stdout
    assert figures(narrow) == figures(wide) and max(map(len, narrow.splitlines())) <= columns
    assert "\nbalanced_accuracy " in narrow and " validation" in narrow


def test_jobs_are_listed_and_canceled(api, foldwise):
    job = submit(api, **endless_job(api))
    assert answer(foldwise(f"jobs {job['id']} --cancel --json"))["status"] == "canceled"
    assert foldwise("jobs --limit 1").stdout.split()[5:7] == [job["id"], "canceled"]


def test_names_and_labels_stay_text(foldwise):
    name, label = "[red]y\x1b]0;t\x07:smile:", "[/b]\x1b[2J\x9b\u202ex"
    table = pd.DataFrame({"x": range(20), name: [label, "plain"] * 10})
    table.to_parquet("odd.parquet")
    run = f"run odd.parquet --target '{name}' --model dummy_classifier"
    outcomes = [foldwise(run), foldwise(f"{run} --json"), foldwise("jobs --limit 1")]
    outcomes.append(foldwise(f"plan odd.parquet --target '{name}'"))
    outcomes.append(foldwise(f"{run} --feature-columns '{name}'", status=1))
    for outcome in outcomes:
        assert not re.search("[\x1b\x07\x9b\u202e]", outcome.output)
        assert "[red]y" in outcome.output and ":smile:" in outcome.output
    assert r"[/b]\x1b[2J\x9b\u202ex: 2" in outcomes[3].stdout


def test_the_picture_shows_time_gaps_windows_and_holdouts(foldwise):
    pd.DataFrame({"at": [7 * n % 72 for n in range(72)], "é": 1}).to_csv("t.csv", index=False)
    temporal = "--cv-type time_series_split --time-column at --n-folds 2 --test-holdout 0.125"
    line = f"plan t.csv {temporal} --gap 3 --test-size 10 --max-train-size 20"
    printed = foldwise(line, charset="ascii").stdout
    fold, holdout = "=" * 20 + "~" * 3 + "#" * 10, "~" * 3 + "H" * 9
    assert bands(printed) == ["." * 17 + fold + "." * 10 + holdout, "." * 27 + fold + holdout]


def test_shuffled_rows_are_drawn_in_proportion(foldwise):
    pd.DataFrame({"x": range(20_000)}).to_csv("t.csv", index=False)
    printed = foldwise("plan t.csv --n-folds 4", charset="ascii").stdout
    assert [(band.count("#"), band.count("=")) for band in bands(printed)] == [(18, 54)] * 4


def test_a_holdout_is_drawn_in_the_same_places_in_every_fold(foldwise):
    printed = foldwise("plan orders.csv --test-holdout 0.25", charset="ascii").stdout
    [held] = {re.sub("[=#]", " ", band) for band in bands(printed)}
    assert held.count("H") == 18


def test_many_folds_make_a_short_page(foldwise):
    printed = foldwise("plan orders.csv --cv-type leave_one_out", charset="ascii").stdout
    assert [band.count("#") for band in bands(printed)] == [1] * 12
    assert "and 388 more" in printed and len(printed.splitlines()) < 60


@pytest.mark.parametrize(
    "line",
    [
        f"{RUN} --test-holdout orders.csv --save-predictions out.csv --column-types city=text",
        "plan orders.csv --target late --cv-type time_series_split --export out.csv",
        "compare orders.csv --target late --model gaussian_nb --model decision_tree_classifier",
    ],
)
def test_a_command_prints_and_saves_the_same_with_no_service(foldwise, line):
    def outcome(**variables):
        Path("out.csv").write_text("")
        printed = foldwise(line, **variables).stdout
        return re.sub(r"\njob \w+\n", "", printed), Path("out.csv").read_text()

    assert outcome(FOLDWISE_URL="") == outcome()


def test_a_model_and_a_report_are_saved_with_no_service(foldwise):
    foldwise(f"{RUN} --save-model model.skops --report report.html", FOLDWISE_URL="")
    model = skops.io.load("model.skops", skops.io.get_untrusted_types(file="model.skops"))
    assert set(model.predict(pd.read_csv("orders.csv"))) == {"yes", "no"}
    assert "gaussian_nb" in Path("report.html").read_text()


def test_an_accepted_finding_passes_the_gate_and_is_shown_with_its_reason(foldwise):
    line = f"{RUN} --exclude-columns customer --fail-on warning --accept repeated_entity=Regulars"
    foldwise(line, status=3)
    printed = foldwise(f"{line} --accept 'dates_in_random_split:ordered_at=No=trend'").stdout
    assert "Gate passed" in printed and "No=trend" in printed
