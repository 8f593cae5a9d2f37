"""What must hold of any plan, worked out from its JSON and the raw columns alone."""

import hashlib
import json
from collections import Counter

import numpy as np


def assert_sound(plan, columns):
    """`plan` is a plan's JSON, with its indices."""
    config = plan["cv_config"]
    held = [row for holdout in plan["holdouts"].values() for row in holdout["indices"]]
    assert len(held) == len(set(held)), "the holdouts overlap"
    usable = set(range(plan["rows"])) - set(held)
    for fold in plan["folds"]:
        _assert_fold(fold, usable, config, columns)
        for inner in fold["inner_splits"]:
            _assert_fold(inner, set(fold["train_indices"]), config, columns)
    for fold in plan["final_splits"]:
        _assert_fold(fold, usable, config, columns)
    for fold in plan["folds"] if held else []:
        _assert_apart(fold["train_indices"] + fold["test_indices"], held, config, columns)
    assert plan["fingerprint"] == fingerprint(plan), "the fingerprint is wrong"


def fingerprint(plan):
    digest = hashlib.sha256()
    for fold in plan["folds"]:
        train, test = set(fold["train_indices"]), set(fold["test_indices"])
        digest.update(bytes((row in train) + 2 * (row in test) for row in range(plan["rows"])))
    return digest.hexdigest()


def groups_hash(ids):
    text = json.dumps(sorted(ids), separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def _assert_fold(fold, usable, config, columns):
    train, test = fold["train_indices"], fold["test_indices"]
    assert train and test, "a side is empty"
    assert len({*train, *test}) == len(train) + len(test), "a row is used twice"
    assert {*train, *test} <= usable, "a reserved row is used"
    _assert_apart(train, test, config, columns)
    for side, rows in (("train", train), ("test", test)):
        facts = {"rows": len(rows)}
        counts = Counter(columns["y"][rows].tolist())
        facts["class_counts"] = {label: counts[label] for label in set(columns["y"].tolist())}
        if name := config["group_column"]:
            ids = set(map(str, columns[name][rows]))
            facts |= {"groups": len(ids), "groups_sha256": groups_hash(ids)}
        if name := config["time_column"]:
            facts |= {
                "start": str(columns[name][rows].min()),
                "end": str(columns[name][rows].max()),
            }
        for fact, value in facts.items():
            assert fold["split"][f"{side}_{fact}"] == value, "the evidence is wrong"


def _assert_apart(train, test, config, columns):
    if name := config["group_column"]:
        assert not np.isin(columns[name][train], columns[name][test]).any(), "a group is shared"
    if name := config["time_column"]:
        assert columns[name][train].max() < columns[name][test].min(), "training is not earlier"
