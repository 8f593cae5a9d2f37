"""Out-of-fold predictions that were made elsewhere, in the columns of our own export."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.external import CallerFits
from foldwise.contract.problems import Refusal, listing
from foldwise.engine.holdouts import HoldoutData
from foldwise.engine.spec import Target
from foldwise.engine.target import class_positions
from foldwise.planning import Rows, SplitPlan
from foldwise.scoring.predictions import OUTPUTS, SUM_TOLERANCE, Floats, Output, Predictions, Truth
from foldwise.tables import Column, Table

POINTER = "/predictions_dataset_id"


def given_for_folds(
    given: Table, truth: Truth, plan: SplitPlan, target: Target, fits: CallerFits | None
) -> list[Predictions]:
    """Give each fold's predictions in the order of its test rows, if they cover the plan."""
    return _read(given, truth, [pair.test for pair in plan.folds], target, fits)


def given_for_holdout(
    holdout: HoldoutData, tables: Mapping[str, Table], target: Target, fits: CallerFits
) -> Predictions:
    given = tables[fits.holdout_dataset_ids[holdout.name]]
    try:
        return _read(given, holdout.truth, [holdout.rows], target, fits)[0]
    except Refusal as refusal:
        pointer = f"/caller_fits/holdout_dataset_ids/{holdout.name}"
        raise Refusal(refusal.code, refusal.detail, pointer) from None


def given_outputs(folds: list[Predictions]) -> set[Output]:
    return {output for output in OUTPUTS if folds[0].has(output)}


def _read(
    given: Table, truth: Truth, tests: Sequence[Rows], target: Target, fits: CallerFits | None
) -> list[Predictions]:
    rows = _numbers(given, "row")
    positions = _match(_numbers(given, "fold"), rows, tests)
    if "actual" in given.names:
        actual = truth.values[rows.astype(int)]
        wrong = rows[~np.isclose(_targets(given, "actual", target), actual, rtol=1e-6, atol=0)]
        if len(wrong):
            raise _refusal(
                f"`actual` differs from `{target.column}` for rows {listing(wrong.astype(int))}. "
                "`row` must be the zero-based position in the dataset."
            )
    probabilities = _probabilities(given, target)
    if fits and probabilities is not None:
        probabilities = probabilities.astype(fits.probability_type)
    predictions = Predictions(
        _targets(given, "prediction", target), probabilities, _scores(given, target)
    )
    return [predictions.take(fold) for fold in positions]


def _refusal(detail: str) -> Refusal:
    return Refusal("predictions_mismatch", detail, POINTER)


def _match(folds: Floats, rows: Floats, tests: Sequence[Rows]) -> list[NDArray[np.intp]]:
    """Find the line of the file for each test row of each fold."""
    by_fold = np.lexsort((rows, folds))
    starts = np.searchsorted(folds[by_fold], np.arange(1, len(tests) + 2))
    if strays := sorted(set(np.unique(folds)) - set(range(1, len(tests) + 1))):
        raise _refusal(f"The plan has folds 1 to {len(tests)}, but `fold` holds {strays[0]:g}.")
    positions = []
    for index, test in enumerate(tests):
        lines = by_fold[starts[index] : starts[index + 1]]
        if not np.array_equal(rows[lines], np.sort(test)):
            raise _refusal(
                f"Predictions must cover each fold's test rows once, but fold {index + 1} "
                f"{_difference(rows[lines], test)}. Make them on this plan's folds."
            )
        positions.append(lines[np.searchsorted(rows[lines], test)])
    return positions


def _difference(given: Floats, test: NDArray[np.integer]) -> str:
    for finding, rows in (
        ("lacks", np.setdiff1d(test, given)),
        ("does not test", np.setdiff1d(given, test)),
        ("repeats", given[1:][given[1:] == given[:-1]]),
    ):
        if len(rows):
            return f"{finding} rows {listing(f'{row:.15g}' for row in rows)}"
    raise AssertionError("the rows are the same")


def _numbers(given: Table, name: str, may_be_missing: bool = False) -> Floats:
    column = given.column(name, "feature", POINTER)
    if not column.is_numeric:
        raise _refusal(f"`{name}` of the predictions must hold numbers, but is {column.type}.")
    return (column if may_be_missing else _complete(column, name)).numbers()


def _targets(given: Table, name: str, target: Target) -> NDArray[np.number]:
    if target.task == "regression":
        return _numbers(given, name)
    return class_positions(_complete(given.column(name, "feature", POINTER), name), target, POINTER)


def _complete(column: Column, name: str) -> Column:
    if column.missing:
        raise _refusal(f"`{name}` of the predictions has {column.missing:,} missing values.")
    return column


def _probabilities(given: Table, target: Target) -> Floats | None:
    present = {name for name in given.names if name.casefold().startswith("probability")}
    if not (present and target.classes):
        return None
    names = [f"probability_{label}" for label in target.class_names]
    if target.positive is not None and len(present) == 1:
        (name,) = present
        is_first = name.casefold() == names[0].casefold()
        one = _numbers(given, names[0] if is_first else names[1])
        probabilities = np.column_stack([one, 1 - one] if is_first else [1 - one, one])
    else:
        probabilities = np.column_stack([_numbers(given, name) for name in names])
    wrong = (probabilities < 0).any(axis=1) | (abs(probabilities.sum(axis=1) - 1) > SUM_TOLERANCE)
    if wrong.any():
        raise _refusal(
            "Probabilities must lie between 0 and 1 and add up to 1, but one line has "
            f"{listing(probabilities[wrong][0])}. Send other numbers as `score`."
        )
    return probabilities


def _scores(given: Table, target: Target) -> Floats | None:
    if target.positive is not None and "score" in given.names:
        score = _numbers(given, "score")
        return np.column_stack([-score, score] if target.positive else [score, -score])
    names = [f"score_{label}" for label in target.class_names]
    if not set(names) & set(given.names):
        return None
    scores = np.column_stack([_numbers(given, name, may_be_missing=True) for name in names])
    return np.where(np.isnan(scores), -np.inf, scores)
