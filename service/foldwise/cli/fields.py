"""The flag for each field of an upload, a plan and a job."""

from functools import partial

from foldwise.cli.flags import (
    ACCEPTED,
    BY_COLUMN,
    COLUMN,
    COLUMNS,
    GROUP,
    HOLDOUT,
    NAME,
    NAMES,
    NUMBER,
    ROWS,
    STEPS,
    SWITCH,
    TEXT,
    TEXTS,
    VALUES,
    WHOLE,
    Flag,
)

_target, _folds, _time = (partial(Flag, title) for title in ("Target", "Folds", "Folds in time"))
_recipe, _tuning, _gate = (partial(Flag, title) for title in ("Recipe", "Tuning", "Gate"))
_file = partial(Flag, "Reading the file")

PLAN = [
    _target("target_column", COLUMN, "The column to predict.", "--target", "--target-column"),
    _target("task", NAME, "classification or regression."),
    _target("missing_target", NAME, "error, or exclude to leave out rows without one."),
    _folds("cv_config.cv_type", NAME, "Such as k_fold, group_k_fold or nested_cv."),
    _folds("cv_config.n_folds", WHOLE, "How many folds; 5 by default."),
    _folds("cv_config.n_repeats", WHOLE, "Repeats, each with a new shuffle."),
    _folds("cv_config.shuffle", SWITCH, "Shuffle rows first.", "--shuffle/--no-shuffle"),
    _folds("cv_config.random_state", WHOLE, "The seed; 42 by default."),
    _folds("cv_config.test_fraction", NUMBER, "The test share of a shuffle split."),
    _folds("cv_config.group_column", GROUP, "Ids whose rows stay together."),
    _folds("cv_config.fold_column", COLUMN, "Your own folds, for predefined."),
    _folds("cv_config.cv_nested_type", NAME, "The policy of nested_cv."),
    _folds("cv_config.inner_folds", WHOLE, "The inner folds of nested_cv."),
    _folds("holdouts.test", HOLDOUT, "A fraction to hold out, or a file.", "--test-holdout"),
    _folds("holdouts.validation", HOLDOUT, "A second holdout.", "--validation-holdout"),
    _time("cv_config.time_column", COLUMN, "The clock."),
    _time("cv_config.time_format", TEXT, "Its strptime format."),
    _time("cv_config.time_ties", NAME, "reject or exclude a time on both sides."),
    _time("cv_config.gap", WHOLE, "Rows between training and test."),
    _time("cv_config.test_size", WHOLE, "Test rows in a fold."),
    _time("cv_config.max_train_size", WHOLE, "The most training rows in a fold."),
    _time("cv_config.gap_duration", TEXT, "The gap as a duration, such as P7D."),
    _time("cv_config.test_duration", TEXT, "The test window as a duration."),
    _time("cv_config.max_train_duration", TEXT, "The training window as a duration."),
    _time("cv_config.label_end_column", COLUMN, "When each row's label became known."),
]

MODEL = [
    _recipe("model.type", NAME, "Such as logistic_regression.", "--model"),
    _recipe("model.params", VALUES, "A parameter of the model, such as C=0.1.", "--param"),
]

JOB = [
    _recipe("preprocessing", STEPS, "Names, or {type, columns, params}, in order."),
    _recipe("feature_columns", COLUMNS, "The features; by default, all other columns."),
    _recipe("exclude_columns", COLUMNS, "Columns that are not features."),
    _recipe("weight_column", COLUMN, "Row weights."),
    _recipe("positive_label", TEXT, "The positive one of two classes."),
    _recipe("metrics", NAMES, "What to compute; the first is primary."),
    _recipe("refit", SWITCH, "Fit a final model.", "--refit/--no-refit"),
    _recipe("timeout", NUMBER, "Seconds after which the job fails."),
    _tuning("tuning.search_space", VALUES, "Candidates, such as 'C=[0.1,1,10]'."),
    _tuning("tuning.strategy", NAME, "grid, random or optuna."),
    _tuning("tuning.n_trials", WHOLE, "Candidates to try in each search."),
    _tuning("tuning.metric", NAME, "What the search optimises.", "--tuning-metric"),
    _tuning("tuning.timeout", NUMBER, "Seconds for each search.", "--tuning-timeout"),
    _tuning("tune_threshold", SWITCH, "Choose the decision threshold."),
    _tuning("threshold_metric", NAME, "What the threshold optimises."),
]

GATE = [
    _gate("gate.min", VALUES, "The least score, on folds and holdouts: roc_auc=0.8."),
    _gate("gate.max", VALUES, "The greatest score, on folds and holdouts."),
    _gate("gate.beat_baseline", SWITCH, "Require a better score than the baseline's."),
    _gate("gate.fail_on", NAME, "Fail on a check this severe: warning, error."),
    _gate("gate.accept", ACCEPTED, "A finding to let through, and why."),
]

READING = [
    _file("read.format", NAME, "csv, tsv, parquet, arrow, json, jsonl, xlsx."),
    _file("read.encoding", NAME, "Such as cp1252; UTF-8 by default."),
    _file("read.delimiter", TEXT, "One character, or tab."),
    _file("read.decimal", TEXT, "The decimal mark."),
    _file("read.sheet", NAME, "A workbook's sheet."),
    _file("read.header_row", WHOLE, "The row of column names; 0 for none."),
    _file("read.skip_rows", ROWS, "Rows of the file to leave out."),
    _file("read.keep_rows", ROWS, "Rows that are data, whatever they look like."),
    _file("read.missing_values", TEXTS, "A value that means missing; repeatable."),
    _file("read.keep_distinct", COLUMNS, "Columns whose similar values differ."),
    _file("read.column_types", BY_COLUMN, "Such as zip=text."),
    _file("read.date_formats", BY_COLUMN, "Such as day=%d/%m/%Y."),
]
