"""Where webhooks may go. Checked when a job is submitted, and again before each delivery."""

from contextlib import suppress

import httpx

from foldwise.contract.problems import Refusal
from foldwise.settings import Settings, entries

POINTER = "/webhook/url"
DEFAULT_PORTS = {"http": 80, "https": 443}


def allowed_url(text: str, settings: Settings) -> httpx.URL:
    """The URL, if its host is listed. An entry without a port allows the scheme's own port."""
    url = None
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
    if url is None or url.scheme not in DEFAULT_PORTS or not url.raw_host:
        detail = "A webhook's `url` must be a whole `https://` or `http://` address."
        raise Refusal("invalid_webhook", detail, POINTER)
    address = url.netloc.decode()
    spellings = {address} if url.port else {address, f"{address}:{DEFAULT_PORTS[url.scheme]}"}
    if spellings.isdisjoint(entries(settings.webhook_hosts.lower())):
        detail = (
            f"Webhooks go only to hosts that the operator has listed, and `{address[:200]}` is "
            "not in `FOLDWISE_WEBHOOK_HOSTS`."
        )
        raise Refusal("webhook_not_allowed", detail, POINTER)
    return url
