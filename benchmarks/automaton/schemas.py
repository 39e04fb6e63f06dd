"""The schema sets in ../shared/schemas, as cases for one function named `f`."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import regex

from benchmarks.outside import SHARED

FOLDER = SHARED / "schemas"
SETS = ("reports", "generated", "glaive", "github-easy", "test-suite")


@dataclass
class Case:
    id: str
    parameters: dict[str, Any]
    valid: list[list[str]]  # each value's call texts: one for each reading of "declared order"
    invalid: list[str]

    def verdict(self, accepts: Callable[[str], bool]) -> str:
        if any(map(accepts, self.invalid)):
            return "accepts invalid"
        return "pass" if all(any(map(accepts, texts)) for texts in self.valid) else "rejects valid"


def cases(name: str) -> Iterator[Case]:
    for record in _suite() if name == "test-suite" else map(json.loads, (FOLDER / f"{name}.jsonl").open()):
        schema = record["parameters"]
        valid = [list(map(_call, _orderings(value, [schema], schema, True))) for value in record["valid"]]
        invalid = [_call(form) for value in record["invalid"] for form in (value, *_orderings(value, [schema], schema))]
        invalid += [f'{{"name": "f", "arguments": {text}}}' for text in record.get("invalid_text", ())]
        yield Case(record["id"], schema, [texts for texts in valid if texts], invalid)


def _call(arguments: Any) -> str:
    return json.dumps({"name": "f", "arguments": arguments}, ensure_ascii=False)


def _suite() -> Iterator[dict[str, Any]]:
    for path in sorted((FOLDER / "json-schema-test-suite").rglob("*.json")):
        for number, group in enumerate(json.loads(path.read_text())):
            schema = group["schema"]
            if isinstance(schema, dict) and '"$ref"' in json.dumps(schema):
                schema = {"$id": "https://example.com/root", **schema}  # keeps "#" pointing at it
            yield {
                "id": f"{path.stem}/{number}",
                "parameters": {"type": "object", "properties": {"v": schema}, "required": ["v"]},
                "valid": [{"v": test["data"]} for test in group["tests"] if test["valid"]],
                "invalid": [{"v": test["data"]} for test in group["tests"] if not test["valid"]],
            }


def _merges(schemas: list[Any], root: Any, depth: int = 0) -> list[list[dict[str, Any]]]:
    """The lists of schemas that may apply together: one for each choice of branches."""
    merges: list[list[dict[str, Any]]] = [[]]
    for schema in (schema for schema in schemas if isinstance(schema, dict) and depth < 8):
        parts = [[[schema]]]
        if str(schema.get("$ref")).startswith("#"):
            target = root
            for step in schema["$ref"].split("/")[1:]:
                target = target.get(step) if isinstance(target, dict) else None
            parts.append(_merges([target], root, depth + 1))
        parts.append(_merges(schema.get("allOf", []), root, depth + 1))
        for branches in (schema.get("anyOf"), schema.get("oneOf"), [schema.get("then"), schema.get("else")]):
            if branches and any(branches):
                parts.append([merge for branch in branches for merge in _merges([branch], root, depth + 1)])
        merges = [sum(choice, []) for choice in islice(product(merges, *parts), 64)]
    return merges


def _orderings(value: Any, schemas: list[Any], root: Any, closing: bool = False) -> list[Any]:
    """The value with its keys in declared order. With `closing`, none if a closed object has an undeclared key."""
    if not isinstance(value, dict | list):
        return [value]
    found = {}
    for merge in _merges(schemas, root):
        if isinstance(value, list):
            inner = [
                _orderings(item, [True, *(_item(s, index) for s in merge)], root, closing)
                for index, item in enumerate(value)
            ]
            forms: list[Any] = [list(items) for items in islice(product(*inner), 64)]
        else:
            declared = [key for schema in merge for key in schema.get("properties") or ()]
            names = declared + [key for s in merge if isinstance(s.get("required"), list) for key in s["required"]]
            opened = any("patternProperties" in s or s.get("additionalProperties", False) is not False for s in merge)
            if closing and (declared or schemas[0] is root) and not opened and value.keys() - set(names):
                continue
            keys = list(dict.fromkeys([key for key in names if key in value] + list(value)))
            inner = [
                _orderings(value[key], [True, *(m for s in merge for m in _members(s, key))], root, closing)
                for key in keys
            ]
            forms = [dict(zip(keys, members, strict=True)) for members in islice(product(*inner), 64)]
        found |= {json.dumps(form): form for form in forms}
    return list(found.values())


def _item(schema: dict[str, Any], index: int) -> Any:
    head, rest = schema.get("prefixItems", []), schema.get("items")
    head, rest = (rest, schema.get("additionalItems")) if isinstance(rest, list) else (head, rest)
    return head[index] if index < len(head) else rest


def _members(schema: dict[str, Any], key: str) -> list[Any]:
    found = [inner for pattern, inner in schema.get("patternProperties", {}).items() if regex.search(pattern, key)]
    found += [schema["properties"][key]] if key in (schema.get("properties") or ()) else []
    return found or [schema.get("additionalProperties")]
