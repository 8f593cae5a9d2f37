import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

from foldwise.contract.problems import Refusal
from tests.planning.making import codes_of, days, listed, plan_of, refusal_of

SERIES = "time_series_split"
NESTED = {"cv_type": "nested_cv", "cv_nested_type": SERIES}


def spans(folds):
    return [
        (f.split.train_start, f.split.train_end, f.split.test_start, f.split.test_end)
        for f in folds
    ]


def test_the_first_date_column_is_the_clock():
    plan = plan_of(
        {"n": range(6), "a": days(range(6, 0, -1)), "b": days(range(6))}, SERIES, n_folds=2
    )
    assert plan.summary.cv_config.time_column == "a"
    assert listed(plan.folds) == [([5, 4], [3, 2]), ([5, 4, 3, 2], [1, 0])]
    assert (plan.used_columns, plan.temporal, plan.summary.checks) == (["a"], True, [])


def test_a_numeric_clock_reports_numbers():
    plan = plan_of({"t": [10, 9, 2.5, 30, 1, 100]}, SERIES, n_folds=2, time_column="t")
    assert spans(plan.summary.folds) == [(1, 2.5, 9, 10), (1, 10, 30, 100)]


def test_zoned_times_compare_as_instants():
    times = ["2024-01-01T12:00:00+09:00", "2024-01-01T01:00:00-05:00", "2024-01-01T04:00:00Z"]
    assert listed(plan_of({"t": times}, SERIES, n_folds=2).folds) == [([0], [2]), ([0, 2], [1])]


def test_a_time_format_reads_the_clock():
    columns = {"t": ["03/01/2024", "01/02/2024", "02/01/2024"]}
    assert refusal_of(columns, SERIES, n_folds=2).code == "ambiguous_dates"
    assert list(plan_of(columns, SERIES, n_folds=2, time_format="%d/%m/%Y").rows) == [2, 0, 1]


def test_row_order_serves_with_a_warning_where_there_are_no_dates():
    plan = plan_of({"x": range(6)}, SERIES, n_folds=2)
    assert listed(plan.folds) == listed(TimeSeriesSplit(2).split(range(6)))
    assert codes_of(plan.summary.checks) == ["row_order_as_time"]
    assert plan.temporal


STRICT = [NESTED, {"gap": 1}, {"test_size": 2}, {"max_train_size": 9}, {"test_duration": "P1D"}]


@pytest.mark.parametrize("strict", STRICT)
def test_strict_plans_need_a_clock_with_no_gaps(strict):
    config = {"cv_type": SERIES} | strict
    assert refusal_of({"x": range(60)}, **config).code == "clock_required"
    refusal = refusal_of({"t": [*days(range(59)).tolist(), None]}, **config)
    assert refusal.code == "missing_timestamp"
    assert "row 59" in refusal.detail


def test_other_plans_put_undated_rows_last():
    plan = plan_of({"t": [None, None, None, *days(range(3)).tolist()]}, SERIES, n_folds=2)
    assert listed(plan.folds) == [([3, 4], [5, 0]), ([3, 4, 5, 0], [1, 2])]
    assert spans(plan.summary.folds)[1] == ("2024-01-01", "2024-01-03", None, None)
    assert codes_of(plan.summary.checks) == ["missing_timestamps"]


@pytest.mark.parametrize("seed", range(20))
def test_ties_are_left_out_of_training_and_nothing_else_changes(seed):
    random = np.random.default_rng(seed)
    when = random.integers(0, 40, 200)
    windows = {"gap": seed % 3, "max_train_size": (None, 30)[seed % 2]}
    plan = plan_of({"t": when}, SERIES, time_column="t", time_ties="exclude", **windows)
    order = np.argsort(when, kind="stable")
    theirs = [(order[a], order[b]) for a, b in TimeSeriesSplit(5, **windows).split(order)]
    assert listed(plan.folds) == listed((a[when[a] < when[b[0]]], b) for a, b in theirs)
    tied = [np.sum(when[a] == when[b[0]]) for a, b in theirs]
    assert [fold.split.tied_rows_excluded for fold in plan.summary.folds] == tied


def test_strict_plans_refuse_only_ties_that_cross_a_boundary():
    columns = {"t": days(np.arange(24) // 2)}
    assert plan_of(columns, SERIES, test_size=2).summary.cv_config.time_ties == "reject"
    assert refusal_of(columns, SERIES, test_size=3).detail == (
        "One timestamp cannot be on both sides, but fold 1 would train and test on rows where `t` "
        "is 2024-01-05. Set `time_ties` to `exclude` to leave the tied rows out of training."
    )
    assert "inner fold 1 of fold 1" in refusal_of(columns, **NESTED).detail


@pytest.mark.parametrize("gap", [0, 1, 4, 9])
@pytest.mark.parametrize("test_size", [None, 3])
def test_the_rows_said_to_be_needed_are_the_fewest_that_work(gap, test_size):
    def needed(rows):
        try:
            plan_of({"t": days(range(rows))}, SERIES, n_folds=3, gap=gap, test_size=test_size)
        except Refusal as refusal:
            return int(refusal.detail.split(" need ")[1].split()[0])
        return rows

    answers = {rows: needed(rows) for rows in range(1, 45)}
    for rows, answer in answers.items():
        assert answer == min(n for n in answers if n >= rows and answers[n] == n)


def test_the_earliest_partition_must_hold_the_inner_windows():
    assert refusal_of({"t": days(range(60))}, test_size=10, gap=1, **NESTED).detail == (
        "Windows with `inner_folds` 3, `test_size` 10, `gap` 1 need 32 rows, but there are only 9 "
        "in the training rows of fold 1. Use fewer folds, a smaller `test_size` or `gap`, or more "
        "rows."
    )


def test_calendar_windows_cut_every_entity_at_the_same_time_at_both_levels():
    panel = {"t": days(np.tile(np.arange(366), 3))}
    windows = {"test_duration": "P1M", "gap_duration": "P7D", "max_train_duration": "P6M"}
    plan = plan_of(panel, n_folds=2, **windows, **NESTED).summary
    assert spans(plan.folds) == [
        ("2024-04-25", "2024-10-24", "2024-11-01", "2024-11-30"),
        ("2024-05-24", "2024-11-23", "2024-12-01", "2024-12-31"),
    ]
    assert [fold.split.test_rows for fold in plan.folds] == [90, 93]
    assert spans(plan.final_splits) == spans(plan.folds)
    assert spans(plan.folds[0].inner_splits) == [
        ("2024-04-25", "2024-08-17", "2024-08-25", "2024-09-24"),
        ("2024-04-25", "2024-09-17", "2024-09-25", "2024-10-24"),
    ]


@pytest.mark.parametrize("last", ["2024-02-29", "2024-03-30", "2023-05-15", "1969-12-30"])
@pytest.mark.parametrize(
    ("duration", "offset"),
    [("P1M", {"months": 1}), ("P1Y2M3D", {"months": 14, "days": 3}), ("P2W", {"days": 14})],
)
def test_windows_count_back_from_the_end_of_the_last_day(last, duration, offset):
    times = pd.date_range(end=f"{last} 17:00", periods=8000, freq="6h")
    plan = plan_of({"t": times}, SERIES, n_folds=4, test_duration=duration)
    end = times[-1].normalize() + pd.Timedelta(days=1)
    for back, (train, test) in zip(range(4, 0, -1), plan.folds, strict=True):
        opens = end - pd.DateOffset(**{unit: back * size for unit, size in offset.items()})
        assert times[train[-1]] < opens <= times[test[0]]
        assert train[-1] + 1 == test[0]


def test_windows_of_hours():
    times = pd.date_range("2024-01-01", periods=48, freq="30min")
    plan = plan_of({"t": times}, SERIES, n_folds=2, test_duration="PT6H", gap_duration="PT1H")
    assert spans(plan.summary.folds)[0][1:] == (
        "2024-01-01T10:30:00",
        "2024-01-01T12:00:00",
        "2024-01-01T17:30:00",
    )


def test_rows_and_durations_can_be_mixed():
    columns = {"t": days([0, 1, 2, 3, 10, 11, 12, 13])}
    by_rows = plan_of(columns, SERIES, n_folds=2, test_size=2, gap_duration="P7D")
    assert listed(by_rows.folds) == [([0, 1, 2], [4, 5]), ([0, 1, 2, 3], [6, 7])]
    by_days = plan_of(columns, SERIES, n_folds=2, test_duration="P2D", gap=1, max_train_size=2)
    assert listed(by_days.folds) == [([1, 2], [4, 5]), ([3, 4], [6, 7])]


@pytest.mark.parametrize("window", [{"test_size": 2}, {"test_duration": "P2D"}])
@pytest.mark.parametrize("moment", [days, np.asarray])
def test_training_leaves_out_outcomes_not_yet_known(window, moment):
    columns = {"t": moment(range(9)), "end": moment(range(2, 11))}
    config = {"n_folds": 2, "time_column": "t", "label_end_column": "end"} | window
    if moment is not days and "test_duration" in window:
        assert refusal_of(columns, SERIES, **config).code == "invalid_duration"
        return
    plan = plan_of(columns, SERIES, **config)
    assert listed(plan.folds) == [([0, 1, 2], [5, 6]), ([0, 1, 2, 3, 4], [7, 8])]
    assert plan.summary.folds[0].split.unfinished_rows_excluded == 2
    assert plan.used_columns == ["t", "end"]


def test_a_label_that_ends_on_a_date_is_open_all_that_day():
    columns = {"t": days(range(6)) + np.timedelta64(12 * 3600, "s"), "end": days(range(1, 7))}
    plan = plan_of(columns, SERIES, n_folds=2, test_size=1, label_end_column="end")
    assert listed(plan.folds)[0] == ([0, 1, 2], [4])


@pytest.mark.parametrize(
    ("settings", "code", "phrase"),
    [
        ({"test_duration": "1 month"}, "invalid_duration", "not an ISO 8601 duration"),
        ({"test_duration": "P"}, "invalid_duration", "not an ISO 8601 duration"),
        ({"test_duration": "P0D"}, "invalid_duration", "must have some length"),
        ({"test_duration": "PT6H"}, "invalid_duration", "Use whole days"),
        ({"test_duration": "P1M"}, "empty_fold", "fold 1 has no training rows"),
        ({"test_duration": "P999999999Y", "n_folds": 9000}, "empty_fold", "no training rows"),
        ({"gap_duration": "P999999999W"}, "empty_fold", "no training rows"),
        ({"test_duration": "P1D", "gap": 2**32 - 1}, "empty_fold", "no training rows"),
        ({"label_end_column": "t"}, "invalid_label_end", "both the clock and"),
        ({"label_end_column": "n"}, "invalid_label_end", "both be dates or both be numbers"),
        ({"label_end_column": "early"}, "invalid_label_end", "cannot end before"),
        ({"label_end_column": "open"}, "missing_timestamp", "row 0"),
        ({"label_end_column": "late"}, "empty_fold", "whose label ends before"),
        ({"time_column": "flat"}, "empty_fold", "tied with its test rows"),
    ],
)
def test_windows_that_cannot_work(settings, code, phrase):
    t = days(range(30))
    columns = {"t": t, "n": range(30), "flat": [1] * 30}
    columns |= {"early": days(range(-1, 29)), "late": days(range(99, 129))}
    refusal = refusal_of(columns | {"open": [None, *t[1:].tolist()]}, SERIES, **settings)
    assert refusal.code == code
    assert phrase in refusal.detail


def test_a_calendar_window_with_no_rows_is_refused():
    refusal = refusal_of({"t": days([0, 1, 2, 30])}, SERIES, n_folds=2, test_duration="P7D")
    assert "fold 1 has no test rows" in refusal.detail


@pytest.mark.parametrize("zoned", ["start", "end"])
def test_label_ends_and_the_clock_both_have_a_zone_or_neither_has(zoned):
    hours = {"start": "09", "end": "17"}
    columns = {
        name: [f"2024-01-{day}T{hour}:00:00{'+09:00' * (name == zoned)}" for day in range(10, 22)]
        for name, hour in hours.items()
    }
    refusal = refusal_of(columns, "time_series_split", time_column="start", label_end_column="end")
    assert refusal.code == "invalid_label_end"
    assert f"`{zoned}` has a time zone" in refusal.detail
