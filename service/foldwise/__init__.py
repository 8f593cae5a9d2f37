"""Cross-validation as a REST service."""

from typing import TYPE_CHECKING

__all__ = ["AsyncClient", "Client", "FoldwiseError"]

if TYPE_CHECKING:
    from foldwise.client import AsyncClient, Client, FoldwiseError
else:

    def __getattr__(name):
        # On demand, so that the command line and the service do not pay for the client.
        if name not in __all__:
            raise AttributeError(f"module 'foldwise' has no attribute {name!r}")
        from foldwise import client

        return getattr(client, name)
