"""Respell the parameters of each format as standard JSON Schema, and note what looks like a slip."""

import difflib
import re
from functools import lru_cache
from typing import Any

from fsm_call import limits
from fsm_call.compiler.functions.doubts import doubts
from fsm_call.errors import InputError
from fsm_call.jsontext import spell

TYPES = ("string", "number", "integer", "boolean", "null", "array", "object")
MEANINGS = "enumDescriptions"  # what each value of an enum means, in the enum's order

_ALIASES = {"str": "string", "float": "number", "int": "integer", "bool": "boolean"}
_ALIASES |= {"dict": "object", "list": "array", "tuple": "array", "type_unspecified": "any"}
_COUNTS = {f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")}
_NAMED = {"$defs", "definitions", "patternProperties", "dependentSchemas", "dependencies"}
_BRANCHES = {"allOf", "anyOf", "oneOf"}
_NESTED = {"items", "prefixItems", "additionalItems", "additionalProperties", "contains", "propertyNames"}
_NESTED |= {"not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties", *_BRANCHES}
_ROOT_KEYWORDS = _NAMED | _NESTED | _COUNTS | {"type", "properties", "required", "dependentRequired", "enum", "const"}
_ROOT_KEYWORDS |= {"$ref", "$schema", "$id", "$comment", "title", "description"}
_ANNOTATIONS = {"$schema", "$id", "$comment", "$anchor", "title", "description", "default", "examples", "example", "id"}
_ANNOTATIONS |= {"deprecated", "readOnly", "writeOnly", "optional", MEANINGS}
_CONSTRAINTS = _ROOT_KEYWORDS - _ANNOTATIONS | {"pattern", "format", "minimum", "maximum", "multipleOf", "nullable"}
_CONSTRAINTS |= {"exclusiveMinimum", "exclusiveMaximum", "uniqueItems"}
# Gemini's clients write snake_case, and protobuf's add a "_" to names that Python has.
_RESPELLED = {re.sub("[A-Z]", lambda big: f"_{big[0].lower()}", key): key for key in _CONSTRAINTS if not key.islower()}
_RESPELLED |= {"type_": "type", "format_": "format"}
_MEANT = {key.lower().lstrip("$"): key for key in sorted(_CONSTRAINTS)}
_MEANT |= dict.fromkeys(("parameters", "params", "props", "arguments", "args", "fields", "property"), "properties")
_MEANT |= {"min": "minimum", "max": "maximum"}
_NOT_AS_IF_MISSING = ("additionalProperties", "not", "if", "contains")  # where an empty schema says something
_WRAPPER = re.compile("(input_?)?schema|json|arguments", re.IGNORECASE)


def to_schema(parameters: Any, place: str, warnings: list[str]) -> dict[str, Any]:
    """Read JSON Schema, or the 42 exercise's table of parameters that are all required."""
    if not isinstance(parameters := parameters or {}, dict):
        raise InputError(f"{place}: the parameters must be an object")
    if any(_is_keyword(key, value) for key, value in parameters.items()):
        if "properties" not in parameters and parameters.keys().isdisjoint({"$ref", *_BRANCHES}):
            refuse_stray_parameters(parameters, place)
        return dict(_Dialect(warnings, False).standard(parameters, place, 0))
    for name, value in parameters.items():
        if not isinstance(value, dict):
            raise InputError(f'{place}.{name}: expected a schema such as {{"type": "string"}}')
        if len(parameters) == 1 and (
            _meant(name) == "properties" or ("properties" in value and _WRAPPER.fullmatch(str(name)))
        ):
            warnings.append(f"{place}: {spell(name)} is read as the name of its one parameter; is it a level too deep?")
    return dict(_Dialect(warnings, True).standard({"type": "object", "properties": parameters}, place, 0))


def refuse_stray_parameters(schema: dict[str, Any], place: str) -> None:
    """In a mix of the two forms, parameters would pass for unknown keywords and be ignored."""
    for key, value in schema.items():
        kind = value.get("type") if isinstance(value, dict) else value
        is_keyword = _RESPELLED.get(key, key) in _ROOT_KEYWORDS or str(key).startswith("x-")
        if not is_keyword and isinstance(kind, str) and kind.lower() in (*TYPES, *_ALIASES):
            raise InputError(f'{place}.{key}: looks like a parameter beside schema keywords; put it under "properties"')


def _is_keyword(key: str, value: Any) -> bool:
    """A 42 parameter may be named like a keyword, but then its value has a type."""
    key = key if isinstance(value, dict) else _RESPELLED.get(key, key)
    if key not in _ROOT_KEYWORDS or not isinstance(value, dict):
        return key in _ROOT_KEYWORDS
    if key == "additionalProperties":
        return True
    if key == "properties" or key in _NAMED:
        return not isinstance(value.get("type"), str | list)
    return key in ("not", "if", "const", "dependentRequired", "propertyNames") and "type" not in value


class _Dialect:
    def __init__(self, warnings: list[str], all_required: bool) -> None:
        self._warnings, self._all_required = warnings, all_required

    def standard(self, schema: Any, place: str, depth: int) -> Any:
        """Malformed keywords pass through: the compiler reports them."""
        if depth > limits.JSON_NESTING // 2:
            raise InputError(f"{place[:120]}...: nested deeper than the limit of {limits.JSON_NESTING // 2} schemas")
        if not isinstance(schema, dict):
            return [self.standard(inner, place, depth + 1) for inner in schema] if isinstance(schema, list) else schema
        schema, result = _without_vertex_names(schema), {}
        for key, value in schema.items():
            if key in _ANNOTATIONS or (key == "type" and value in TYPES):
                result[key] = value
                continue
            if key in _RESPELLED and schema.get(_RESPELLED[key]) not in (None, value):
                raise InputError(f'{place}: has both "{key}" and "{_RESPELLED[key]}"; keep one')
            key = _RESPELLED.get(key, key)
            if key not in _CONSTRAINTS:
                result[key] = value
                if meant := _meant(key):
                    self._warnings.append(f'{place}: {spell(key)} is no keyword, and is ignored; is "{meant}" meant?')
            elif value or not _stands_for_nothing(key, value):
                result[key] = self._keyword(key, value, place, depth)
        if result.get("type") == "any":
            del result["type"]
        if self._all_required and isinstance(result.get("properties"), dict) and result["properties"]:
            table = result["properties"].items()
            result.setdefault(
                "required", [k for k, own in table if not isinstance(own, dict) or own.get("required") is not False]
            )
        self._warnings += [f"{place}: {doubt}" for doubt in doubts(result)]
        return result

    def _keyword(self, key: str, value: Any, place: str, depth: int) -> Any:
        if (key == "properties" or key in _NAMED) and isinstance(value, dict):
            return {
                name: {}
                if inner in ([], None) and key != "dependencies"
                else self.standard(inner, f"{place}.{name}", depth + 1)
                for name, inner in value.items()
            }
        if key == "type":
            names = [
                _type_name("null" if name is None else name, place)
                for name in (value if isinstance(value, list) else [value])
            ]
            return "any" if "any" in names else names if isinstance(value, list) else names[0]
        if key in _BRANCHES and isinstance(value, list):
            value = [{} if own == [] else own for own in value]
        if key in _NESTED:
            return {} if value == [] and key in _NOT_AS_IF_MISSING else self.standard(value, place, depth + 1)
        return int(value) if key in _COUNTS and isinstance(value, str) and re.fullmatch("[0-9]{1,20}", value) else value


def _without_vertex_names(schema: dict[str, Any]) -> dict[str, Any]:
    """Vertex AI writes `$ref` and `$defs` with no dollar."""
    if str(schema.get("ref")).startswith("#/defs/") and "$ref" not in schema:
        schema = {key: own for key, own in schema.items() if key != "ref"} | {"$ref": f"#/${schema['ref'][2:]}"}
    if isinstance(schema.get("defs"), dict) and "$defs" not in schema and "'$ref': '#/defs/" not in repr(schema):
        schema = {"$defs" if key == "defs" else key: own for key, own in schema.items()}
    return schema


def _stands_for_nothing(key: str, value: Any) -> bool:
    """Go writes null, "" or 0 for a keyword that is missing, PHP and Lua [] for {}, and Lua {} for []."""
    if key == "const":
        return False
    if value == []:
        return key not in ("enum", "required", "items", "prefixItems", *_NOT_AS_IF_MISSING)
    if value == {}:
        return key in ("type", "enum", "required", "prefixItems", *_BRANCHES)
    return value is None or value == "" or (key == "multipleOf" and value == 0)


@lru_cache(maxsize=1024)
def _meant(key: Any) -> str | None:
    plain = str(key)[:40].lower().strip().lstrip("$")
    near = difflib.get_close_matches(plain, _MEANT, 1, 0.8 if len(plain) < 8 else 0.86) if len(plain) > 3 else []
    near = near or [own for own in _MEANT if len(own) > 3 and sorted(own) == sorted(plain)]
    return _MEANT.get(plain) or (_MEANT[near[0]] if near and not plain.startswith("x-") else None)


def _type_name(name: Any, place: str) -> str:
    standard = _ALIASES.get(name.lower(), name.lower()) if isinstance(name, str) else None
    if standard not in (*TYPES, "any"):
        raise InputError(
            f"{place}: unknown type {spell(name) if standard else repr(name)}; use one of {', '.join(TYPES)}"
        )
    return str(standard)
