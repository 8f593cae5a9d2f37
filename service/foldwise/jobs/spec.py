"""A job with every default settled: all that a worker needs besides the data."""

from difflib import get_close_matches

from foldwise.contract.base import Label, Record, Task, label_text
from foldwise.contract.checks import Check
from foldwise.contract.jobs import Gate
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Model, Step, Tuning
from foldwise.ingest import conform
from foldwise.tables import Table

# The blobs that a finished job keeps.
RESULT = "result.json"
PREDICTIONS = "predictions.arrow"
MODEL = "model.skops"
KEPT = (RESULT, PREDICTIONS, MODEL)

Unit = list[str]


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
    # A stage's units are queued when the stage before is done. A unit is a list of pieces.
    stages: list[list[Unit]]

    @property
    def target_column(self) -> str:
        return self.target.column

    @property
    def model_type(self) -> str | None:
        return self.model.type if self.model else None


def rows_to_predict(spec: JobSpec, table: Table, new: Table) -> Table:
    """Conform new rows. A misspelt key in some of them would pass for a missing value."""
    if not spec.features:
        return new
    rows = conform(new, table, spec.features, "/rows")
    gappy = [each.name for each in rows.columns if each.missing and each.name in new.names]
    for name in set(new.names) - set(table.names):
        if meant := get_close_matches(name, gappy, n=1, cutoff=0.85):
            detail = (
                f"Some rows lack `{meant[0]}`, and the dataset has no `{name}`. Is it misspelt?"
            )
            raise Refusal("unknown_column", detail, "/rows")
    return rows
