"""Cross-validation that can be trusted, in this process or as a REST service."""

from typing import TYPE_CHECKING

__all__ = ["AsyncClient", "Client", "FoldwiseError", "compare", "evaluate", "plan", "read"]

if TYPE_CHECKING:
    from foldwise.client import AsyncClient, Client, FoldwiseError
    from foldwise.local import compare, evaluate, plan, read
else:

    def __getattr__(name):
        # On demand, so that a client does not load the engine, and `--help` loads neither.
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module 'foldwise' has no attribute {name!r}")
        return getattr(
            import_module("foldwise.local" if name.islower() else "foldwise.client"), name
        )

    def __dir__():
        return [*globals(), *__all__]
