"""Whether a recipe can run on this dataset and plan."""

from msgspec.structs import replace

from foldwise.contract.checks import Check
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Model, Params, Tuning
from foldwise.engine.learners.recipe import context_of, sizes_of
from foldwise.engine.preparing.training_size import require_enough_rows
from foldwise.engine.spec import Target
from foldwise.planning import SplitPlan
from foldwise.recipes.building import build_model, takes_weights
from foldwise.recipes.candidates import listed_candidates, typed_for
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout
from foldwise.recipes.matrix_form import MatrixSizes
from foldwise.recipes.members import family, kind_of
from foldwise.recipes.placing import place
from foldwise.recipes.search_space import Recipe
from foldwise.recipes.steps import build_step
from foldwise.recipes.tags import input_tags
from foldwise.tables import Table

SAMPLED_CANDIDATES = 50


def check_recipe(
    recipe: Recipe,
    tuning: Tuning | None,
    features: list[str],
    table: Table,
    plan: SplitPlan,
    target: Target,
    limits: Limits,
) -> tuple[list[str], Tuning | None, list[Check]]:
    """Give the features that the recipe reads, its search with typed ranges, and its checks."""
    _check_members(recipe.model, plan, target, limits)
    context = context_of(plan, target)
    tags = input_tags(build_model(recipe.model, context))
    if not (tags.reads_features or recipe.steps):
        features = []
    if tags.reads_features and not features:
        detail = f"`{recipe.model.type}` needs at least one feature, but no column is left for it."
        raise Refusal("no_features", detail, "/feature_columns")
    sizes = sizes_of(table, plan, target, features, limits.max_dense_cells)
    for position, step in enumerate(recipe.steps):
        build_step(step, context, f"/preprocessing/{position}")
    tuning = tuning and typed_for(recipe, tuning, context)
    layout = _layout_within_limits(recipe, tuning, context, sizes)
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
    return features, tuning, checks


def _layout_within_limits(
    recipe: Recipe, tuning: Tuning | None, context: Context, sizes: MatrixSizes
) -> Layout:
    """That of a candidate whose matrices fit. If none of a sample does, the job is refused."""

    def layout_of(params: Params) -> Layout:
        steps, model = recipe.tuned(params)
        return place(steps, input_tags(build_model(model, context)), context, sizes)

    too_large = None
    if tuning:
        count = min(tuning.n_trials or 1, SAMPLED_CANDIDATES)
        for params in listed_candidates(replace(tuning, strategy="random", n_trials=count), 0):
            try:
                return layout_of(params)
            except Refusal as refusal:  # any other fault is that trial's alone
                too_large = too_large or (refusal if refusal.code == "limit_exceeded" else None)
    if too_large:
        raise too_large
    return layout_of({})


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
