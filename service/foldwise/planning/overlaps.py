"""What the two sides of the caller's own folds have in common. Other folds cannot overlap."""

from collections.abc import Iterator

import numpy as np

from foldwise.contract.checks import Check
from foldwise.contract.problems import listing
from foldwise.planning.clock import Clock
from foldwise.planning.folds import TEST, TRAIN, Folds
from foldwise.planning.groups import Groups
from foldwise.planning.roles import Roles
from foldwise.planning.wording import counted, numbered, these_rows

_EXAMPLES = 10


def overlaps(folds: Folds, roles: Roles) -> Iterator[Check]:
    yield from _shared_rows(folds, roles.dataset_rows)
    if roles.groups:
        yield from _shared_groups(folds, roles.groups)
    if roles.clock:
        yield from _training_on_the_future(folds, roles.clock)


def _shared_rows(folds: Folds, dataset_rows: int) -> Iterator[Check]:
    shared, faulty = np.zeros(dataset_rows, bool), []
    for number, marks in enumerate(folds.marks(dataset_rows), 1):
        if (both := marks == TRAIN | TEST).any():
            shared |= both
            faulty.append(number)
    if faulty:
        rows = np.flatnonzero(shared)
        yield Check(
            code="row_overlap",
            severity="error",
            message=f"Both sides of {numbered('fold', faulty)} hold {these_rows(rows)}.",
            remedy="Take each test row out of its fold's training rows.",
            evidence={"folds": faulty, "rows": len(rows), "examples": rows[:_EXAMPLES].tolist()},
        )


def _shared_groups(folds: Folds, groups: Groups) -> Iterator[Check]:
    shared, faulty = np.zeros(groups.count, np.uint8), []
    for number, (train, test) in enumerate(folds.tallies(groups.codes, groups.count), 1):
        if (both := (train > 0) & (test > 0)).any():
            shared |= both
            faulty.append(number)
    if faulty:
        ids = groups.ids(shared)
        yield Check(
            code="group_overlap",
            severity="error",
            message=f"Both sides of {numbered('fold', faulty)} hold rows of "
            f"{counted(len(ids), 'group')} of {groups.name}: {listing(ids)}.",
            remedy="Keep each group on one side, as `group_k_fold` does.",
            evidence={"folds": faulty, "groups": len(ids), "examples": ids[:_EXAMPLES]},
        )


def _training_on_the_future(folds: Folds, clock: Clock) -> Iterator[Check]:
    faulty = {}
    for number, (train, test) in enumerate(folds, 1):
        train_end, test_start = clock.extent(train)[1], clock.extent(test)[0]
        if test_start <= train_end < clock.never:
            faulty[number] = clock.moment(train_end), clock.moment(test_start)
    if faulty:
        first, (end, start) = next(iter(faulty.items()))
        yield Check(
            code="time_overlap",
            severity="error",
            message=f"Training does not end before the test starts in {numbered('fold', [*faulty])}"
            f". By `{clock.name}`, fold {first} trains up to {end} and tests from {start}.",
            remedy="Train only on rows before the first test row, as `time_series_split` does.",
            evidence={"folds": [*faulty], "train_end": end, "test_start": start},
        )
