"""What went wrong in a fit, in words for the caller."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from foldwise.contract.problems import Refusal

LONGEST_MESSAGE = 600


def cause_of(error: Exception) -> str:
    return error.detail if isinstance(error, Refusal) else _one_line(type(error), error)


@contextmanager
def watched(place: str) -> Iterator[list[str]]:
    """Turn an error into the job's failure, and fill the list with the fit's warnings."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield messages
        except MemoryError:
            raise
        except Exception as error:
            code = error.code if isinstance(error, Refusal) else "fit_failed"
            raise Refusal(code, f"{place} failed. {cause_of(error)}") from error
    # A notice about a library's future says nothing about this fit.
    about_code = (FutureWarning, DeprecationWarning, PendingDeprecationWarning, ResourceWarning)
    messages += dict.fromkeys(
        _one_line(each.category, each.message)
        for each in caught
        if not issubclass(each.category, about_code)
    )


def _one_line(kind: type, message: object) -> str:
    """The first paragraph: scikit-learn goes on with advice on code that the caller never wrote."""
    opening = str(message).strip().partition("\n\n")[0]
    return f"{kind.__name__}: {' '.join(opening.split())[:LONGEST_MESSAGE]}"
