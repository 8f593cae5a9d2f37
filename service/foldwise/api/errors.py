"""Every failure leaves as an RFC 9457 problem document."""

from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException

from foldwise import logs
from foldwise.contract.problems import FieldError, Problem, Refusal

PROBLEM_JSON = "application/problem+json"

# Python has RFC 9110's names for these only from 3.13.
TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "1"},
}


def answer_failure(request: Request[Any, Any, Any], failure: Exception) -> Response[bytes]:
    refusal = _as_refusal(request, failure)
    if refusal.status >= 500:
        logs.warn("request_failed", code=refusal.code)
    about_a_field = refusal.pointer or refusal.status == 422
    problem = Problem(
        title=TITLES.get(refusal.status) or HTTPStatus(refusal.status).phrase,
        status=refusal.status,
        code=refusal.code,
        detail=refusal.detail,
        errors=[FieldError(pointer=refusal.pointer, detail=refusal.detail)]
        if about_a_field
        else [],
    )
    headers = getattr(failure, "headers", None) or HEADERS.get(refusal.status)
    body = msgspec.json.encode(problem)
    return Response(body, status_code=refusal.status, media_type=PROBLEM_JSON, headers=headers)


def _as_refusal(request: Request[Any, Any, Any], failure: Exception) -> Refusal:
    if isinstance(failure, Refusal):
        return failure
    if isinstance(failure, RecursionError):
        return Refusal("invalid_request", "The request is nested too deeply.")
    if isinstance(failure, HTTPException) and failure.status_code < 500:
        status = HTTPStatus(failure.status_code)
        asked = f"{request.method} {request.scope['path'][:200]}"
        detail = f"There is no endpoint `{asked}`. `/docs` lists them."
        return Refusal(status.name.lower(), detail, status=status)
    logs.logger.error("request_fault", exc_info=failure)
    detail = f"foldwise failed. Its log has the cause under request id {logs.request_id.get()}."
    return Refusal("internal_error", detail, status=500)
