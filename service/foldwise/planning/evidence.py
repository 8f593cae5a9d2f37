"""What a plan says about each fold, so that anyone can check it."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from foldwise.contract.plans import Split
from foldwise.planning.folds import TEST, TRAIN, Folds, Integers, Marks, Rows, Windows, tally
from foldwise.planning.roles import Roles


class Identity(NamedTuple):
    """The plan's fingerprint, and a key for each fold that equal folds share."""

    fingerprint: str
    fold_keys: list[bytes]


def identify(marks_by_fold: Iterable[Marks]) -> Identity:
    fingerprint, keys = sha256(), []
    for marks in marks_by_fold:
        fingerprint.update(marks.data)
        sides = np.packbits(marks & TRAIN).tobytes() + np.packbits(marks & TEST).tobytes()
        keys.append(sha256(sides).digest())
    return Identity(fingerprint.hexdigest(), keys)


def describe_splits(folds: Folds, roles: Roles) -> list[Split]:
    facts: list[dict[str, Any]] = [
        {"train_rows": train, "test_rows": test} for train, test in folds.sizes()
    ]
    if roles.classes:
        tallies = folds.tallies(roles.classes.codes, len(roles.classes.names))
        for fold, (train, test) in zip(facts, tallies, strict=True):
            fold |= _class_facts("train", train, roles) | _class_facts("test", test, roles)
    if roles.groups:
        tallies = folds.tallies(roles.groups.codes, roles.groups.count)
        for fold, (train, test) in zip(facts, tallies, strict=True):
            fold |= _group_facts("train", train, roles) | _group_facts("test", test, roles)
    if roles.clock:
        ordered = isinstance(folds, Windows)
        for fold, (train, test) in zip(facts, folds, strict=True):
            fold |= _time_facts("train", train, roles, ordered)
            fold |= _time_facts("test", test, roles, ordered)
        if isinstance(folds, Windows):
            for index, fold in enumerate(facts):
                fold |= exclusions(folds, index, fold["train_rows"])
    return [Split(**fold) for fold in facts]


def describe_side(side: str, rows: Rows, roles: Roles) -> dict[str, Any]:
    """The fields of a `Split` for one side alone, which may lie in another dataset."""
    facts: dict[str, Any] = {f"{side}_rows": len(rows)}
    if classes := roles.classes:
        facts |= _class_facts(side, tally(classes.codes, rows, len(classes.names)), roles)
    if groups := roles.groups:
        facts |= _group_facts(side, tally(groups.codes, rows, groups.count), roles)
    if roles.clock:
        facts |= _time_facts(side, rows, roles, ordered=False)
    return facts


def exclusions(folds: Windows, index: int, train_rows: int) -> dict[str, int]:
    """How many rows a fold lost from its training window, and to which rule."""
    facts = {"tied_rows_excluded": int(folds.tied[index])}
    if len(folds.known_from):
        start, stop = folds.bounds[index, :2]
        facts["unfinished_rows_excluded"] = int(stop - start) - train_rows
    return facts


def _class_facts(side: str, counts: Integers, roles: Roles) -> dict[str, Any]:
    assert roles.classes is not None
    return {f"{side}_class_counts": dict(zip(roles.classes.names, counts.tolist(), strict=True))}


def _group_facts(side: str, counts: Integers, roles: Roles) -> dict[str, Any]:
    assert roles.groups is not None
    return {
        f"{side}_groups": int(np.count_nonzero(counts)),
        f"{side}_groups_sha256": roles.groups.sha256(counts),
    }


def _time_facts(side: str, rows: Rows, roles: Roles, ordered: bool) -> dict[str, Any]:
    assert roles.clock is not None
    first, last = roles.clock.extent(rows, ordered=ordered)
    return {f"{side}_start": roles.clock.moment(first), f"{side}_end": roles.clock.moment(last)}
