"""The API's socket. It is never open to the network without keys."""

import socket

from foldwise.settings import CannotStart, Settings, is_loopback


def listen(settings: Settings) -> socket.socket:
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda candidate: candidate[0])  # IPv4 first
        require_keys(str(address[0]), settings)
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise CannotStart(
            f"Cannot listen on {settings.host}:{settings.port}: {error}. Give another `--host` "
            "or `--port`."
        ) from None


def require_keys(host: str, settings: Settings) -> None:
    if not is_loopback(host) and not settings.namespaces():
        raise CannotStart(
            f"{host} can be reached from other machines, so `FOLDWISE_API_KEYS` must be set. "
            "Write `namespace:key`, with commas between entries."
        )


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
