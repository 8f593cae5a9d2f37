"""A recipe to evaluate on a plan, and the state of that work."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from foldwise.contract.base import Label, Record, Request, Task
from foldwise.contract.checks import Check
from foldwise.contract.external import EXTERNAL, CallerFits
from foldwise.contract.gates import Gate
from foldwise.contract.plans import CvConfig, Holdouts
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import MetricName, Model, Step, Tuning

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]

SKLEARN_VERSION_HEADER = "Foldwise-Scikit-Learn-Version"


class Webhook(Request):
    """Where to send the job once it has finished. The operator must have listed the host."""

    url: str


class JobRequest(Request):
    """A plan (`plan_id`, or the fields of a plan request) and what to evaluate on it."""

    plan_id: str | None = None
    dataset_id: str | None = None
    target_column: str | None = None
    task: Task | None = None
    missing_target: Literal["error", "exclude"] | None = None
    cv_config: CvConfig | None = None
    holdouts: Holdouts | None = None

    feature_columns: list[str] | None = None
    exclude_columns: list[str] = []
    weight_column: str | None = None
    positive_label: Label | None = None
    preprocessing: list[Step] = []
    model: Model | None = None
    predictions_dataset_id: str | None = None
    metrics: list[MetricName] | None = None
    tuning: Tuning | None = None
    tune_threshold: bool = False
    threshold_metric: MetricName | None = None
    refit: bool | None = None
    gate: Gate | None = None
    timeout: Annotated[float, Meta(gt=0)] | None = None
    webhook: Webhook | None = None
    caller_fits: CallerFits | None = None

    @property
    def is_external(self) -> bool:
        return self.model is not None and self.model.type == EXTERNAL

    @property
    def is_given(self) -> bool:
        """Whether the predictions have been made already."""
        return self.predictions_dataset_id is not None


class Progress(Record):
    """Pieces of work that are done, of `total`: one for each fold, and a few around them."""

    completed: int
    total: int


class JobError(Record):
    """Why a job failed."""

    code: str
    detail: str


class Job(Record):
    """A recipe being evaluated on a plan."""

    id: str
    status: Status
    progress: Progress
    error: JobError | None = None
    dataset_id: str
    plan_id: str
    target_column: str
    model_type: str | None
    created_at: datetime
    started_at: datetime | None = None
    finished_at: datetime | None = None
    links: dict[str, str] = {}

    @property
    def finished(self) -> bool:
        return self.status not in ("queued", "running")


class PredictRequest(Request):
    """New rows for the final model: as records, or as an uploaded dataset."""

    rows: list[dict[str, Any]] | None = None
    dataset_id: str | None = None


class Predicted(Record):
    """A record for each row sent, in that order: `row`, `prediction` and any probabilities."""

    predictions: list[dict[str, Any]]
    threshold: float | None = None
    checks: list[Check] = []


def no_final_model(job_id: str) -> Refusal:
    detail = f"Job `{job_id}` has no final model. Run it with `refit` set to true to fit one."
    return Refusal("no_final_model", detail, status=409)
