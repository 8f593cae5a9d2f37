"""Who may call, and whose data they see."""

import hmac
from collections.abc import Mapping
from hashlib import sha256

from foldwise.contract.problems import Refusal
from foldwise.settings import DEFAULT_NAMESPACE, Settings, is_loopback


class Access:
    def __init__(self, settings: Settings) -> None:
        self._keys = [(_digest(key), name) for key, name in settings.namespaces().items()]

    def namespace(self, headers: Mapping[str, str], public: bool) -> str:
        """The caller's namespace. A `public` endpoint needs no key, and gets no namespace."""
        if not self._keys:
            _refuse_other_sites(headers)
            return DEFAULT_NAMESPACE
        if public:
            return ""
        scheme, _, key = headers.get("authorization", "").partition(" ")
        offered = _digest(key.strip())
        matches = [name for digest, name in self._keys if hmac.compare_digest(digest, offered)]
        if scheme.lower() != "bearer" or not matches:
            detail = "Send a valid API key as `Authorization: Bearer <key>`."
            raise Refusal("unauthorized", detail, status=401)
        return matches[0]


def _digest(key: str) -> bytes:
    """Digests are of one length, so comparing them does not give away a key's."""
    return sha256(key.encode()).digest()


def _refuse_other_sites(headers: Mapping[str, str]) -> None:
    """Without keys, a web page could call loopback directly or by rebinding its own name."""
    host = headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name):
        detail = (
            "Without API keys, `Host` must be `localhost` or a loopback address, not "
            f"`{host[:200]}`. Set `FOLDWISE_API_KEYS` to serve under another name."
        )
        raise Refusal("foreign_host", detail, status=403)
    origin = headers.get("origin")
    if origin is not None and origin.lower() != f"http://{host}":
        detail = f"Without API keys, pages from another origin (`{origin[:200]}`) may not call."
        raise Refusal("foreign_origin", detail, status=403)
