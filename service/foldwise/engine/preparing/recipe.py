"""Whether a recipe can run on this dataset and plan."""

from foldwise.contract.checks import Check
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Model
from foldwise.engine.learners.recipe import context_of, sizes_of
from foldwise.engine.preparing.training_size import require_enough_rows
from foldwise.engine.spec import Target
from foldwise.planning import SplitPlan
from foldwise.recipes.building import build_model, takes_weights
from foldwise.recipes.members import family, kind_of
from foldwise.recipes.placing import place
from foldwise.recipes.search_space import Recipe
from foldwise.recipes.tags import input_tags
from foldwise.tables import Table


def check_recipe(
    recipe: Recipe,
    features: list[str],
    table: Table,
    plan: SplitPlan,
    target: Target,
    limits: Limits,
) -> tuple[list[str], list[Check]]:
    """Give the features that the recipe reads, and its checks."""
    _check_members(recipe.model, plan, target, limits)
    context = context_of(plan, target)
    tags = input_tags(build_model(recipe.model, context))
    if not (tags.reads_features or recipe.steps):
        features = []
    if tags.reads_features and not features:
        detail = f"`{recipe.model.type}` needs at least one feature, but no column is left for it."
        raise Refusal("no_features", detail, "/feature_columns")
    sizes = sizes_of(table, plan, target, features, limits.max_dense_cells)
    layout = place(recipe.steps, tags, context, sizes)
    require_enough_rows(recipe, plan)
    checks = [check for name in features for check in table.checks(name, "feature")] + [
        Check(
            code="idle_step",
            severity="info",
            message=f"`{recipe.steps[position].type}` found no column that it suits.",
            remedy="Name its `columns`, or leave the step out.",
            evidence={"step": position},
        )
        for position in layout.idle_steps
    ]
    return features, checks


def _check_members(model: Model, plan: SplitPlan, target: Target, limits: Limits) -> None:
    for member, pointer, holders in family(model):
        depth = len(holders)
        limits.enforce("max_ensemble_depth", depth, f"Ensembles are {depth} deep here", pointer)
        if target.weight_column and not takes_weights(member):
            detail = f"`{member.type}` cannot take weights, but `weight_column` is set."
            raise Refusal("weights_unsupported", f"{detail} Use another model.", pointer)
        resampler = next((holder for holder in holders if kind_of(holder).resamples), None)
        if plan.grouped and resampler and "cv" in kind_of(member).parameters:
            raise Refusal(
                "groups_not_kept_whole",
                f"`{member.type}` makes folds of its own, and inside `{resampler.type}` it could "
                "not keep groups whole. Use it beside that model, in a voting ensemble.",
                pointer,
            )
