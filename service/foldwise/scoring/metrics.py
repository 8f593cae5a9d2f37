"""The table of metrics.

They are computed here rather than by scikit-learn, whose input checks cost more than a small fit,
and which answers 0 or warns where a metric is undefined. The tests hold the two equal.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf, isfinite

from foldwise.contract.base import Task
from foldwise.contract.results import Scores
from foldwise.scoring import decisions, probabilities, regression
from foldwise.scoring.decisions import TallyMetric
from foldwise.scoring.predictions import Output, Predictions, Scored, Truth


@dataclass(frozen=True)
class Metric:
    compute: Callable[[Scored], float]
    task: Task = "classification"
    needs: Output = "predictions"
    higher_is_better: bool = True
    low: float = 0
    high: float = 1
    binary_high: float | None = None
    # Set for a binary-only metric: what to use with more classes.
    multiclass_twin: str | None = None
    # Set for a metric of hard decisions, which can therefore choose a threshold.
    of_tally: TallyMetric | None = None
    undefined_with: str = "no weight"

    def oriented(self, value: float) -> float:
        """Turn a value so that higher is better."""
        return value if self.higher_is_better else -value

    def bounds(self, binary: bool) -> tuple[float, float]:
        return self.low, self.binary_high if binary and self.binary_high else self.high


def _decision(
    of_tally: TallyMetric,
    undefined_with: str = "no weight",
    multiclass_twin: str | None = None,
    low: float = 0,
) -> Metric:
    return Metric(
        lambda scored: float(of_tally(scored.tally)),
        low=low,
        multiclass_twin=multiclass_twin,
        of_tally=of_tally,
        undefined_with=undefined_with,
    )


def _loss(compute: Callable[[Scored], float], undefined_with: str = "no weight") -> Metric:
    return Metric(
        compute, "regression", higher_is_better=False, high=inf, undefined_with=undefined_with
    )


def _explained(compute: Callable[[Scored], float]) -> Metric:
    return Metric(compute, "regression", low=-inf, undefined_with="only one target value")


_PER_CLASS = {"precision": decisions.precisions, "recall": decisions.recalls, "f1": decisions.f1s}
_ROC_AUC = probabilities.over_classes(probabilities.roc_area)

METRICS: dict[str, Metric] = {
    "accuracy": _decision(decisions.accuracy),
    "balanced_accuracy": _decision(decisions.balanced_accuracy, "a class absent"),
    "precision": _decision(decisions.precision, multiclass_twin="precision_macro"),
    "recall": _decision(
        decisions.of_positive_rows(decisions.recalls), "no positive row", "recall_macro"
    ),
    "f1": _decision(decisions.of_positive_rows(decisions.f1s), "no positive row", "f1_macro"),
    **{f"{name}_macro": _decision(decisions.macro(of)) for name, of in _PER_CLASS.items()},
    **{f"{name}_weighted": _decision(decisions.weighted(of)) for name, of in _PER_CLASS.items()},
    "matthews_corrcoef": _decision(decisions.matthews_corrcoef, "only one class", low=-1),
    "roc_auc": Metric(
        _ROC_AUC, needs="ranking", multiclass_twin="roc_auc_ovr", undefined_with="only one class"
    ),
    "roc_auc_ovr": Metric(_ROC_AUC, needs="ranking", undefined_with="a class absent"),
    "pr_auc": Metric(
        probabilities.over_classes(probabilities.average_precision),
        needs="ranking",
        undefined_with="no positive row",
    ),
    "log_loss": Metric(
        probabilities.log_loss, needs="probabilities", higher_is_better=False, high=inf
    ),
    "brier": Metric(
        probabilities.brier, needs="probabilities", higher_is_better=False, high=2, binary_high=1
    ),
    "mse": _loss(regression.mse),
    "rmse": _loss(regression.rmse),
    "mae": _loss(regression.mae),
    "r2": _explained(regression.r2),
    "explained_variance": _explained(regression.explained_variance),
    "mape": _loss(regression.mape, "a target of zero"),
}


def score(names: Iterable[str], truth: Truth, predictions: Predictions) -> Scores:
    """Compute metrics from one set of predictions. An undefined one is None."""
    scored = Scored(truth, predictions)

    def value(metric: Metric) -> float | None:
        if not (truth.total_weight and predictions.has(metric.needs)):
            return None
        number = metric.compute(scored)
        return number if isfinite(number) else None

    return {name: value(METRICS[name]) for name in names}
