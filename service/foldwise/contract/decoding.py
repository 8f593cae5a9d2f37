"""Strict decoding of bodies and query strings, with errors that point at the faulty field."""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin
from urllib.parse import parse_qsl

import msgspec

from foldwise.contract.base import Request
from foldwise.contract.problems import Refusal, unknown

Shape = TypeVar("Shape", bound=Request)


def decode_body(body: bytes, shape: type[Shape]) -> Shape:
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError):
        pass
    document = _parse(body, "The body")
    raise _fault(document, shape, "", strict=True) or Refusal(
        "invalid_request", "The body is not valid."
    )


def decode_query(query: bytes, shape: type[Shape]) -> Shape:
    """A list is given by repeating its name, and a mapping as a JSON object."""
    fields = _fields(shape)
    given: dict[str, Any] = {}
    for name, text in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        if name not in fields:
            raise unknown("parameter", name, fields, "")
        if _alternative(fields[name], list):
            given.setdefault(name, []).append(text)
        elif name in given:
            raise Refusal("invalid_request", f"`{name}` is given twice. Give it once.", f"/{name}")
        elif _alternative(fields[name], dict):
            given[name] = _parse(text.encode(), f"`{name}`", f"/{name}")
        else:
            given[name] = text
    if fault := _fault(given, shape, "", strict=False):
        raise fault
    return msgspec.convert(given, shape, strict=False)


def _parse(text: bytes, subject: str, pointer: str = "") -> object:
    try:
        return msgspec.json.decode(text)
    except RecursionError:
        reason = "it is nested too deeply"
    except ValueError as error:
        reason = str(error).removeprefix("JSON is malformed: ") if text.strip() else "it is empty"
    raise Refusal("invalid_json", f"{subject} must be JSON, but: {reason}.", pointer, status=400)


def _fault(value: Any, expected: Any, pointer: str, strict: bool) -> Refusal | None:
    """Find the innermost part of a value that is not as expected. msgspec names no dict keys."""
    try:
        msgspec.convert(value, expected, strict=strict)
    except msgspec.ValidationError as error:
        message = str(error)
    else:
        return None
    for key, inner in _parts(value, expected, message):
        step = str(key).replace("~", "~0").replace("/", "~1")
        if inner is None:
            names = _fields(_alternative(expected, Request))
            return unknown("field", str(key), names, f"{pointer}/{step}")
        if fault := _fault(value[key], inner, f"{pointer}/{step}", strict):
            return fault
    return _explain(value, expected, message, pointer)


def _parts(value: object, expected: Any, message: str) -> Iterator[tuple[str | int, Any]]:
    """Each part that may be at fault, with its type; None for a field that does not exist."""
    if isinstance(value, list):
        index = re.search(r" - at `\$\[(\d+)\][^`]*`$", message)
        if index and (sequence := _alternative(expected, list)):
            yield int(index[1]), get_args(sequence)[0]
    elif isinstance(value, dict):
        if struct := _alternative(expected, Request):
            yield from ((name, _fields(struct).get(name)) for name in value)
        elif mapping := _alternative(expected, dict):
            yield from ((key, get_args(mapping)[1]) for key in value)


def _explain(value: object, expected: Any, message: str, pointer: str) -> Refusal:
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", message):
        return Refusal("missing_field", f"`{missing[1]}` is required.", f"{pointer}/{missing[1]}")
    literals = [option for option in _alternatives(expected) if get_origin(option) is Literal]
    if literals and isinstance(value, str):
        return unknown("value", value, get_args(literals[0]), pointer)
    subject = f"`{pointer[1:].replace('/', '.')[:200]}`" if pointer else "The body"
    shown = msgspec.json.encode(value).decode()
    shown = shown if len(shown) <= 80 else f"{shown[:77]}..."
    return Refusal("invalid_request", f"{subject} is `{shown}`. {message}.", pointer)


def _alternatives(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    else:
        yield annotation


def _alternative(annotation: Any, kind: type) -> Any:
    """The member of a union that is a list, a dict or a request, if there is one."""
    for option in _alternatives(annotation):
        origin = get_origin(option) or option
        if isinstance(origin, type) and issubclass(origin, kind):
            return option
    return None


@cache
def _fields(struct: type[Request]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(struct)}
