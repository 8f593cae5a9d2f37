"""Models inside models: reading an ensemble's members from its parameters."""

from collections.abc import Iterator

import msgspec

from foldwise.contract.problems import Refusal, look_up
from foldwise.contract.recipes import Model
from foldwise.recipes.models import MODELS, ModelKind
from foldwise.recipes.params import invalid


class Member(Model):
    """A model in `estimators`. Search keys know it by `name`, which defaults to its type."""

    name: str | None = None


def kind_of(model: Model, pointer: str = "/model") -> ModelKind:
    kind = look_up("model", model.type, MODELS, f"{pointer}/type")
    if not kind.installed:
        raise Refusal(
            "model_not_installed",
            f"`{model.type}` needs {kind.library}, which this service lacks. "
            f"Install foldwise with its `{kind.library}` extra.",
            f"{pointer}/type",
        )
    return kind


def members_of(model: Model, pointer: str = "/model") -> Iterator[tuple[str, Member, str]]:
    """Yield each direct member, named, with the parameter that holds it and its pointer."""
    for parameter in kind_of(model, pointer).members:
        value, at = model.params.get(parameter), f"{pointer}/params/{parameter}"
        if parameter == "estimators":
            yield from _named(value, at)
        elif value is not None:
            yield parameter, _read(value, at), at


def family(model: Model, pointer: str = "/model") -> Iterator[tuple[Model, str, list[Model]]]:
    """Yield a model and all models inside it, each with its pointer and the ones that hold it."""
    waiting: list[tuple[Model, str, list[Model]]] = [(model, pointer, [])]
    while waiting:
        model, pointer, holders = waiting.pop()
        yield model, pointer, holders
        waiting += [(each, at, [*holders, model]) for _, each, at in members_of(model, pointer)]


def _named(value: object, pointer: str) -> Iterator[tuple[str, Member, str]]:
    if not isinstance(value, list) or not value:
        raise invalid("`estimators` must list at least one `{name, type, params}`.", pointer)
    taken = set()
    for position, entry in enumerate(value):
        at = f"{pointer}/{position}"
        member = _read(entry, at)
        name = member.name or member.type
        if name in taken or "." in name or "__" in name:
            detail = f"Members need distinct names without `.` or `__`, and `{name}` is not one."
            raise invalid(f"{detail} Set `name`.", f"{at}/name")
        taken.add(name)
        yield "estimators", msgspec.structs.replace(member, name=name), at


def _read(value: object, pointer: str) -> Member:
    try:
        return msgspec.convert(value, Member)
    except msgspec.ValidationError as error:
        raise invalid(f"A member is written `{{name, type, params}}`: {error}.", pointer) from None
