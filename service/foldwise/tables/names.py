"""Match a name in a request to a column."""

from collections.abc import Collection

from foldwise.contract.problems import Refusal, listing, unknown
from foldwise.tables.words import tidy


def resolve_name(name: str, names: Collection[str], pointer: str) -> str:
    """The column's own spelling of a name given in any letter case, composed or not."""
    wanted = tidy(name)
    if wanted in names:
        return wanted
    matches = [known for known in names if known.casefold() == wanted.casefold()]
    if not matches:
        raise unknown("column", name, names, pointer)
    if len(matches) > 1:
        detail = f"`{name}` could be any of the columns {listing(matches)}. Spell it exactly."
        raise Refusal("ambiguous_column", detail, pointer)
    return matches[0]
