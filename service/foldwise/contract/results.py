"""The versioned result of a job. Within schema 1.x, fields are only added."""

from typing import Literal

from foldwise.contract.base import Label, Record, Task
from foldwise.contract.checks import Check
from foldwise.contract.gates import Gate, Verdict
from foldwise.contract.plans import CvConfig, Fold, Split
from foldwise.contract.recipes import AppliedRecipe, Params

SCHEMA_VERSION = "1.1"

Scores = dict[str, float | None]


class Interval(Record):
    """A confidence interval for a mean over folds."""

    method: str
    level: float
    low: float
    high: float


class Aggregate(Record):
    """One metric over all folds. If any fold leaves it undefined, only `pooled` stands."""

    mean: float | None
    std: float | None
    min: float | None
    max: float | None
    weighted_mean: float | None
    pooled: float | None
    valid_folds: int
    total_folds: int
    interval: Interval | None = None


class FoldResult(Record):
    """The scores of one fold. A `duplicate` belongs to a repeat that equals an earlier one."""

    fold: int
    metrics: Scores
    split: Split
    fit_seconds: float
    duplicate: bool = False


class Trial(Record):
    """One candidate of a search. Scores are higher-is-better, so losses are negative."""

    params: Params
    score: float | None
    fold_scores: list[float | None]
    error: str | None = None


class SearchResult(Record):
    """The final search. `best_score` chose the winner, so it is no estimate of its quality."""

    metric: str
    best_params: Params
    best_score: float
    trials: list[Trial]
    cut_short: bool = False


class ThresholdSelection(Record):
    """A decision threshold, chosen on the winner's inner out-of-fold probabilities."""

    threshold: float
    metric: str
    oof_score: float
    oof_rows: int
    warmup_rows_excluded: int


class NestedFold(Record):
    """What the search chose inside one outer fold, and how that choice scored outside it."""

    fold: int
    best_params: Params
    inner_best_score: float
    outer_score: float | None
    split: Split
    inner_splits: list[Fold]
    threshold_selection: ThresholdSelection | None
    trials: list[Trial]
    cut_short: bool = False


class NestedResult(Record):
    """The estimate of the whole tuning procedure, on the primary metric (higher is better)."""

    mean_score: float | None
    std_score: float | None
    split_policy: str
    folds: list[NestedFold]
    final_splits: list[Fold]
    threshold_selection: ThresholdSelection | None


class HoldoutResult(Record):
    """The final model's scores on a holdout."""

    rows: int
    metrics: Scores
    split: Split


class Baseline(Record):
    """Mean scores, on the same folds, of predicting the training rows' mean or class shares."""

    strategy: str
    metrics: Scores


class Provenance(Record):
    """What the scores were computed from, by whom, and with which library versions.

    `truth_fingerprint` is a hash of the target and the weights. It and `fitted_by` are null in 1.0.
    """

    dataset_id: str
    fingerprint: str
    truth_fingerprint: str | None = None
    predictions_dataset_id: str | None = None
    fitted_by: Literal["foldwise", "caller"] | None = None
    versions: dict[str, str]


class Result(Record):
    """The scores of a job, with everything needed to check them."""

    schema_version: str
    job_id: str
    plan_id: str
    task: Task
    target_column: str
    weight_column: str | None = None
    classes: list[Label] | None = None
    positive_label: Label | None = None
    primary_metric: str
    aggregated_metrics: dict[str, Aggregate]
    folds: list[FoldResult]
    baseline: Baseline
    cv_config: CvConfig
    recipe: AppliedRecipe | None
    tuning: SearchResult | None = None
    nested_cv: NestedResult | None = None
    holdouts: dict[str, HoldoutResult] = {}
    gate: Gate | None = None
    verdict: Verdict | None = None
    checks: list[Check]
    provenance: Provenance
