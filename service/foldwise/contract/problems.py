"""Errors: raised as a `Refusal`, sent as an RFC 9457 problem document."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import TypeVar

from foldwise.contract.base import Record

T = TypeVar("T")


class FieldError(Record):
    """What is wrong with one field, found by its JSON pointer into the request."""

    pointer: str
    detail: str


class Problem(Record):
    """An RFC 9457 problem document. Programs should branch on `code`."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str
    errors: list[FieldError] = []


class Refusal(Exception):
    """A request that cannot work. `detail` gives the rule, the offending value and the remedy."""

    def __init__(self, code: str, detail: str, pointer: str = "", status: int = 422) -> None:
        super().__init__(code, detail, pointer, status)
        self.code = code
        self.detail = detail
        self.pointer = pointer
        self.status = status

    def __str__(self) -> str:
        return self.detail


def listing(items: Iterable[object], most: int = 10) -> str:
    """Quote the first few items for a message."""
    shown = [f"`{item}`" for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def unknown(kind: str, name: str, valid: Collection[str], pointer: str) -> Refusal:
    """Refuse a name that does not exist, and offer the nearest one that does."""
    by_folded_name = {option.casefold(): option for option in valid}
    nearest = get_close_matches(name[:200].casefold(), by_folded_name, n=1, cutoff=0.5)
    if nearest:
        remedy = f"Did you mean `{by_folded_name[nearest[0]]}`?"
    else:
        remedy = f"Use one of {listing(valid, most=40)}." if valid else "Leave it out."
    return Refusal(f"unknown_{kind}", f"There is no {kind} `{name[:200]}`. {remedy}", pointer)


def look_up(kind: str, name: str, table: Mapping[str, T], pointer: str) -> T:
    if name not in table:
        raise unknown(kind, name, table, pointer)
    return table[name]
