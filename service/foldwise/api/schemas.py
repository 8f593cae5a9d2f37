"""The contract's types as JSON Schema."""

from collections.abc import Iterable
from typing import Any

import msgspec

from foldwise.contract.external import EXTERNAL
from foldwise.contract.results import Result
from foldwise.engine import catalog

Schema = dict[str, Any]

COMPONENT = "#/components/schemas/{name}"


def result_schema() -> Schema:
    """Names and objects stay open here: a later 1.x result may hold new ones."""
    schema = _polished(msgspec.json.schema(Result), enums={})
    for definition in schema["$defs"].values():
        definition.pop("additionalProperties", None)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def components(types: Iterable[Any]) -> dict[str, Schema]:
    _, found = msgspec.json.schema_components(types, ref_template=COMPONENT)
    sections = msgspec.to_builtins(catalog())
    enums = {
        section: [entry if isinstance(entry, str) else entry["name"] for entry in entries]
        for section, entries in sections.items()
    }
    enums["models"].append(EXTERNAL)
    return {name: _polished(found[name], enums) for name in sorted(found)}


def reference(struct: type) -> Schema:
    return {"$ref": COMPONENT.format(name=struct.__name__)}


def _polished(node: Any, enums: dict[str, list[str]]) -> Any:
    if isinstance(node, list):
        return [_polished(item, enums) for item in node]
    if not isinstance(node, dict):
        return node
    schema = {key: _polished(value, enums) for key, value in node.items() if key != "x-catalog"}
    if node.get("x-catalog") in enums:
        schema["enum"] = enums[node["x-catalog"]]
    if "enum" in schema:
        schema["type"] = "string"
    if schema.get("type") == "object" and "properties" not in schema:
        schema.setdefault("additionalProperties", True)  # or TypeScript allows no key at all
    if schema.get("type") == "array":
        schema.setdefault("items", {})
    if schema.get("default") in ({}, []):
        del schema["default"]  # client generators take only plain values as defaults
    return schema
