"""Outages, as the refusals that a caller gets while they last."""

import errno

from foldwise.contract.problems import Refusal


class RedisDown(Refusal):
    def __init__(self, cause: Exception) -> None:
        detail = f"Redis is not taking commands ({type(cause).__name__}). Try again shortly."
        super().__init__("redis_unavailable", detail, status=503)


class StorageDown(Refusal):
    def __init__(self, cause: Exception) -> None:
        if getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            detail = "The service's disk is full. Delete datasets or jobs, or add space."
            super().__init__("storage_full", detail, status=507)
        else:
            detail = f"Storage is failing ({type(cause).__name__}). Try again shortly."
            super().__init__("storage_unavailable", detail, status=503)


class FileMissing(StorageDown):
    """A record's file is not there. Workers still wait, since a volume may be mounted again."""

    def __init__(self, key: str) -> None:
        detail = (
            f"The stored file `{key}` is missing. Restore it from a backup, or delete what it "
            "belongs to and send that again. Every part needs the same `FOLDWISE_STORAGE_URL`."
        )
        Refusal.__init__(self, "storage_damaged", detail, status=500)
