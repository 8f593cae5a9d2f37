"""Whether a recipe can run on this dataset and plan."""

from foldwise.contract.checks import Check
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Model
from foldwise.jobs.features import slots_of
from foldwise.jobs.room import require_room
from foldwise.jobs.spec import Target
from foldwise.planning import SplitPlan
from foldwise.recipes.arranging import arrange
from foldwise.recipes.building import build_model, takes_weights
from foldwise.recipes.context import Context
from foldwise.recipes.members import family, kind_of
from foldwise.recipes.search_space import Recipe
from foldwise.recipes.traits import appetite_of
from foldwise.tables import Table


def context_of(plan: SplitPlan, target: Target) -> Context:
    """The context of a fit, as far as it is known without its rows."""
    return Context(
        task=target.task,
        seed=plan.summary.cv_config.random_state or 0,
        temporal=plan.temporal,
        positive=target.positive,
        labels={name: position for position, name in enumerate(target.class_names)},
    )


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
    appetite = appetite_of(build_model(recipe.model, context))
    if not (appetite.reads_features or recipe.steps):
        features = []
    if appetite.reads_features and not features:
        detail = f"`{recipe.model.type}` needs at least one feature, but no column is left for it."
        raise Refusal("no_features", detail, "/feature_columns")
    slots = slots_of(table, features)
    layout = arrange(slots, recipe.steps, appetite, context, len(plan.rows), limits.max_dense_cells)
    require_room(recipe, plan)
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
