"""The target of a job: its task, classes, positive label and weights."""

from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.base import Label, Task, label_text
from foldwise.contract.jobs import JobRequest
from foldwise.contract.problems import Refusal, listing
from foldwise.engine.spec import Target
from foldwise.planning import Rows
from foldwise.scoring.predictions import Floats, Truth
from foldwise.tables import Column, Table

NO_AND_YES = ({"0", "1"}, {"-1", "1"}, {"false", "true"}, {"no", "yes"})


def describe_target(
    request: JobRequest, table: Table, column: Column, task: Task, rows: Rows
) -> Target:
    classes = column.labels() if task == "classification" else []
    weight = request.weight_column
    if weight is not None and (weight := table.resolve(weight, "/weight_column")) == column.name:
        detail = f"`{weight}` is the target, so it cannot be the weight too."
        raise Refusal("invalid_weights", detail, "/weight_column")
    return Target(
        column=column.name,
        task=task,
        classes=classes,
        positive=_positive(request.positive_label, column, classes, rows),
        weight_column=weight,
    )


def read_truth(table: Table, target: Target, rows: Rows, pointer: str = "") -> Truth:
    """The target and weight of every row of the table. Only `rows` need to have them."""
    column = table.column(target.column, "target", pointer or "/target_column")
    return Truth(
        values=class_positions(column, target, pointer) if target.classes else column.numbers(),
        weights=_weights(table, target, rows, pointer or "/weight_column"),
        n_classes=len(target.classes),
        positive=target.positive,
    )


def class_positions(column: Column, target: Target, pointer: str) -> NDArray[np.int32]:
    """Each row's position among the job's classes, or -1 if it has no value."""
    labels = column.labels()
    if labels == target.classes:
        return column.codes()
    names = target.class_names
    positions = [_position(label, names, column.name, pointer) for label in labels]
    return np.array([*positions, -1], np.int32)[column.codes()]


def _position(label: Label, names: list[str], holder: str, pointer: str) -> int:
    text = normalize("NFC", label_text(label))
    if text in names:
        return names.index(text)
    if text.casefold() in ("true", "false") and names == ["false", "true"]:
        return names.index(text.casefold())
    detail = f"`{holder}` holds `{text}`, which is not a class of the target: {listing(names)}."
    raise Refusal("unknown_class", detail, pointer)


def _positive(given: Label | None, column: Column, classes: list[Label], rows: Rows) -> int | None:
    names = [label_text(label) for label in classes]
    if len(classes) != 2:
        if given is None:
            return None
        found = f"has {len(classes)} classes" if classes else "is a regression target"
        detail = f"`positive_label` is for binary targets, but `{column.name}` {found}."
        raise Refusal("conflicting_fields", f"{detail} Leave it out.", "/positive_label")
    if given is not None:
        return _position(given, names, "positive_label", "/positive_label")
    folded = [name.casefold() for name in names]
    if set(folded) in NO_AND_YES:
        return int(folded[1] in ("1", "true", "yes"))
    first, second = np.bincount(column.codes()[rows], minlength=2)
    return int(second <= first)


def _weights(table: Table, target: Target, rows: Rows, pointer: str) -> Floats | None:
    if target.weight_column is None:
        return None
    column = table.column(target.weight_column, "weight", pointer)
    if not column.is_numeric:
        fault = f"is {column.type}"
    elif len(wrong := rows[~(column.numbers()[rows] >= 0)]):
        fault = f"is missing or negative in rows {listing(np.sort(wrong))}"
    elif not column.numbers()[rows].any():
        fault = "is 0 in every row"
    else:
        return column.numbers()
    detail = f"Weights must be numbers of at least 0, but `{column.name}` {fault}."
    raise Refusal("invalid_weights", detail, pointer)
