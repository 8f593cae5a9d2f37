"""What all requests and answers share."""

from typing import Annotated, Any, Literal, dataclass_transform

from msgspec import Meta, Struct, StructMeta, field

Task = Literal["classification", "regression"]
Label = str | int | float | bool
Positive = Annotated[int, Meta(ge=1)]


class _KeywordOnly(StructMeta):
    """Subclasses of a struct inherit `frozen`, but not `kw_only`."""

    def __new__(cls, *definition: Any, **options: Any) -> Any:
        options["kw_only"] = True
        return super().__new__(cls, *definition, **options)


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class Record(Struct, metaclass=_KeywordOnly, frozen=True):
    """An immutable value that foldwise sends or stores. Readers skip fields they do not know."""


class Request(Record, forbid_unknown_fields=True):
    """Something a caller sends. An unknown field is an error."""


def listed_in(section: str) -> Meta:
    """Mark a name whose valid values are a section of the catalog, and so an enum in OpenAPI."""
    return Meta(extra_json_schema={"x-catalog": section})


def label_text(label: Label) -> str:
    """Spell a label or id as it appears in keys, column names and hashes."""
    if isinstance(label, bool):
        return "true" if label else "false"
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)
