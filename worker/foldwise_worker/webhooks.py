"""Sending a finished job to its webhook, signed as Standard Webhooks."""

import asyncio
import base64
import hmac
import time
from contextlib import suppress
from functools import cache
from typing import Any

import httpx
import msgspec
from arq import Retry

from foldwise import logs
from foldwise.contract.problems import Refusal
from foldwise.settings import Settings
from foldwise.store import jobs, records
from foldwise.store.errors import RedisDown
from foldwise.store.store import Store
from foldwise.webhooks import allowed_url

SEND_SECONDS = 10
# The pause after each failed try: about nine hours in all.
PAUSES = (1, 5, 30, 120, 600, 1800, 7200, 21600)

_certificates = cache(httpx.create_ssl_context)


def signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    timestamp = str(int(time.time()))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


async def deliver(store: Store, settings: Settings, context: dict[str, Any], ref: str) -> None:
    tries = context["job_try"]
    job_ref = records.Ref.parse(ref)
    logs.job_id.set(job_ref.id)
    status = None
    try:
        with suppress(RedisDown, httpx.HTTPError, TimeoutError):
            status = await _post(await records.get(store, job_ref), settings)
    except Refusal as refusal:  # the job is deleted, or its host is no longer listed
        logs.warn("webhook_dropped", code=refusal.code)
        return
    if status and 200 <= status < 300:
        logs.log("webhook_delivered", tries=tries)
    elif status == 410 or tries > len(PAUSES):
        logs.warn("webhook_dropped", tries=tries, status=status)
    else:
        logs.warn("webhook_failed", tries=tries, status=status)
        raise Retry(defer=PAUSES[tries - 1])


async def _post(record: records.Stored, settings: Settings) -> int:
    url = allowed_url(record.fields["webhook"].decode(), settings)
    job = jobs.describe(record)
    event = {"type": f"job.{job.status}", "timestamp": job.finished_at, "data": job}
    body = msgspec.json.encode(event)
    headers = signed_headers(settings.webhook_secret or "", f"msg_{job.id}", body)
    # Streamed, so that the receiver's answer is never read. httpx follows no redirects.
    async with (
        asyncio.timeout(SEND_SECONDS),
        httpx.AsyncClient(timeout=SEND_SECONDS, verify=_certificates()) as client,
        client.stream("POST", url, content=body, headers=headers) as response,
    ):
        return response.status_code
