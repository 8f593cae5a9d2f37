"""The connection to Redis, and the one script through which it is read and changed."""

from importlib.resources import files
from typing import Any

import msgspec
from redis import exceptions
from redis.asyncio import Redis

from foldwise.store import arq_queue
from foldwise.store.errors import RedisDown

CONNECTION_ERRORS = (OSError, exceptions.ConnectionError, exceptions.TimeoutError)
# A replica after a failover, a full memory, a full disk and a slow script.
REFUSALS = (exceptions.ReadOnlyError, exceptions.OutOfMemoryError)
REFUSAL_REPLIES = ("MISCONF", "BUSY", "OOM", "READONLY", "MASTERDOWN")


def _source() -> str:
    base, *parts = (
        (files(__package__) / "lua" / f"{name}.lua").read_text("utf-8")
        for name in ("base", "orphans", "records", "jobs", "units", "deletes")
    )
    dispatch = "return commands[ARGV[1]](cjson.decode(ARGV[2]))"
    return "\n".join([base, arq_queue.LUA, *parts, dispatch])


class Database:
    def __init__(self, url: str) -> None:
        self.redis: Redis = Redis.from_url(url, socket_timeout=10)
        self._script = self.redis.register_script(_source())

    async def run(self, command: str, /, *values: bytes | str, **arguments: object) -> Any:
        """Run a command of the script. Arguments that are None are nil there."""
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            return await self._script(args=[command, msgspec.json.encode(given), *values])
        except CONNECTION_ERRORS + REFUSALS as error:
            raise RedisDown(error) from error
        except exceptions.ResponseError as error:
            if str(error).startswith(REFUSAL_REPLIES):
                raise RedisDown(error) from error
            raise


def as_dict(flat: list[bytes]) -> dict[str, bytes]:
    """A hash as the script returns it."""
    return {name.decode(): value for name, value in zip(flat[::2], flat[1::2], strict=True)}
