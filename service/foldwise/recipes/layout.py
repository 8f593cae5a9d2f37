"""How columns flow through a recipe's steps, worked out before any row is read."""

from dataclasses import dataclass
from typing import NamedTuple

from foldwise.contract.recipes import AppliedStep, Step
from foldwise.recipes.steps import STEPS, StepKind
from foldwise.tables import Column


@dataclass(frozen=True, eq=False)
class Slot:
    """A dataset column, or the neighbouring outputs that have taken its place."""

    # The dataset columns that it stands for: several, after a step that mixes its inputs.
    origins: tuple[str, ...]
    is_text: bool = False
    # Whether a missing value of a new row would get this far, and whether the dataset has one.
    admits_gaps: bool = False
    has_gaps: bool = False
    distinct: int = 0
    # An estimate of its matrix columns. The true number depends on the training rows.
    width: float = 1
    mostly_zeros: bool = False
    # Its values are about as large as its origins' to this power: 0 once they are scaled.
    power: int = 0

    @classmethod
    def of(cls, column: Column) -> "Slot":
        return cls(
            origins=(column.name,),
            is_text=column.type == "text",
            admits_gaps=True,
            has_gaps=column.missing > 0,
            distinct=column.distinct,
            power=1,
        )


class Matrix(NamedTuple):
    """The slots that a step or model reads, side by side, and the form in which it gets them."""

    slots: list[Slot]
    sparse: bool = False


@dataclass(frozen=True, eq=False)
class PlacedStep:
    """A step with its columns. It gives a slot for each input, or one for all of them.

    An imputer's missing-value indicators are one more slot, after the others.
    """

    name: str
    step: Step
    inputs: Matrix
    outputs: list[Slot]
    automatic: bool
    # Whether its inputs are all the slots that there are at that point, in their order.
    takes_all: bool
    # Whether what reads its outputs may get them as a sparse matrix.
    stays_sparse: bool

    @property
    def kind(self) -> StepKind:
        return STEPS[self.step.type]

    @property
    def affected(self) -> list[Slot]:
        """The inputs that it changes in this dataset. Added imputers also guard new rows."""
        guards = self.automatic and self.kind.takes == "imputable"
        return [slot for slot in self.inputs.slots if slot.has_gaps or not guards]

    def applied(self) -> AppliedStep:
        return AppliedStep(
            type=self.step.type,
            columns=origins_of(self.affected),
            params=self.step.params,
            automatic=self.automatic,
        )


@dataclass(frozen=True, eq=False)
class Layout:
    """Everything that happens between the dataset's columns and the model."""

    sources: dict[Slot, Column]
    steps: list[PlacedStep]
    model_inputs: Matrix
    # The positions of requested steps that found no column to take.
    idle_steps: list[int]


def origins_of(slots: list[Slot]) -> list[str]:
    return list(dict.fromkeys(name for slot in slots for name in slot.origins))
