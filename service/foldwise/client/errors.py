"""What the client raises."""

from typing import Any


class FoldwiseError(Exception):
    """Programs should branch on `code`. `pointer` leads to the field at fault, if one is."""

    # Set if your own estimator was fitted, but the service then failed to score it.
    result: Any = None

    def __init__(
        self, code: str, detail: str, pointer: str = "", status: int | None = None
    ) -> None:
        super().__init__(code, detail, pointer, status)
        self.code = code
        self.detail = detail
        self.pointer = pointer
        self.status = status

    def __str__(self) -> str:
        return f"{self.detail} (at {self.pointer})" if self.pointer else self.detail


class Refused(FoldwiseError):
    """The request cannot work. `status` is None if the client saw that before sending it."""


class JobFailed(FoldwiseError):
    """The job failed or was canceled."""


class Unreachable(FoldwiseError):
    """No foldwise service answered, or it stayed unavailable."""
