"""What the service says about its own state."""

from typing import Literal

from foldwise.contract.base import Record


class Health(Record):
    """The API process is up."""

    status: Literal["ok"]
    version: str


class Readiness(Record):
    """`ready` needs Redis, storage and at least one live worker."""

    ready: bool
    redis: bool
    storage: bool
    workers: int
