"""From the `cv_config` that was sent to the one that takes effect."""

from typing import Any, NamedTuple

from msgspec.structs import asdict

from foldwise.contract.base import Task
from foldwise.contract.plans import CvConfig
from foldwise.contract.problems import Refusal, listing, unknown
from foldwise.planning.methods import (
    AUTO,
    DEFAULT_SEED,
    METHODS,
    NESTED,
    NESTED_SETTINGS,
    POLICIES,
    Method,
)

_EITHER_OR = (
    ("gap", "gap_duration"),
    ("test_size", "test_duration"),
    ("max_train_size", "max_train_duration"),
    ("fold_column", "splits"),
)


class Settled(NamedTuple):
    """`stood_in_for` names the stratified method that was asked for, if the task ruled it out."""

    config: CvConfig
    policy: str
    stood_in_for: str | None


def settle(config: CvConfig, task: Task | None, *, has_target: bool) -> Settled:
    """Fill in defaults, and refuse whatever the method would ignore or cannot do."""
    nested = config.cv_type == NESTED
    chooser = "cv_nested_type" if nested else "cv_type"
    asked = _policy(config, stratify=has_target and task == "classification")
    policy = _suited_to_task(asked, task, has_target, f"/cv_config/{chooser}")
    method = METHODS[policy]

    given = {name: value for name, value in asdict(config).items() if value is not None}
    defaults = {"cv_type": None, "random_state": DEFAULT_SEED, **method.settings}
    defaults |= NESTED_SETTINGS if nested else {}
    for setting in given:
        if setting not in defaults:
            raise _ignored(setting, asked, nested)
    values: dict[str, Any] = defaults | given | {chooser: policy}
    if nested and values["inner_folds"] is None:
        values["inner_folds"] = max(2, min(3, values["n_folds"] - 1))
    _check_values(values, asked, method)
    if values.get("gap_duration"):
        values["gap"] = None
    return Settled(CvConfig(**values), policy, None if policy == asked else asked)


def policy_of(config: CvConfig) -> str:
    """The method that cuts the folds of an effective `cv_config`."""
    return str(config.cv_nested_type or config.cv_type)


def _policy(config: CvConfig, *, stratify: bool) -> str:
    automatic = "stratified_k_fold" if stratify else "k_fold"
    if config.cv_type == NESTED:
        name = AUTO if config.cv_nested_type is None else config.cv_nested_type
        if name not in POLICIES:
            raise unknown("policy", name, POLICIES, "/cv_config/cv_nested_type")
        return automatic if name == AUTO else name
    if config.cv_type is not None and config.cv_type not in METHODS:
        raise unknown("method", config.cv_type, [*METHODS, NESTED], "/cv_config/cv_type")
    return config.cv_type or automatic


def _suited_to_task(name: str, task: Task | None, has_target: bool, pointer: str) -> str:
    method = METHODS[name]
    if not method.needs_classes:
        return name
    if not has_target:
        detail = f"`{name}` balances the classes of a target. Set `target_column`."
        raise Refusal("target_required", detail, "/target_column")
    if task == "classification":
        return name
    if method.unstratified is None:
        detail = (
            f"`{name}` is for classification, but the task is regression. Use `group_k_fold`, or "
            "set `task` to `classification` if the target holds labels."
        )
        raise Refusal("method_needs_classes", detail, pointer)
    return method.unstratified


def _ignored(setting: str, name: str, nested: bool) -> Refusal:
    takers = [
        other
        for other, method in METHODS.items()
        if setting in method.settings and (method.nests or not nested)
    ]
    takers += [NESTED] if setting in NESTED_SETTINGS else []
    remedy = "Leave it out"
    if takers:
        choice = listing(takers) if len(takers) == 1 else f"one of {listing(takers)}"
        remedy += f", or set `{'cv_nested_type' if nested else 'cv_type'}` to {choice}"
    detail = f"`{name}` would ignore `{setting}`. {remedy}."
    return Refusal("ignored_setting", detail, f"/cv_config/{setting}")


def _check_values(values: dict[str, Any], name: str, method: Method) -> None:
    def refuse(setting: str, detail: str, code: str = "invalid_setting") -> Refusal:
        return Refusal(code, detail, f"/cv_config/{setting}")

    for setting, value in values.items():
        if value in ([], ""):
            raise refuse(setting, f"`{setting}` is empty. Give it a value, or leave it out.")
    for setting in method.required:
        if values[setting] is None:
            raise refuse(setting, f"`{name}` needs `{setting}`. Set it.", "setting_required")
    for setting in ("n_folds", "inner_folds"):
        if values.get(setting, method.fewest_folds) < method.fewest_folds:
            detail = f"`{setting}` is {values[setting]}. Use at least {method.fewest_folds} folds."
            raise refuse(setting, detail)
    if method.fixed_shuffle and values["shuffle"] != method.settings["shuffle"]:
        rule = "always shuffles" if method.settings["shuffle"] else "never shuffles"
        raise refuse("shuffle", f"`{name}` {rule}. Leave `shuffle` out.")
    if values.get("n_repeats", 1) > 1 and not values["shuffle"]:
        detail = (
            f"`n_repeats` is {values['n_repeats']:,}, but without shuffling every repeat is the "
            "same. Set `shuffle` to true, or leave `n_repeats` out."
        )
        raise refuse("n_repeats", detail)
    for one, other in _EITHER_OR:
        if values.get(one) and values.get(other):
            raise refuse(other, f"`{one}` and `{other}` do the same job. Give only one of them.")
    if method.family == "given":
        if not (values["fold_column"] or values["splits"]):
            detail = f"`{name}` needs your folds. Set `fold_column` or `splits`."
            raise refuse("fold_column", detail, "setting_required")
        if values["time_format"] and not values["time_column"]:
            detail = f"`{name}` would ignore `time_format` without `time_column`. Set that too."
            raise refuse("time_format", detail, "ignored_setting")
