"""Running a unit. The same inputs give the same outcomes, wherever and however often it runs."""

import warnings
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, assert_never

from sklearn import config_context

from foldwise.audit import audit
from foldwise.contract.results import SearchResult
from foldwise.engine.final_model import evaluate_final, reported_final
from foldwise.engine.folds import evaluate_fold
from foldwise.engine.inputs import Inputs
from foldwise.engine.outcomes import Outcomes, final_outcome
from foldwise.engine.results.assembling import assemble
from foldwise.engine.search import candidates_of, conclude_folds, search
from foldwise.engine.threads import one_thread
from foldwise.engine.trials import FoldScorer
from foldwise.engine.units import (
    Assemble,
    FitFinal,
    Piece,
    RunAudit,
    RunSearch,
    ScoreCandidates,
    ScoreFold,
    Unit,
)


def run(
    unit: Unit,
    inputs: Inputs,
    earlier: Outcomes,
    cores: int = 1,
    on_piece: Callable[[], object] = lambda: None,
) -> dict[Piece, Any]:
    """`earlier` has the outcomes of the stages before this unit's."""
    made: dict[Piece, Any] = {}
    runner = _Runner(inputs, ChainMap(made, earlier), cores)  # type: ignore[arg-type]
    with process_settings(inputs):
        for piece in unit:
            made[piece] = runner.run(piece)
            on_piece()
    return made


@contextmanager
def process_settings(inputs: Inputs) -> Iterator[None]:
    """A recipe runs alike in any process. The caller's estimator keeps the caller's settings."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        if inputs.external is None:
            stack.enter_context(one_thread())
            stack.enter_context(
                config_context(transform_output="default", enable_metadata_routing=False)
            )
        yield


class _Runner:
    def __init__(self, inputs: Inputs, known: Outcomes, cores: int) -> None:
        self._inputs, self._known = inputs, known
        self._cores = 1 if inputs.external else cores

    def run(self, piece: Piece) -> Any:
        inputs, spec, plan = self._inputs, self._inputs.spec, self._inputs.plan
        match piece:
            case RunAudit():
                column, task = spec.target.column, spec.target.task
                return audit(inputs.table, plan, column, task, spec.features, inputs.others)
            case ScoreCandidates(fold=number):
                scorer = FoldScorer(inputs, plan.folds[number - 1])
                return scorer.score(candidates_of(inputs), keep=False)
            case RunSearch():
                return search(inputs, plan.folds, len(plan.rows)).search
            case ScoreFold(fold=number):
                params = self._plain_search.best_params if self._plain_search else {}
                return evaluate_fold(inputs, number, params, self._cores)
            case FitFinal() if spec.caller_fits:
                return reported_final(inputs, spec.caller_fits)
            case FitFinal():
                return evaluate_final(inputs, self._plain_search, self._cores)
            case Assemble():
                final = final_outcome(self._known)
                return assemble(inputs, self._of_folds(ScoreFold), final, self._known[RunAudit()])
            case _:
                assert_never(piece)

    @cached_property
    def _plain_search(self) -> SearchResult | None:
        """The search on the plan's own folds, if the job is tuned here but not nested."""
        inputs = self._inputs
        if inputs.plan.nested or inputs.spec.tuning is None or inputs.spec.is_given:
            return None
        found: SearchResult | None = self._known.get(RunSearch())
        return found or conclude_folds(inputs, self._of_folds(ScoreCandidates))

    def _of_folds(self, piece: type[ScoreFold | ScoreCandidates]) -> list[Any]:
        return [self._known[piece(fold=fold.fold)] for fold in self._inputs.plan.summary.folds]
