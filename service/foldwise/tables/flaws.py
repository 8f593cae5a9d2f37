"""What is wrong with a column. A flaw is stored with it, and matters only once it is used."""

from typing import Literal, get_args

from foldwise.contract.base import Record
from foldwise.contract.checks import Check
from foldwise.contract.problems import Refusal

Role = Literal["feature", "target", "group", "clock", "weight"]

_EVERY_ROLE: tuple[Role, ...] = get_args(Role)
# A group id only has to be told from the others, which its text does.
_ALL_BUT_GROUP: tuple[Role, ...] = ("feature", "target", "clock", "weight")

BLOCKED_ROLES: dict[str, tuple[Role, ...]] = {
    "stray_text": _ALL_BUT_GROUP,
    "ambiguous_numbers": _ALL_BUT_GROUP,
    "infinite_values": _EVERY_ROLE,
    "invalid_dates": _ALL_BUT_GROUP,
    "ambiguous_dates": _ALL_BUT_GROUP,
    "mixed_time_zones": _ALL_BUT_GROUP,
    "ambiguous_missing": ("target", "group"),
    "similar_values": ("target",),
    "merged_numbers": ("group",),  # fractions are never classes, so such a target is a quantity
    "unsupported_values": _EVERY_ROLE,
}
WARNED_ROLES: dict[str, tuple[Role, ...]] = {
    "similar_values": ("feature", "group"),
    "merged_numbers": ("feature", "target"),
}
DATE_FLAWS = ("invalid_dates", "ambiguous_dates", "mixed_time_zones")


class Flaw(Record):
    """The first value to show the flaw, with its row: in the dataset from 0, in the file from 1."""

    code: str
    column: str
    value: str
    row: int
    file_row: int | None
    reason: str
    remedy: str

    @property
    def message(self) -> str:
        where = f"{self.file_row} of the file" if self.file_row else f"{self.row} (counted from 0)"
        return f"Column `{self.column}` has `{self.value}` in row {where}, {self.reason}."

    def check(self) -> Check:
        evidence = {
            "column": self.column,
            "value": self.value,
            "row": self.row,
            "file_row": self.file_row,
            "blocks": list(BLOCKED_ROLES[self.code]),
        }
        return Check(
            code=self.code,
            severity="warning",
            message=self.message,
            remedy=self.remedy,
            evidence=evidence,
        )

    def refusal(self, pointer: str, role: Role | None = None) -> Refusal:
        way_round = {
            "feature": " Or leave the column out with `exclude_columns`.",
            "clock": " Or give `time_format`." if self.code == "ambiguous_dates" else "",
        }.get(role or "", "")
        return Refusal(self.code, f"{self.message} {self.remedy}{way_round}", pointer)


def excerpt(text: object, most: int = 60) -> str:
    """A value, short enough for a message."""
    whole = str(text)
    return whole if len(whole) <= most else f"{whole[:most]}..."
