"""What a gate stops, what it lets through, and what it records."""

import pytest

from tests.engine.running import evaluate, refusal
from tests.engine.samples import mixed
from tests.engine.test_results import RIDGE, mean_of_six, price


def test_a_gate_passes_when_every_condition_holds():
    result = price(gate={"min": {"r2": 0.2}, "max": {"mape": 0.5}, "beat_baseline": True})
    assert (result["verdict"]["passed"], result["verdict"]["reasons"]) == (True, [])
    assert list(result["aggregated_metrics"]) == ["mse", "rmse", "mae", "r2", "mape"]


def test_a_failed_gate_lists_each_reason():
    gate = {"min": {"r2": -99}, "max": {"mse": 1}, "beat_baseline": True, "fail_on": "warning"}
    verdict = mean_of_six(6, gate=gate)["verdict"]
    assert not verdict["passed"]
    for phrase in (
        "`r2` has no mean",
        "above the maximum of 1",
        "does not beat",
        "undefined_metric",
    ):
        assert any(phrase in reason for reason in verdict["reasons"]), phrase


def test_a_leak_fails_the_gate_by_default():
    frame = mixed().assign(invoice=lambda f: f.price * 1.2)
    job = {"feature_columns": ["age", "invoice"], "model": RIDGE, "gate": {}}
    (reason,) = evaluate(frame, target_column="price", **job)["verdict"]["reasons"]
    assert "target_leak" in reason


def test_a_holdout_that_misses_a_bound_fails_the_gate_and_every_condition_is_recorded():
    holdouts = {"test": mixed(seed=1).assign(amount=0.0, age=0.0), "validation": mixed(seed=2)}
    result = price(holdouts=holdouts, gate={"min": {"r2": 0.2}, "beat_baseline": True})
    verdict, r2 = result["verdict"], result["holdouts"]["test"]["metrics"]["r2"]
    assert (verdict["passed"], result["gate"]["min"]) == (False, {"r2": 0.2})
    assert verdict["reasons"] == [f"The test holdout's `r2` is {r2:.6g}, below the minimum of 0.2."]
    assert [(it["condition"], it["where"], it["passed"]) for it in verdict["conditions"]] == [
        ("min", "folds", True),
        ("min", "holdouts.test", False),
        ("min", "holdouts.validation", True),
        ("beat_baseline", "folds", True),
        ("fail_on", "checks", True),
    ]
    assert (verdict["conditions"][1]["bound"], verdict["conditions"][1]["observed"]) == (0.2, r2)


def test_a_metric_that_a_holdout_leaves_undefined_meets_no_bound():
    result = price(holdouts={"test": mixed(seed=1).assign(price=0.0)}, gate={"max": {"mape": 9}})
    assert result["verdict"]["reasons"] == [
        "`mape` is null on the test holdout, so it cannot meet the maximum of 9."
    ]


def leaky(accept, run=evaluate, **gate):
    frame = mixed().assign(net=lambda it: it.price * 0.8, gross=lambda it: it.price * 1.2)
    gate["accept"] = [{"reason": "Known in advance."} | entry for entry in accept]
    frame = frame[["net", "gross", "price", "day"]].assign(due=frame.day)
    return run(frame, target_column="price", model=RIDGE, gate=gate)


LEAK, DATES = {"code": "target_leak"}, {"code": "dates_in_random_split"}


@pytest.mark.parametrize(
    ("accept", "passed", "recorded"),
    [
        ([LEAK], True, [None, None]),
        ([LEAK | {"column": "net"}], False, ["net"]),
        ([LEAK | {"column": "net"}, LEAK | {"column": "gross"}], True, ["net", "gross"]),
        ([LEAK | {"column": "absent"}, {"code": "duplicate_rows"}], False, []),
    ],
)
def test_an_acceptance_lets_through_only_its_own_finding(accept, passed, recorded):
    verdict = leaky(accept)["verdict"]
    assert verdict["passed"] == passed
    assert [it["column"] for it in verdict["accepted"]] == recorded
    assert all(it["reason"] == "Known in advance." for it in verdict["accepted"])


@pytest.mark.parametrize(("columns", "passed"), [(["day"], False), (["day", "due"], True)])
def test_a_finding_on_several_columns_needs_each_accepted(columns, passed):
    accept = [LEAK, {"code": "id_like_feature"}, *(DATES | {"column": it} for it in columns)]
    reasons = leaky(accept, fail_on="warning")["verdict"]["reasons"]
    assert any("dates_in_random_split" in reason for reason in reasons) != passed


def test_an_acceptance_needs_a_reason():
    assert leaky([LEAK | {"reason": " "}], refusal).pointer == "/gate/accept/0/reason"
