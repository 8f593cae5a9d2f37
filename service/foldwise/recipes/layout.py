"""How columns flow through a recipe's steps, worked out before any row is read."""

from dataclasses import dataclass
from typing import NamedTuple

from foldwise.contract.recipes import AppliedStep, Step


@dataclass(frozen=True, eq=False)
class Slot:
    """A dataset column, or the neighbouring outputs that have taken its place."""

    # The dataset columns that it stands for: several, after a step that mixes its inputs.
    origins: tuple[str, ...]
    is_text: bool = False
    has_gaps: bool = False
    distinct: int = 0
    # An estimate of its matrix columns. The true number depends on the training rows.
    width: float = 1
    mostly_zeros: bool = False


class Intake(NamedTuple):
    """The slots that a step or model reads, side by side, and the form of that matrix."""

    slots: list[Slot]
    sparse: bool


@dataclass(frozen=True, eq=False)
class Stage:
    """One transformer to fit. It gives a slot for each input, or one for all of them.

    An imputer's missing-value indicators are one more slot, after the others.
    """

    step: Step
    intake: Intake
    outputs: list[Slot]
    automatic: bool

    def applied(self) -> AppliedStep:
        return AppliedStep(
            type=self.step.type,
            columns=origins_of(self.intake.slots),
            params=self.step.params,
            automatic=self.automatic,
        )


@dataclass(frozen=True, eq=False)
class Layout:
    """Everything that happens between the dataset's columns and the model."""

    sources: list[Slot]
    stages: list[Stage]
    intake: Intake
    # The positions of requested steps that found no column to take.
    idle_steps: list[int]


def origins_of(slots: list[Slot]) -> list[str]:
    return list(dict.fromkeys(name for slot in slots for name in slot.origins))
