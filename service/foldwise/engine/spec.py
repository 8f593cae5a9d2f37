"""A job with every default settled: all that a worker needs besides the data."""

from foldwise.contract.base import Label, Record, Task, label_text
from foldwise.contract.checks import Check
from foldwise.contract.external import EXTERNAL, CallerFits
from foldwise.contract.gates import Gate
from foldwise.contract.recipes import Model, Step, Tuning
from foldwise.engine.units import Stage


class Target(Record):
    """What is predicted. `classes` are sorted, and `positive` is a position among two of them."""

    column: str
    task: Task
    classes: list[Label] = []
    positive: int | None = None
    weight_column: str | None = None

    @property
    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.classes]


class JobSpec(Record):
    target: Target
    features: list[str]
    steps: list[Step]
    model: Model | None
    predictions_dataset_id: str | None
    caller_fits: CallerFits | None = None
    metrics: list[str]
    primary_metric: str
    tuning: Tuning | None
    # Set only if a threshold is tuned.
    threshold_metric: str | None
    gate: Gate | None
    fits_final_model: bool
    checks: list[Check]
    timeout: float
    max_dense_cells: int
    # A stage's units start when the stage before is done.
    stages: list[Stage]

    @property
    def model_type(self) -> str | None:
        return self.model.type if self.model else None

    @property
    def is_external(self) -> bool:
        return self.model_type == EXTERNAL

    @property
    def is_given(self) -> bool:
        """Whether the predictions have been made already."""
        return self.predictions_dataset_id is not None

    @property
    def typed_features(self) -> list[str]:
        """The features that foldwise reads for the model. An external one reads its own."""
        return [] if self.is_external else self.features

    @property
    def pieces(self) -> int:
        return sum(len(unit) for stage in self.stages for unit in stage)

    @property
    def has_final_search(self) -> bool:
        """Whether a search on all training rows has something to choose."""
        return self.tuning is not None or self.threshold_metric is not None
