"""Content-Security-Policy: should a name ever reach a page as markup, it still does nothing."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256

_STRICT = (
    "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
)
PAGE_POLICY = f"{_STRICT}; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'"


def inline_policy(scripts: Iterable[str], style: str) -> str:
    """Allow exactly these inline texts, and no request."""
    return f"{_STRICT}; script-src {' '.join(map(_hash, scripts))}; style-src {_hash(style)}"


def headers_for(policy: str) -> dict[str, str]:
    return {
        "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
    }


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
