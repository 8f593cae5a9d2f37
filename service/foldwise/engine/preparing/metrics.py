"""Which metrics a job computes, and whether its target and model allow them."""

from collections.abc import Iterator

from foldwise.contract.jobs import JobRequest
from foldwise.contract.problems import Refusal, listing, look_up
from foldwise.engine.spec import Target
from foldwise.scoring.metrics import METRICS
from foldwise.scoring.predictions import Output

REGRESSION = ("mse", "rmse", "mae", "r2")
BINARY = (
    "roc_auc", "balanced_accuracy", "accuracy", "precision", "recall", "f1", "pr_auc", "log_loss"
)  # fmt: skip
MULTICLASS = ("accuracy", "balanced_accuracy", "f1_macro", "log_loss")


def choose_metrics(request: JobRequest, target: Target, outputs: set[Output]) -> list[str]:
    if request.metrics == []:
        detail = "`metrics` is empty. Name at least one, or leave it out for the defaults."
        raise Refusal("unsuitable_metric", detail, "/metrics")
    named = []
    for name, pointer in _named(request):
        _require_suitable(name, target, outputs, pointer)
        named.append(name)
    usual = REGRESSION if not target.classes else MULTICLASS if target.positive is None else BINARY
    defaults = [] if request.metrics else [name for name in usual if METRICS[name].needs in outputs]
    return list(dict.fromkeys(defaults + named))


def choose_threshold_metric(
    request: JobRequest, target: Target, outputs: set[Output], primary: str, nested: bool
) -> str | None:
    name = request.threshold_metric
    if not request.tune_threshold:
        if name is not None:
            detail = "`threshold_metric` has no effect unless `tune_threshold` is true."
            raise Refusal("conflicting_fields", detail, "/threshold_metric")
        return None
    if obstacle := _threshold_obstacle(target, outputs, nested):
        raise Refusal("threshold_unavailable", f"`tune_threshold` {obstacle}", "/tune_threshold")
    if name is None:
        return primary if METRICS[primary].of_tally else "balanced_accuracy"
    if not look_up("metric", name, METRICS, "/threshold_metric").of_tally:
        usable = listing((each for each in METRICS if METRICS[each].of_tally), most=20)
        detail = f"`{name}` does not depend on the threshold. Use one of {usable}."
        raise Refusal("unsuitable_metric", detail, "/threshold_metric")
    return name


def _threshold_obstacle(target: Target, outputs: set[Output], nested: bool) -> str | None:
    if target.positive is None:
        found = f"has {len(target.classes)} classes" if target.classes else "is a regression target"
        return f"needs a binary target, but `{target.column}` {found}."
    if "probabilities" not in outputs:
        return (
            "needs probabilities, which this model does not give. Use soft voting, or wrap the "
            "model in a `calibrated_classifier`."
        )
    if not nested:
        return "needs inner folds to choose on. Set `cv_type` to `nested_cv`."
    return None


def _named(request: JobRequest) -> Iterator[tuple[str, str]]:
    for position, name in enumerate(request.metrics or ()):
        yield name, f"/metrics/{position}"
    if request.tuning and request.tuning.metric is not None:
        yield request.tuning.metric, "/tuning/metric"
    if request.gate:
        yield from ((name, f"/gate/min/{name}") for name in request.gate.min)
        yield from ((name, f"/gate/max/{name}") for name in request.gate.max)


def _require_suitable(name: str, target: Target, outputs: set[Output], pointer: str) -> None:
    metric = look_up("metric", name, METRICS, pointer)
    if metric.task != target.task:
        usable = listing((each for each in METRICS if METRICS[each].task == target.task), most=20)
        fault = f"is for {metric.task}, but the task is {target.task}. Use one of {usable}."
    elif metric.multiclass_twin and target.positive is None:
        fault = (
            f"is for binary targets, but `{target.column}` has {len(target.classes)} classes. "
            f"Use `{metric.multiclass_twin}`."
        )
    elif metric.needs not in outputs:
        needed = "probabilities or scores" if metric.needs == "ranking" else "probabilities"
        fault = f"needs {needed}, which this model does not give. Use another metric or model."
    else:
        return
    raise Refusal("unsuitable_metric", f"`{name}` {fault}", pointer)
