"""Wake-up calls between processes, over one Redis subscription.

A signal carries no state: whoever is woken reads Redis. None, in place of a message, says that
the subscription is new and any signal may have been missed.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from redis.asyncio import Redis
from redis.exceptions import RedisError

Channel = Literal["work", "progress", "finished", "swept"]
Listener = Callable[[str | None], None]

RECONNECT_SECONDS = 0.2


class Signals:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._listeners: dict[str, list[Listener]] = defaultdict(list)

    def on(self, channel: Channel, listener: Listener) -> None:
        """Call this before `listen` starts."""
        self._listeners[f"foldwise:{channel}"].append(listener)

    async def listen(self) -> None:
        while True:
            with suppress(OSError, RedisError):
                await self._relay()
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _relay(self) -> None:
        async with self._redis.pubsub() as subscription:
            await subscription.subscribe(*self._listeners)
            while True:
                message = await subscription.get_message(timeout=30)
                if message is None:
                    await subscription.ping()  # a dead connection is silent until written to
                elif message["type"] in ("subscribe", "message"):
                    text = message["data"].decode() if message["type"] == "message" else None
                    for listener in self._listeners[message["channel"].decode()]:
                        listener(text)


class Watchers:
    """Those who wait for a signal about one record."""

    def __init__(self, signals: Signals, *channels: Channel) -> None:
        self._events: dict[str, set[asyncio.Event]] = {}
        for channel in channels:
            signals.on(channel, self.wake)

    @contextmanager
    def watch(self, ref: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._events.setdefault(ref, set()).add(event)
        try:
            yield event
        finally:
            self._events[ref].remove(event)
            if not self._events[ref]:
                del self._events[ref]

    def wake(self, ref: str | None) -> None:
        for events in self._events.values() if ref is None else [self._events.get(ref, set())]:
            for event in events:
                event.set()


async def woken(event: asyncio.Event, seconds: float) -> bool:
    """Wait for the event, at most so long, and clear it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    was_set = event.is_set()
    event.clear()
    return was_set
