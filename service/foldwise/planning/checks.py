"""Findings that need only the folds and the columns that cut them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from foldwise.contract.checks import Check
from foldwise.contract.plans import Plan, Split
from foldwise.contract.problems import listing
from foldwise.planning.folds import Folds
from foldwise.planning.methods import METHODS
from foldwise.planning.overlaps import overlaps
from foldwise.planning.roles import Roles
from foldwise.planning.settings import policy_of
from foldwise.planning.sides import present
from foldwise.planning.wording import counted

_UNEQUAL_RATIO = 3


@dataclass(frozen=True, eq=False)
class UncheckedPlan:
    """A plan that lacks only its checks."""

    summary: Plan
    folds: Folds
    roles: Roles
    stood_in_for: str | None
    distinct_folds: int

    @property
    def family(self) -> str:
        return METHODS[policy_of(self.summary.cv_config)].family


def check_plan(plan: UncheckedPlan) -> list[Check]:
    return [check for find in _FINDERS for check in find(plan)]


def _given_folds_overlap(plan: UncheckedPlan) -> Iterator[Check]:
    if plan.family == "given":
        yield from overlaps(plan.folds, plan.roles)


def _no_clock(plan: UncheckedPlan) -> Iterator[Check]:
    if plan.family == "temporal" and plan.roles.clock is None:
        yield Check(
            code="row_order_as_time",
            severity="warning",
            message="No column holds dates, so the order of the rows stands in for time.",
            remedy="Make sure that the oldest rows come first, or set `time_column`.",
        )


def _undated_rows(plan: UncheckedPlan) -> Iterator[Check]:
    clock = plan.roles.clock
    if clock and (count := len(clock.undated(plan.folds.rows))):
        outcome = "placed last" if plan.family == "temporal" else "not checked for overlap"
        yield Check(
            code="missing_timestamps",
            severity="warning",
            message=f"`{clock.name}` has no value in {counted(count, 'row')}, {outcome}.",
            remedy="Fill in their times, or remove those rows.",
            evidence={"column": clock.name, "rows": count},
        )


def _absent_classes(plan: UncheckedPlan) -> Iterator[Check]:
    if plan.roles.classes is None:
        return
    summary = plan.summary
    splits = dict(_every_fold(summary))
    splits |= {f"the `{name}` holdout": held.split for name, held in summary.holdouts.items()}
    classes: set[str] = set()
    places = []
    for place, split in splits.items():
        trained, tested = present(split.train_class_counts), present(split.test_class_counts)
        # A test side of one row is bound to lack classes.
        if absent := (trained ^ tested if split.test_rows > 1 else tested - trained):
            classes |= absent
            places.append(place)
    if places:
        more = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        yield Check(
            code="class_missing_from_fold",
            severity="warning",
            message=f"One side of {places[0]}{more} lacks a class of "
            f"`{plan.roles.classes.column}`: {listing(sorted(classes))}.",
            remedy="Use a stratified method or fewer folds, or merge rare classes.",
            evidence={"classes": sorted(classes), "count": len(places), "where": places[:20]},
        )


def _every_fold(summary: Plan) -> Iterator[tuple[str, Split]]:
    for fold in summary.folds:
        yield f"fold {fold.fold}", fold.split
        for inner in fold.inner_splits:
            yield f"inner fold {inner.fold} of fold {fold.fold}", inner.split
    for fold in summary.final_splits:
        yield f"final split {fold.fold}", fold.split


def _unequal_folds(plan: UncheckedPlan) -> Iterator[Check]:
    sizes = [fold.split.test_rows for fold in plan.summary.folds]
    least, most = min(sizes), max(sizes)
    if most > _UNEQUAL_RATIO * least:
        yield Check(
            code="unequal_folds",
            severity="warning",
            message=f"Fold {sizes.index(most) + 1} tests {most:,} rows and fold "
            f"{sizes.index(least) + 1} only {least:,}, yet each counts the same in a `mean`.",
            remedy="Read `weighted_mean` or `pooled` as well, or use fewer folds.",
            evidence={"smallest": least, "largest": most},
        )


def _identical_repeats(plan: UncheckedPlan) -> Iterator[Check]:
    total, distinct = len(plan.folds), plan.distinct_folds
    if distinct < total:
        yield Check(
            code="identical_repeats",
            severity="warning",
            message=f"Some repeats gave the same split, so only {distinct:,} of the {total:,} "
            "folds count towards an interval.",
            remedy="Use fewer repeats: these rows or groups allow little variety.",
            evidence={"folds": total, "distinct_folds": distinct},
        )


def _not_stratified(plan: UncheckedPlan) -> Iterator[Check]:
    if asked := plan.stood_in_for:
        used = policy_of(plan.summary.cv_config)
        yield Check(
            code="not_stratified",
            severity="info",
            message=f"Regression has no classes to balance, so `{used}` stands in for `{asked}`.",
            remedy="Set `task` to `classification` if the target holds labels.",
            evidence={"asked": asked, "used": used},
        )


def _targets_excluded(plan: UncheckedPlan) -> Iterator[Check]:
    if count := plan.summary.missing_target_rows:
        yield Check(
            code="missing_target_excluded",
            severity="info",
            message=f"`{plan.summary.target_column}` has no value in {counted(count, 'row')}, "
            "left out of every fold.",
            remedy="Make sure that the remaining rows are typical of those you will predict.",
            evidence={"rows": count},
        )


_FINDERS: Sequence[Callable[[UncheckedPlan], Iterator[Check]]] = (
    _given_folds_overlap,
    _no_clock,
    _undated_rows,
    _absent_classes,
    _unequal_folds,
    _identical_repeats,
    _not_stratified,
    _targets_excluded,
)
