"""What the service does around a request, done here: decoding it, limits and errors."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from foldwise.client.errors import FoldwiseError, Refused
from foldwise.client.requests import as_json
from foldwise.contract.decoding import Shape, decode_body
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.settings import CannotStart, read_limits


def decoded(document: Mapping[str, Any], shape: type[Shape]) -> Shape:
    """By way of JSON, so that a request means here what it means to the service."""
    return decode_body(as_json(document).encode(), shape)


def limits() -> Limits:
    try:
        return read_limits(os.environ)
    except CannotStart as error:
        raise Refused("invalid_setting", str(error)) from None


@contextmanager
def raising(kind: type[FoldwiseError]) -> Iterator[None]:
    """Raise the engine's refusals as the client's errors, with any traceback that led to them."""
    try:
        yield
    except Refusal as refusal:
        error = kind(refusal.code, refusal.detail, refusal.pointer)
        for note in getattr(refusal, "__notes__", ()):
            error.add_note(note)
        raise error from refusal.__cause__
