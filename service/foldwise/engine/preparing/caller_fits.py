"""Whether the caller's records of its own fits are those that the job asks for."""

from collections.abc import Mapping

from foldwise.contract.external import CallerFit, CallerFits
from foldwise.contract.problems import Refusal, listing
from foldwise.engine.given_predictions import given_for_holdout
from foldwise.engine.holdouts import holdout_data
from foldwise.engine.spec import JobSpec
from foldwise.planning import SplitPlan
from foldwise.tables import Table


def require_whole_records(
    fits: CallerFits, spec: JobSpec, table: Table, plan: SplitPlan, others: Mapping[str, Table]
) -> None:
    if len(fits.folds) != len(plan.folds):
        detail = (
            f"The plan has {len(plan.folds):,} folds, but there are {len(fits.folds):,} records."
        )
        raise _mismatch(detail, "folds")
    for position, record in enumerate(fits.folds):
        _require_search(record, plan.nested, spec, f"folds/{position}")
    _require_search(fits.final, spec.has_final_search, spec, "final")

    if set(fits.holdout_dataset_ids) != set(plan.holdout_rows):
        wanted = listing(plan.holdout_rows) or "none"
        raise _mismatch(f"Give predictions for each holdout: {wanted}.", "holdout_dataset_ids")
    for name in plan.holdout_rows:
        holdout = holdout_data(name, table, plan, others, spec.target, features=[])
        given_for_holdout(holdout, others, spec.target, fits)


def _require_search(record: CallerFit, searched: bool, spec: JobSpec, place: str) -> None:
    if searched and all(trial.score is None for trial in record.trials):
        raise _mismatch("This fit follows a search, so it needs a scored trial.", f"{place}/trials")
    if record.trials and not searched:
        raise _mismatch("The job has no search here. Leave out `trials`.", f"{place}/trials")
    if (record.threshold is not None) != (searched and spec.threshold_metric is not None):
        detail = "With `tune_threshold` each search has a `threshold`, and otherwise none has."
        raise _mismatch(detail, f"{place}/threshold")


def _mismatch(detail: str, place: str) -> Refusal:
    return Refusal("caller_fits_mismatch", detail, f"/caller_fits/{place}")
