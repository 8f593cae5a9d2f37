"""Requests kept in YAML or JSON files.

PyYAML follows YAML 1.1, where `no` is false, `007` is 7, `12:30` is 750 and `1e-3` is text. Here a
bare value is a number, a boolean or null only if it plainly looks like one, and otherwise stays as
written. The service coerces nothing, so text in a number's place is an error.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from foldwise.client.errors import Refused

_WHOLE = r"[-+]?(0|[1-9][0-9]*)"
_BARE_VALUES = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": _WHOLE,
    "float": rf"({_WHOLE}(\.[0-9]*)?|[-+]?\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        None: [
            (f"tag:yaml.org,2002:{tag}", re.compile(rf"({pattern})\Z"))
            for tag, pattern in _BARE_VALUES.items()
        ]
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Keys are names, so they stay text."""
        node = super().compose_mapping_node(anchor)
        names = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        _require_distinct(key.value for key in names)
        for key in names:
            if key.value != "<<":
                key.tag = self.DEFAULT_SCALAR_TAG
        return node


def read_spec(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read a request, or a Skyulf pipeline, from a `.json` file or else from YAML."""
    content = Path(path).read_bytes()
    try:
        if Path(path).suffix.lower() == ".json":
            document = json.loads(content, object_pairs_hook=_json_object)
        else:
            document = yaml.load(content, _Loader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise _unreadable(os.fspath(path), error) from None
    if not isinstance(document, dict):
        detail = f"`{os.fspath(path)}` must hold a request's fields, such as `model: svc`."
        raise Refused("invalid_spec", detail)
    return document


def read_value(text: str) -> Any:
    """One value as a spec would write it, such as `0.1`, `gini` or `[1, 10]`."""
    try:
        return yaml.load(text, _Loader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise _unreadable(text, error) from None


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _require_distinct(name for name, _ in pairs)
    return dict(pairs)


def _require_distinct(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"`{name}` is given twice")


def _unreadable(source: str, error: Exception) -> Refused:
    cause = " ".join(str(error).split())
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        cause = f"{error.problem}, at line {mark.line + 1}, column {mark.column + 1}"
    return Refused("invalid_spec", f"`{source}` cannot be read: {cause}.")
