"""Cutting a job into units."""

from foldwise.contract.recipes import Model, Tuning
from foldwise.engine.units import (
    Assemble,
    FitFinal,
    RunAudit,
    RunSearch,
    ScoreCandidates,
    ScoreFold,
    Stage,
)
from foldwise.planning import SplitPlan
from foldwise.recipes.models import MODELS

MOST_FOLD_UNITS = 32
# Below both of these, a quick model is done sooner than its units could be handed round.
FEW_FITS, FEW_CELLS = 30, 300_000


def count_fits(plan: SplitPlan, tuning: Tuning | None, fits_final_model: bool) -> int:
    trials = (tuning and tuning.n_trials) or 1
    folds = plan.summary.folds
    if plan.nested:
        searched = sum(len(fold.inner_splits) for fold in folds) + len(plan.final)
    else:
        searched = len(folds) if tuning else 0
    return trials * searched + len(folds) + fits_final_model


def is_quick(model: Model | None) -> bool:
    return model is not None and model.type in MODELS and MODELS[model.type].quick


def schedule(
    plan: SplitPlan, model: Model | None, tuning: Tuning | None, final: bool, n_features: int
) -> list[Stage]:
    """`model` is None if there is nothing to fit."""

    def per_fold(piece: type[ScoreFold | ScoreCandidates]) -> Stage:
        numbers = range(1, len(plan.folds) + 1)
        shares = (numbers[at::MOST_FOLD_UNITS] for at in range(min(len(numbers), MOST_FOLD_UNITS)))
        return [[piece(fold=number) for number in share] for share in shares]

    # The final search and fit see the most rows, so they start before the folds.
    scoring: Stage = [[FitFinal()]] if final or tuning or plan.nested else []
    stages = [scoring + per_fold(ScoreFold)]
    if model and tuning and not plan.nested:
        stages.insert(0, [[RunSearch()]] if tuning.runs_in_turn else per_fold(ScoreCandidates))
    stages = [[[RunAudit()], *stages[0]], *stages[1:], [[Assemble()]]]

    fits = count_fits(plan, tuning, final)
    small = fits <= FEW_FITS and fits * len(plan.rows) * n_features <= FEW_CELLS
    if model is None or (small and is_quick(model)):
        return [[[piece for stage in stages for unit in stage for piece in unit]]]
    return stages
