"""Match a name in a request to a column."""

import unicodedata
from collections.abc import Collection

from foldwise.contract.problems import Refusal, listing, unknown

SPACE = " \t\r\n\v\f\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(SPACE))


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
