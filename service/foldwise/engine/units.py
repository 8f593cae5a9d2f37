"""The parts that a job is cut into."""

from foldwise.contract.base import Record


class _Piece(Record, tag_field="piece"):
    @property
    def name(self) -> str:
        """Unique within its job."""
        return str(self.__struct_config__.tag)


class _FoldPiece(_Piece):
    fold: int

    @property
    def name(self) -> str:
        return f"{super().name}:{self.fold}"


class RunAudit(_Piece, tag="audit"):
    pass


class ScoreCandidates(_FoldPiece, tag="trials"):
    """One fold's share of a search on the plan's own folds."""


class RunSearch(_Piece, tag="search"):
    """A whole search on the plan's own folds, where trials must run one after another."""


class ScoreFold(_FoldPiece, tag="fold"):
    pass


class FitFinal(_Piece, tag="final"):
    """The final search, the final model and the holdouts."""


class Assemble(_Piece, tag="result"):
    pass


Piece = RunAudit | ScoreCandidates | RunSearch | ScoreFold | FitFinal | Assemble
# What one process runs at a time. It needs only the outcomes of earlier stages.
Unit = list[Piece]
Stage = list[Unit]


def only_fits(stage: Stage) -> Stage:
    """The units that need neither the whole table nor every outcome, and so can run anywhere."""
    return [unit for unit in stage if not isinstance(unit[0], RunAudit | Assemble)]
