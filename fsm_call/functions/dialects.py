"""Respell the parameters of each format as standard JSON Schema."""

import re
from typing import Any

from fsm_call import limits
from fsm_call.errors import InputError
from fsm_call.jsontext import spell

TYPES = ("string", "number", "integer", "boolean", "null", "array", "object")
MEANINGS = "enumDescriptions"  # what each value of an enum means, in the enum's order
_ALIASES = {"str": "string", "float": "number", "int": "integer", "bool": "boolean"}
_ALIASES |= {"dict": "object", "list": "array", "tuple": "array"}
_COUNTS = {f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties")}
_NAMED = {"$defs", "definitions", "patternProperties", "dependentSchemas", "dependencies"}
_NESTED = {"items", "prefixItems", "additionalItems", "additionalProperties", "contains", "propertyNames"}
_NESTED |= {"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
_ROOT_KEYWORDS = _NAMED | _NESTED | _COUNTS | {"type", "properties", "required", "dependentRequired", "enum", "const"}
_ROOT_KEYWORDS |= {"$ref", "$schema", "$id", "$comment", "title", "description", "unevaluatedProperties"}


def to_schema(parameters: Any, place: str) -> dict[str, Any]:
    """Read JSON Schema, or the 42 exercise's table of parameters that are all required."""
    if not isinstance(parameters, dict | None):
        raise InputError(f"{place}: the parameters must be an object")
    if parameters and any(_is_keyword(key, value) for key, value in parameters.items()):
        if not parameters.keys() & {"properties", "$ref", "allOf", "anyOf", "oneOf"}:
            _refuse_stray_parameters(parameters, place)
        schema: dict[str, Any] = _standard(parameters, place, 0, False)
        return schema
    for name, value in (parameters or {}).items():
        if not isinstance(value, dict):
            raise InputError(f'{place}.{name}: expected a schema such as {{"type": "string"}}')
    return dict(_standard({"type": "object", "properties": parameters or {}}, place, 0, True))


def _refuse_stray_parameters(schema: dict[str, Any], place: str) -> None:
    """In a mix of the two forms, parameters would pass for unknown keywords and be ignored."""
    for key, value in schema.items():
        kind = value.get("type") if isinstance(value, dict) else value
        is_keyword = key in _ROOT_KEYWORDS or str(key).startswith("x-")
        if not is_keyword and isinstance(kind, str) and kind.lower() in (*TYPES, *_ALIASES):
            raise InputError(f'{place}.{key}: looks like a parameter beside schema keywords; put it under "properties"')


def _is_keyword(key: str, value: Any) -> bool:
    """A 42 parameter may be named like a keyword, but then its value has a type."""
    if key not in _ROOT_KEYWORDS or not isinstance(value, dict):
        return key in _ROOT_KEYWORDS
    if key == "additionalProperties":
        return True
    if key == "properties" or key in _NAMED:
        return not isinstance(value.get("type"), str | list)
    return key in ("not", "if", "const", "dependentRequired", "propertyNames") and "type" not in value


def _standard(schema: Any, place: str, depth: int, all_required: bool) -> Any:
    """Malformed keywords pass through: the compiler reports them."""
    if depth > limits.JSON_NESTING // 2:
        raise InputError(f"{place[:120]}...: nested deeper than the limit of {limits.JSON_NESTING // 2} schemas")
    if isinstance(schema, list):
        return [_standard(inner, place, depth + 1, all_required) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    result = dict(schema)
    for key, value in schema.items():
        if key == "type":
            names = [_type_name(name, place) for name in (value if isinstance(value, list) else [value])]
            result[key] = names if isinstance(value, list) else names[0]
            if "any" in names:
                del result[key]
        elif (key == "properties" or key in _NAMED) and isinstance(value, dict):
            result[key] = {
                name: _standard(inner, f"{place}.{name}", depth + 1, all_required) for name, inner in value.items()
            }
            if all_required and key == "properties" and value:
                result.setdefault("required", list(value))
        elif key in _NESTED:
            result[key] = _standard(value, place, depth + 1, all_required)
        elif key in _COUNTS and isinstance(value, str) and re.fullmatch("[0-9]{1,20}", value):
            result[key] = int(value)
    return result


def _type_name(name: Any, place: str) -> str:
    standard = _ALIASES.get(name.lower(), name.lower()) if isinstance(name, str) else None
    if standard not in (*TYPES, "any"):
        raise InputError(
            f"{place}: unknown type {spell(name) if standard else repr(name)}; use one of {', '.join(TYPES)}"
        )
    return str(standard)
