"""The sizes past which a request is refused. Each is the setting `FOLDWISE_<NAME>`."""

from foldwise.contract.base import Record
from foldwise.contract.problems import Refusal

MIB = 2**20
GIB = 2**30


class Limits(Record):
    max_upload_bytes: int = GIB
    max_decompressed_bytes: int = 4 * GIB
    max_rows: int = 20_000_000
    max_columns: int = 10_000
    max_body_bytes: int = 64 * MIB
    max_ensemble_depth: int = 4
    max_folds: int = 10_000
    max_classes: int = 1_000
    max_plan_cells: int = 2_000_000_000
    max_fits: int = 100_000
    max_dense_cells: int = 250_000_000
    max_job_seconds: int = 6 * 3600
    max_waiting_jobs: int = 10_000

    def enforce(
        self, limit: str, amount: float, finding: str, pointer: str = "", status: int = 422
    ) -> None:
        """Refuse an amount above the named limit. `finding` reads like "The plan has 12 folds"."""
        most = getattr(self, limit)
        if amount > most:
            detail = f"{finding}, but the limit is {most:,} (`FOLDWISE_{limit.upper()}`)."
            raise Refusal("limit_exceeded", detail, pointer, status)
