"""From a request and a table to a plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

import msgspec

from foldwise.contract.base import Task
from foldwise.contract.checks import Check
from foldwise.contract.limits import Limits
from foldwise.contract.plans import CvConfig, Fold, Plan, PlanRequest, Split
from foldwise.contract.problems import Refusal
from foldwise.planning import target as targets
from foldwise.planning.checks import UncheckedPlan, check_plan
from foldwise.planning.cut import Cut
from foldwise.planning.evidence import describe_splits, identify
from foldwise.planning.folds import Folds
from foldwise.planning.groups import column_names
from foldwise.planning.holdouts import reserve
from foldwise.planning.methods import METHODS, Method
from foldwise.planning.plan import SplitPlan
from foldwise.planning.roles import read_roles
from foldwise.planning.settings import settle
from foldwise.planning.sides import require_sound_sides
from foldwise.planning.storage import Shape
from foldwise.tables import Column, Table


def make_plan(
    request: PlanRequest, table: Table, supplied: Mapping[str, Table], limits: Limits
) -> SplitPlan:
    """Cut every fold, or raise a `Refusal`. `supplied` has the holdout datasets, by id."""
    target, task = _read_target(request, table, limits)
    config, policy, stood_in_for = settle(request.cv_config, task, has_target=target is not None)
    method = METHODS[policy]
    rows = targets.rows_with_target(target, table.rows, request)
    classes = targets.Classes.of(target) if target and task == "classification" else None
    roles, config = read_roles(table, rows, classes, config, temporal=method.family == "temporal")
    if roles.clock and method.family == "temporal":
        rows = roles.clock.sort(rows)
    request = msgspec.structs.replace(
        request, target_column=target.name if target else None, task=task, cv_config=config
    )

    cut = Cut(rows, roles, config, limits)
    if config.n_folds:
        cut.admit(config.n_folds * (config.n_repeats or 1))
    reserved = reserve(request, cut, method.family, table, supplied)
    if len(reserved.rows) < table.rows:
        cut = replace(cut, rows=reserved.rows, source="the rows that folds may use")
    folds, splits = _split(cut, method)
    inner_shapes, inner_splits = _nest(folds, cut, method)

    identity = identify(folds.marks(table.rows))
    distinct = _distinct_folds(identity.fold_keys, config)
    summary = Plan(
        id=_plan_id(request),
        dataset_id=request.dataset_id,
        rows=table.rows,
        target_column=request.target_column,
        task=task,
        missing_target_rows=table.rows - len(rows),
        cv_config=config,
        fingerprint=identity.fingerprint,
        folds=_numbered(splits, inner_splits),
        final_splits=inner_splits[-1] if inner_splits else [],
        holdouts=reserved.summaries,
    )
    checks = check_plan(UncheckedPlan(summary, folds, roles, stood_in_for, len(distinct)))
    summary = msgspec.structs.replace(summary, checks=checks + _column_checks(table, summary))
    return SplitPlan(summary, folds, inner_shapes, reserved.holdout_rows, distinct)


def _read_target(
    request: PlanRequest, table: Table, limits: Limits
) -> tuple[Column | None, Task | None]:
    if request.target_column is not None:
        target = table.column(request.target_column, "target", targets.POINTER)
        return target, targets.settle_task(target, request.task, limits)
    if request.missing_target == "exclude":
        detail = "`missing_target` would be ignored without a target. Set `target_column`."
        raise Refusal("ignored_setting", detail, "/missing_target")
    return None, request.task


def _split(cut: Cut, method: Method) -> tuple[Folds, list[Split]]:
    folds = method.split(cut)
    splits = describe_splits(folds, cut.roles)
    require_sound_sides(splits, cut, method)
    return folds, splits


def _nest(outer: Folds, cut: Cut, method: Method) -> tuple[list[Shape], list[list[Fold]]]:
    """The folds inside each outer fold's training rows, then those of the final search."""
    shapes, described = [], []
    for inner in _inner_cuts(outer, cut) if cut.config.inner_folds else ():
        folds, splits = _split(inner, method)
        shapes.append(Shape.of(folds))
        described.append(_numbered(splits))
    return shapes, described


def _inner_cuts(outer: Folds, cut: Cut) -> Iterator[Cut]:
    cut = replace(cut, setting="inner_folds")
    for number, (train, _) in enumerate(outer, 1):
        source, label = f"the training rows of fold {number}", f"inner fold {{}} of fold {number}"
        yield replace(cut, rows=train, source=source, label=label)
    yield replace(cut, label="final split {}")


def _numbered(splits: Sequence[Split], inner: Sequence[list[Fold]] = ()) -> list[Fold]:
    return [
        Fold(fold=index + 1, split=split, inner_splits=inner[index] if inner else [])
        for index, split in enumerate(splits)
    ]


def _distinct_folds(fold_keys: Sequence[bytes], config: CvConfig) -> list[int]:
    """A repeat is a whole partition where the method has repeats, and otherwise one fold."""
    size = len(fold_keys) // config.n_repeats if config.n_repeats else 1
    first_seen: dict[frozenset[bytes], int] = {}
    for start in range(0, len(fold_keys), size):
        first_seen.setdefault(frozenset(fold_keys[start : start + size]), start)
    return [index for start in first_seen.values() for index in range(start, start + size)]


def _plan_id(effective: PlanRequest) -> str:
    # `missing_target` decides only whether there is a plan, never which.
    request = msgspec.structs.replace(effective, missing_target=None)
    return sha256(msgspec.json.encode(request)).hexdigest()[:32]


def _column_checks(table: Table, summary: Plan) -> list[Check]:
    config = summary.cv_config
    checks = [c for name in column_names(config.group_column) for c in table.checks(name, "group")]
    if summary.target_column is not None:
        checks += table.checks(summary.target_column, "target")
    if config.time_column is not None:
        checks += table.checks(config.time_column, "clock")
    return checks
