"""Whether every training side of a plan is large enough for a recipe."""

from foldwise.contract.problems import Refusal
from foldwise.planning import SplitPlan
from foldwise.recipes.members import family
from foldwise.recipes.search_space import Recipe
from foldwise.scoring.predictions import Truth


def require_enough_rows(recipe: Recipe, plan: SplitPlan) -> None:
    splits = plan.splits()
    rows = min(split.train_rows for split in splits), "rows"
    groups = min(split.train_groups or 0 for split in splits), "groups"
    most = {"n_neighbors": rows, "n_components": rows, "cv": groups if plan.grouped else rows}
    parts = [(step.params, f"/preprocessing/{at}") for at, step in enumerate(recipe.steps)]
    parts += [(model.params, pointer) for model, pointer, _ in family(recipe.model)]
    for params, pointer in parts:
        for name, (count, things) in most.items():
            if isinstance(params.get(name), int) and params[name] > count:
                raise Refusal(
                    "invalid_parameter",
                    f"`{name}` is {params[name]:,}, but one fold trains on only {count:,} "
                    f"{things}. Use at most that many.",
                    f"{pointer}/params/{name}",
                )


def require_training_weight(truth: Truth, plan: SplitPlan) -> None:
    if truth.weights is None or truth.weights[plan.rows].all():
        return
    for number, (train, _) in enumerate(plan.folds, 1):
        if not truth.weights[train].any():
            detail = f"Every training row of fold {number} has weight 0. Remove weightless rows."
            raise Refusal("invalid_weights", detail, "/weight_column")
