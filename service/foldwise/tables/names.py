"""Match a name in a request to a column."""

import unicodedata
from collections.abc import Collection

from foldwise.contract.problems import Refusal, listing, unknown
from foldwise.tables.values.words import tidy


def resolve_name(name: str, names: Collection[str], pointer: str) -> str:
    """The column's own spelling of a name given in any letter case, width or accent form."""
    wanted = tidy(name)
    if wanted in names:
        return wanted
    matches = [known for known in names if _folded(known) == _folded(wanted)]
    if not matches:
        raise unknown("column", name, names, pointer)
    if len(matches) > 1:
        detail = f"`{name}` could be any of the columns {listing(matches)}. Spell it exactly."
        raise Refusal("ambiguous_column", detail, pointer)
    return matches[0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
