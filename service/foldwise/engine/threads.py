"""Keeping native libraries on one thread.

Units already fill every core, and threaded sums would make scores depend on the machine.
"""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    limited: AbstractContextManager[object] = _controller().limit(limits=1)
    return limited
