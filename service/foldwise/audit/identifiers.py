"""Columns that name things rather than describe them: a row each, or an entity with many rows."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from foldwise.audit.scope import Scope
from foldwise.contract.checks import Check
from foldwise.tables import Column

_NEARLY_ALL = 0.9
_FEWEST_IDS = 20
_FEWEST_NAMED_ENTITIES = 10
_MOST_WORDS = 3
_SHARED_ENOUGH = 0.1

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|key)|id .*"
    r"|(account|client|customer|device|employee|household|member|participant|patient|person|player"
    r"|session|speaker|student|subject|user|visitor)( ?(id|name|no|number|code))?"
)


def id_like_features(scope: Scope) -> Iterator[Check]:
    for column in filter(_is_row_id, scope.features):
        yield Check(
            code="id_like_feature",
            severity="warning",
            message=f"`{column.name}` looks like an id: it has {column.distinct:,} different "
            f"values in {_filled(column):,} rows. A model can only memorise it, or learn the order "
            "of the rows from it.",
            remedy="Leave it out with `exclude_columns`.",
            evidence={"column": column.name, "distinct": column.distinct, "rows": _filled(column)},
        )


def repeated_entities(scope: Scope) -> Iterator[Check]:
    if scope.plan.temporal or scope.plan.summary.cv_config.group_column is not None:
        return
    for column in filter(_is_entity, scope.spare_columns()):
        share = _share_seen_in_training(column, scope)
        if share >= _SHARED_ENOUGH:
            yield Check(
                code="repeated_entity",
                severity="warning",
                message=f"`{column.name}` may name entities: it has {column.distinct:,} values, "
                f"and {share:.0%} of test rows share theirs with a training row. The score may "
                "then not hold for new ones.",
                remedy="If the model must work for new ones, use `group_k_fold` with "
                f"`{column.name}` as `group_column`.",
                evidence={"column": column.name, "distinct": column.distinct, "share": share},
            )


def describing_features(scope: Scope) -> list[Column]:
    """The features that a copied row keeps. It often gets an id or a timestamp of its own."""
    return [
        column
        for column in scope.features
        if not _is_row_id(column)
        and (column.distinct < scope.table.rows or column.type in ("number", "text"))
    ]


def _is_row_id(column: Column) -> bool:
    if column.distinct < max(_FEWEST_IDS, _NEARLY_ALL * _filled(column)):
        return False
    if column.type == "integer":
        # Prices and counts can all differ too, but they do not fill their range as a counter does.
        ends = pc.min_max(column.values).as_py()
        is_counter = column.distinct >= _NEARLY_ALL * (ends["max"] - ends["min"] + 1)
        return is_counter or _is_named_as_id(column)
    return column.type == "text" and not _is_prose(column)


def _is_entity(column: Column) -> bool:
    if column.type not in ("text", "integer") or column.distinct >= _NEARLY_ALL * _filled(column):
        return False
    if _is_named_as_id(column):
        return column.distinct >= _FEWEST_NAMED_ENTITIES
    # A category has few values with many rows each; entities are the other way round.
    many = column.distinct >= max(_FEWEST_IDS, 3 * _filled(column) / max(1, column.distinct))
    return (
        many and column.type == "text" and not column.flaw_as("feature") and not _is_prose(column)
    )


def _share_seen_in_training(column: Column, scope: Scope) -> float:
    codes, shared, tested = column.codes(), 0, 0
    for train, test in scope.pairs():
        seen = np.zeros(column.distinct + 1, bool)
        seen[codes.take(train)] = True
        seen[-1] = False  # the place of missing values, which name nobody
        shared += int(np.count_nonzero(seen[codes.take(test)]))
        tested += len(test)
    return round(shared / tested, 4)


def _is_named_as_id(column: Column) -> bool:
    return bool(_ID_NAME.fullmatch(_WORD_BREAK.sub(" ", column.name).strip().lower()))


def _is_prose(column: Column) -> bool:
    spread = column.levels().take(np.arange(0, column.distinct, column.distinct // 50 + 1))
    return bool(np.median([len(text.split()) for text in spread.to_pylist()]) > _MOST_WORDS)


def _filled(column: Column) -> int:
    return len(column.values) - column.missing
