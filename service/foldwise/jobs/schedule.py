"""Cutting a job into units.

A piece is `audit`, `trials:<fold>`, `search`, `fold:<fold>`, `final` or `result`.
"""

from foldwise.contract.recipes import Model, Tuning
from foldwise.jobs.spec import Unit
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


def schedule(
    plan: SplitPlan, model: Model | None, tuning: Tuning | None, final: bool, n_features: int
) -> list[list[Unit]]:
    def per_fold(piece: str) -> list[Unit]:
        pieces = [f"{piece}:{fold.fold}" for fold in plan.summary.folds]
        return [pieces[at::MOST_FOLD_UNITS] for at in range(min(len(pieces), MOST_FOLD_UNITS))]

    # The final search and fit see the most rows, so they start before the folds.
    scoring = [["final"]] * bool(final or tuning or plan.nested) + per_fold("fold")
    if tuning is None or plan.nested:
        stages = [scoring]
    elif tuning.strategy == "optuna" or tuning.timeout:
        stages = [[["search"]], scoring]
    else:
        stages = [per_fold("trials"), scoring]
    stages = [[["audit"], *stages[0]], *stages[1:], [["result"]]]

    fits = count_fits(plan, tuning, final)
    small = fits <= FEW_FITS and fits * len(plan.rows) * n_features <= FEW_CELLS
    if model is None or (small and MODELS[model.type].quick):
        return [[[piece for stage in stages for unit in stage for piece in unit]]]
    return stages
