"""What the caller's estimator does on its own that the plan cannot govern."""

from collections.abc import Iterable, Iterator
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import TimeSeriesSplit

from foldwise.contract.checks import Check
from foldwise.contract.problems import listing
from foldwise.engine.external.describing import is_estimator
from foldwise.engine.fitting import splits_by_group
from foldwise.planning import SplitPlan

# With `early_stopping="auto"`, histogram boosting holds rows back from this many on.
AUTO_STOPPING_ROWS = 10_000


def estimator_checks(variants: Iterable[Any], plan: SplitPlan) -> Iterator[Check]:
    parts = [part for estimator in variants for part in _parts(estimator)]
    if names := sorted({name for part in parts for name in _heedless_folds(*part, plan)}):
        ignored, remedy = (
            ("groups", "Give it a `cv` such as `GroupKFold()`; the plan's groups are passed on.")
            if plan.grouped
            else (
                "clock",
                "Give it `cv=TimeSeriesSplit()` if it takes one; rows come in time order.",
            )
        )
        yield Check(
            code="inner_folds_ignore_plan",
            severity="warning",
            message=f"The model splits its training rows again ({listing(names)}), without regard "
            f"to the plan's {ignored}. No test row is touched, but it may choose badly.",
            remedy=f"{remedy} Or search with `tuning`, whose folds follow the plan.",
            evidence={"parameters": names, "ignores": ignored},
        )
    frozen = {path for path, part in parts if isinstance(part, FrozenEstimator)}
    if names := sorted(path.removesuffix("__") or "model" for path in frozen):
        yield Check(
            code="prefitted_estimator",
            severity="warning",
            message=f"{listing(names)} was fitted beforehand, and no fold fits it again. If it "
            "saw these rows, the scores are too good.",
            remedy="Make sure that it was fitted on other rows, or unfreeze it.",
            evidence={"parameters": names},
        )


def _parts(estimator: Any) -> Iterator[tuple[str, Any]]:
    yield "", estimator
    for name, value in estimator.get_params(deep=True).items():
        if is_estimator(value):
            yield f"{name}__", value


def _heedless_folds(path: str, part: Any, plan: SplitPlan) -> Iterator[str]:
    """The parameters by which this part splits rows against the plan's policy."""
    if not (plan.grouped or plan.temporal):
        return
    params = part.get_params(deep=False)
    cv = params.get("cv", "prefit")
    follows = splits_by_group(cv) if plan.grouped else isinstance(cv, TimeSeriesSplit)
    if not (follows or isinstance(cv, str)):
        yield f"{path}cv"
    if params.get("validation_fraction") is not None:
        switch = "early_stopping" if "early_stopping" in params else "n_iter_no_change"
        stops = params.get(switch)
        if len(plan.rows) > AUTO_STOPPING_ROWS if stops == "auto" else stops:
            yield f"{path}{switch}"
