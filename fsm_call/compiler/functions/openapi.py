"""An OpenAPI 3 or Swagger 2 document, as one function for each operation."""

import difflib
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import unquote

from fsm_call import limits
from fsm_call.errors import InputError
from fsm_call.jsontext import spell

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_SAFE = ("get", "head", "options", "query", "trace")
_INPUTS = "parameters", "requestBody"
_NO_SCHEMA = {"name", "in", "required", "schema", "content", "collectionFormat", "allowEmptyValue", "style", "explode"}
_INHERITANCE = 8  # levels; schemas may take each other in
_CHOOSING = "discriminator", "oneOf", "anyOf"
_DATA = ("const", "default", "enum", "example", "examples")


def is_openapi(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("openapi", document.get("swagger")), str | float)


def operations(document: dict[str, Any], source: str) -> Iterator["partial[dict[str, Any]]"]:
    """Each gives its definition when it is called, so that a fault in one spares the others."""
    if not isinstance(paths := document.get("paths") or {}, dict):
        raise InputError(f'{source}: "paths" must be an object')
    for path, given in paths.items():
        try:
            item = _followed(document, given or {}, f"{source}: {path}") if path.startswith("/") else {}
        except InputError:
            yield partial(_followed, document, given, f"{source}: {path}")
            continue
        item = {key.lower(): own for key, own in item.items()}
        for method in filter(item.__contains__, _METHODS):
            yield partial(_definition, document, item, method, path, f"{source}: {method.upper()} {path}")


def _definition(document: dict[str, Any], item: dict[str, Any], method: str, path: str, place: str) -> dict[str, Any]:
    try:
        operation, schemas, required = item[method], {}, []
        for key in operation.keys() - {*_INPUTS}:
            if near := difflib.get_close_matches(key[:40], _INPUTS, 1, 0.8):
                raise InputError(f'{place}: unknown key "{key}"; is "{near[0]}" meant?')
        listed = [
            _followed(document, own, place) for holder in (item, operation) for own in holder.get("parameters") or ()
        ]
        inputs = {(own["name"] if own["in"] != "body" else "body", own["in"]): own for own in listed}
        if operation.get("requestBody"):
            inputs["body", "body"] = _followed(document, operation["requestBody"], place)
        for (name, where), own in inputs.items():
            key = f"{where}_{name}" if name in schemas else name
            schemas[key] = _schema_of(own)
            required += [key] * bool(own.get("required") or where == "path")
        parameters = _Copy(document, place).whole({"type": "object", "properties": schemas, "required": required})
        description = " ".join(dict.fromkeys(filter(None, map(operation.get, ("summary", "description")))))
        name = operation.get("operationId") or re.sub(r"\W+", "_", method + path).strip("_")
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise InputError(
            f'{place}: is malformed; an operation is an object, and each parameter has "name" and "in"'
        ) from None
    # A POST may well be a search, so only its description can tell.
    hints = (
        {"readOnlyHint": True}
        if method in _SAFE
        else {"destructiveHint": method == "delete"}
        if method != "post"
        else {}
    )
    return {"name": name, "description": description, "parameters": parameters, "annotations": hints}


def _media_rank(kind: str) -> tuple[bool, bool]:
    """Plain JSON first, and then its variants."""
    return kind.partition(";")[0] != "application/json", "json" not in kind


def _schema_of(given: dict[str, Any]) -> Any:
    """Swagger 2 has a parameter's keywords on the parameter itself."""
    content = given.get("content") or {}
    media = content[min(content, key=_media_rank)] if content else given
    schema = media.get("schema", {key: value for key, value in media.items() if key not in _NO_SCHEMA})
    schema = {} if schema is True or schema == [] else schema
    described = {"description": given["description"]} if given.get("description") else {}
    return dict(schema | described)


def _followed(document: dict[str, Any], value: Any, place: str) -> dict[str, Any]:
    for _ in range(limits.REF_CHAIN):
        if not isinstance(value, dict):
            break
        if not isinstance(value.get("$ref"), str):
            return value
        value = _pointed(document, value["$ref"], place)
    raise InputError(f"{place}: expected an object, or references that lead to one")


def _pointed(document: Any, reference: str, place: str) -> Any:
    first, *steps = unquote(reference).split("/")
    if first != "#":
        raise InputError(f'{place}: "$ref" points outside the document ({reference}), and nothing is fetched')
    try:
        for step in steps:
            document = document[int(step) if isinstance(document, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        raise InputError(f'{place}: "$ref" points to nothing: {reference}') from None
    return document


class _Copy:
    """A schema, with the components that it needs as its own `$defs`."""

    def __init__(self, document: dict[str, Any], place: str) -> None:
        self._document, self._place = document, place
        self._references: list[tuple[str, bool]] = []  # each with whether a child takes it in as its base
        self._names: dict[tuple[str, bool], str] = {}
        self._current = ""  # the component that is being copied

    def whole(self, schema: dict[str, Any]) -> dict[str, Any]:
        copied, table = self._of(schema), {}
        for reference, is_base in self._references:  # it grows meanwhile
            self._current, found = reference, _pointed(self._document, reference, self._place)
            found = {k: v for k, v in found.items() if k not in _CHOOSING} if is_base else found
            table[self._names[reference, is_base]] = self._of(found)
        return dict(copied | ({"$defs": table} if table else {}))

    def _parts(self, schema: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
        """A schema, and those that it takes in by `$ref` and `allOf`."""
        if isinstance(schema, dict) and depth < _INHERITANCE:
            yield schema
            inner = list(schema["allOf"]) if isinstance(schema.get("allOf"), list) else []
            with suppress(InputError, KeyError):  # the compiler names a reference that is broken
                inner.append(_pointed(self._document, str(schema["$ref"]), self._place))
            for own in inner:
                yield from self._parts(own, depth + 1)

    def _read_only(self, schema: dict[str, Any]) -> set[str]:
        tables = [part["properties"] for part in self._parts(schema) if isinstance(part.get("properties"), dict)]
        return {
            key
            for table in tables
            for key, own in table.items()
            if any(part.get("readOnly") is True for part in self._parts(own))
        }

    def _of(self, schema: Any, unsent: Set[str] | None = None) -> Any:
        """A request leaves out what is read-only. `unsent` has those keys of a schema whose `allOf` has this."""
        if not isinstance(schema, dict):
            return [self._of(own, unsent) for own in schema] if isinstance(schema, list) else schema
        is_part, unsent = unsent is not None, (unsent or set()) | self._read_only(schema)
        copied = {
            k: v if k in _DATA or k.startswith("x-") else self._of(v, unsent if k == "allOf" else None)
            for k, v in self._tagged(schema).items()
            if k != "$id" and not (k == "properties" and isinstance(v, dict))
        }
        if isinstance(reference := schema.get("$ref"), str) and reference.startswith("#"):
            key = reference, is_part and self._is_parent(reference)
            if key not in self._names:
                name = re.sub(r"\W", "_", reference.rpartition("/")[2])
                self._names[key] = f"{name}_{len(self._names)}" if name in self._names.values() else name
                self._references.append(key)
            copied["$ref"] = f"#/$defs/{self._names[key]}"
        if isinstance(properties := schema.get("properties"), dict):
            sent = {key: self._of(own) for key, own in properties.items() if key not in unsent}
            copied["properties"] = sent if sent or is_part else dict.fromkeys(properties, False)  # or it would be open
        if copied.get("type") == "file":
            copied["type"] = "string"
        if isinstance(copied.get("required"), list):
            copied["required"] = [key for key in copied["required"] if key not in unsent]
        return copied

    def _is_parent(self, reference: str) -> bool:
        """Whether its `discriminator` has the current component as one of its choices."""
        parent = _pointed(self._document, reference, self._place)
        return isinstance(parent, dict) and {"$ref": self._current} in self._choices(parent)[1]

    def _choices(self, schema: dict[str, Any]) -> tuple[str, list[Any]]:
        """Under a `discriminator`: the keyword of the branches, and those, which may be only in its mapping."""
        if not (isinstance(tag := schema.get("discriminator"), dict) and isinstance(tag.get("propertyName"), str)):
            return "", []
        keyword = "oneOf" if "oneOf" in schema else "anyOf"
        return keyword, schema.get(keyword) or [{"$ref": own} for own in dict.fromkeys(_mapping(tag).values())]

    def _tagged(self, schema: dict[str, Any]) -> dict[str, Any]:
        """Each branch is held to its own values of the discriminator: those that map to it, or else its name."""
        keyword, branches = self._choices(schema)
        if not branches:
            return schema
        key, mapping = schema["discriminator"]["propertyName"], _mapping(schema["discriminator"])

        def held(branch: Any) -> Any:
            reference = branch.get("$ref", "")
            names = [name for name, target in mapping.items() if target == reference] or reference.split("/")[1:][-1:]
            tags = [
                inner for own in self._parts(branch) for inner in self._parts((own.get("properties") or {}).get(key))
            ]
            values = [*names, *(int(name) for name in names if re.fullmatch("-?[0-9]{1,18}", name))]
            for listed in (
                [own["const"]] if "const" in own else own["enum"] for own in tags if own.keys() & {"const", "enum"}
            ):
                values = [own for own in listed if own in values or spell(own) in names]
            own = {"properties": {key: {"enum": values}}, "required": [key]}
            return {"allOf": [branch, own]} if values else branch

        return schema | {keyword: list(map(held, branches))}


def _mapping(discriminator: dict[str, Any]) -> dict[str, str]:
    """From each value to a reference. A bare name stands for a component."""
    given = discriminator.get("mapping") or {}
    return {name: target if "/" in target else f"#/components/schemas/{target}" for name, target in given.items()}
