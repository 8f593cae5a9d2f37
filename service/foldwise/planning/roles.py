"""The columns that a plan reads, checked against its settings."""

from dataclasses import dataclass

from msgspec.structs import replace

from foldwise.contract.plans import CvConfig
from foldwise.contract.problems import Refusal
from foldwise.ingest import clock_of
from foldwise.planning import clock as time
from foldwise.planning.clock import Clock, Instants
from foldwise.planning.folds import Rows
from foldwise.planning.groups import Groups
from foldwise.planning.target import Classes
from foldwise.tables import Column, Table

FOLD_POINTER = "/cv_config/fold_column"
_STRICT_SETTINGS = (
    "inner_folds",
    "gap",
    "test_size",
    "max_train_size",
    "gap_duration",
    "test_duration",
    "max_train_duration",
    "label_end_column",
)


@dataclass(frozen=True, eq=False)
class Roles:
    """What folds are cut by. Every array in here has an entry for each dataset row."""

    dataset_rows: int
    classes: Classes | None = None
    groups: Groups | None = None
    clock: Clock | None = None
    label_ends: Instants | None = None
    fold_column: Column | None = None


def read_roles(
    table: Table, rows: Rows, classes: Classes | None, config: CvConfig, *, temporal: bool
) -> tuple[Roles, CvConfig]:
    """Also gives the settings with what the table decides filled in, in the table's spelling."""
    groups = clock = ends = fold_column = None
    if config.group_column is not None:
        groups = Groups.read(table, config.group_column)
        groups.require_ids(rows)
        names = [column.name for column in groups.columns]
        config = replace(config, group_column=names if len(names) > 1 else names[0])
    if temporal or config.time_column is not None:
        clock = read_clock(table, config.time_column, config, time.POINTER)
        config = replace(config, time_column=clock.name if clock else None)
    if temporal:
        config = _settle_time(config, clock, rows)
    if clock and config.label_end_column is not None:
        end_clock = read_clock(table, config.label_end_column, config, time.END_POINTER)
        assert end_clock is not None
        ends = time.label_ends(end_clock, clock, rows)
        config = replace(config, label_end_column=end_clock.name)
    if config.fold_column is not None:
        fold_column = table.column(config.fold_column, "group", FOLD_POINTER)
        config = replace(config, fold_column=fold_column.name)
    return Roles(table.rows, classes, groups, clock, ends, fold_column), config


def read_clock(table: Table, name: str | None, config: CvConfig, pointer: str) -> Clock | None:
    column = clock_of(table, name, config.time_format, pointer)
    return None if column is None else Clock(column)


def _settle_time(config: CvConfig, clock: Clock | None, rows: Rows) -> CvConfig:
    strict = next((setting for setting in _STRICT_SETTINGS if getattr(config, setting)), None)
    setting = strict or "time_ties"
    subject = "A nested temporal plan" if strict == "inner_folds" else f"A plan with `{setting}`"
    if clock is None:
        if strict or config.time_ties:
            detail = (
                f"{subject} needs a clock, but no column holds dates. Set `time_column` to a "
                "column of dates, timestamps or numbers."
            )
            raise Refusal("clock_required", detail, time.POINTER)
        return config
    if strict:
        clock.require_values(rows, f"{subject} needs a time for every row", time.POINTER)
    return replace(config, time_ties=config.time_ties or ("reject" if strict else "exclude"))
