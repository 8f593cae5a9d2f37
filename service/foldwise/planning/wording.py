"""Phrases that messages about plans share."""

from collections.abc import Sequence

from foldwise.planning.folds import Rows

_MOST_NAMED = 10


def counted(count: int, noun: str) -> str:
    """Reads like "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def numbered(noun: str, numbers: Sequence[int] | Rows) -> str:
    """Reads like "fold 2" or "rows 3, 8, 9"."""
    shown = ", ".join(str(number) for number in numbers[:_MOST_NAMED])
    more = ", ..." if len(numbers) > _MOST_NAMED else ""
    return f"{noun}{'s' if len(numbers) > 1 else ''} {shown}{more}"


def these_rows(rows: Rows) -> str:
    return f"{counted(len(rows), 'row')} ({numbered('row', rows)}, counting from 0)"
