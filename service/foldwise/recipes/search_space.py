"""Search keys, and the recipe that a candidate's parameters make."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from foldwise.contract.problems import unknown
from foldwise.contract.recipes import Model, Params, Step
from foldwise.recipes.members import kind_of, members_of
from foldwise.recipes.params import MANAGED
from foldwise.recipes.steps import STEPS


class Recipe(NamedTuple):
    steps: Sequence[Step]
    model: Model

    def search_keys(self) -> list[str]:
        of_steps = [
            f"preprocessing.{position}.{name}"
            for position, step in enumerate(self.steps)
            for name in STEPS[step.type].parameters
        ]
        keys = _model_keys(self.model) + of_steps
        return [key for key in keys if key.rpartition(".")[2] not in MANAGED]

    def require_key(self, key: str, pointer: str) -> None:
        if key not in (keys := self.search_keys()):
            raise unknown("parameter", key, keys, pointer)

    def tuned(self, candidate: Params) -> "Recipe":
        steps, model = list(self.steps), self.model
        for key, value in candidate.items():
            match key.split("."):
                case ["preprocessing", position, name]:
                    step = steps[int(position)]
                    steps[int(position)] = replace(step, params=step.params | {name: value})
                case path:
                    model = _with(model, path, value)
        return Recipe(steps, model)


def _member_path(parameter: str, name: str | None) -> list[str]:
    return [parameter, str(name)] if parameter == "estimators" else [parameter]


def _model_keys(model: Model) -> list[str]:
    kind = kind_of(model)
    return [name for name in kind.parameters if name not in kind.members] + [
        ".".join([*_member_path(parameter, member.name), key])
        for parameter, member, _ in members_of(model)
        for key in _model_keys(member)
    ]


def _with(model: Model, path: list[str], value: object) -> Model:
    if len(path) > 1:
        held = []
        for parameter, member, _ in members_of(model):
            prefix = _member_path(parameter, member.name)
            if parameter == path[0]:
                on_path = path[: len(prefix)] == prefix
                held.append(_with(member, path[len(prefix) :], value) if on_path else member)
        value = to_builtins(held if path[0] == "estimators" else held[0])
    return replace(model, params=model.params | {path[0]: value})
