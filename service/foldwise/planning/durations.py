"""ISO 8601 durations, and calendar arithmetic on microseconds since 1970 in UTC."""

import re
from typing import NamedTuple

import numpy as np

from foldwise.contract.problems import Refusal

SECOND = 1_000_000
DAY = 86_400 * SECOND
_BEFORE_ANY_DATE = -(2**62)


def _parts(letters: str) -> str:
    return "".join(f"(?:([0-9]{{1,9}}){letter})?" for letter in letters)


_FORM = re.compile(f"P(?=.){_parts('YMWD')}(?:T(?=.){_parts('HMS')})?")


class Duration(NamedTuple):
    """Months differ in length, so they are kept apart from the fixed remainder."""

    months: int
    microseconds: int

    @classmethod
    def parse(cls, text: str, setting: str) -> "Duration":
        if not (match := _FORM.fullmatch(text)):
            detail = (
                f"`{setting}` is `{text[:80]}`, which is not an ISO 8601 duration in whole "
                "numbers. Write, for example, `P1M` for a month, `P7D` for a week or `PT6H` for "
                "six hours."
            )
            raise Refusal("invalid_duration", detail, f"/cv_config/{setting}")
        years, months, weeks, days, hours, minutes, seconds = map(int, match.groups("0"))
        fixed = (7 * weeks + days) * DAY + (3600 * hours + 60 * minutes + seconds) * SECOND
        return cls(12 * years + months, fixed)

    @property
    def unit(self) -> int:
        """The largest of a day, an hour, a minute and a second that measures it evenly."""
        units = (DAY, 3600 * SECOND, 60 * SECOND, SECOND)
        return next(unit for unit in units if self.microseconds % unit == 0)

    def before(self, instant: int, times: int = 1) -> int:
        """Go back this far, so many times. A day that the month lacks becomes its last."""
        if self.months:
            instant = _months_before(instant, times * self.months)
        return max(instant - times * self.microseconds, _BEFORE_ANY_DATE)


def _months_before(instant: int, months: int) -> int:
    days, time_of_day = divmod(instant, DAY)
    day = np.datetime64(days, "D")
    month = day.astype("datetime64[M]")
    earlier = month - np.timedelta64(months, "M")
    last_day = earlier + np.timedelta64(1, "M") - np.timedelta64(1, "D")
    same_day = earlier + (day - month)
    return int(min(same_day, last_day).astype(np.int64)) * DAY + time_of_day
