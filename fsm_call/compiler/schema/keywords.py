"""The keywords that constrain a value, and the form that each must have. All others are ignored."""

from collections.abc import Callable
from typing import Any

from fsm_call.compiler.functions.dialects import TYPES
from fsm_call.compiler.schema.shapes import Array, Number, Object, String

_Form = tuple[str, Callable[[Any], bool]]


class Malformed(Exception):
    """Says what the keyword's value must be."""


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 10**400


def _are_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _are_dependencies(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(v, dict | bool) or _are_names(v) for v in value.values())


_FREE: _Form = ("", lambda _: True)
_TEXT: _Form = ("a string", lambda value: isinstance(value, str))
_FLAG: _Form = ("true or false", lambda value: isinstance(value, bool))
_NUMBER: _Form = ("a number of at most 400 digits", _is_number)
_NUMBER_OR_FLAG: _Form = (_NUMBER[0], lambda value: isinstance(value, bool) or _is_number(value))
_COUNT: _Form = ("a whole number, 0 or more", lambda value: _is_number(value) and value >= 0 and value == int(value))
_LIST: _Form = ("a list", lambda value: isinstance(value, list))
_TABLE: _Form = ("an object", lambda value: isinstance(value, dict))
_DEPENDENCIES: _Form = ("an object of schemas or of lists of names", _are_dependencies)
_TYPE: _Form = (
    f"one or more of {', '.join(TYPES)}",
    lambda value: all(name in TYPES for name in (value if isinstance(value, list) else [value])),
)

# By the kind of value that they apply to. Subschemas are checked when they are read.
_KEYWORDS: dict[type | None, dict[str, _Form]] = {
    None: {"type": _TYPE, "enum": _LIST, "nullable": _FLAG, "$ref": _TEXT}
    | dict.fromkeys(("allOf", "anyOf", "oneOf"), _LIST)
    | dict.fromkeys(("const", "not", "if", "then", "else"), _FREE)
    | dict.fromkeys(("$dynamicRef", "$recursiveRef", "extends", "disallow"), _FREE),
    String: {"minLength": _COUNT, "maxLength": _COUNT, "pattern": _TEXT, "format": _TEXT},
    Number: {"minimum": _NUMBER, "maximum": _NUMBER, "divisibleBy": _FREE}
    | dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), _NUMBER_OR_FLAG)
    | {"multipleOf": ("a number above 0", lambda value: _is_number(value) and value > 0)},
    Array: {"prefixItems": _LIST, "uniqueItems": _FLAG}
    | dict.fromkeys(("minItems", "maxItems", "minContains", "maxContains"), _COUNT)
    | dict.fromkeys(("items", "additionalItems", "contains", "unevaluatedItems"), _FREE),
    Object: {"properties": _TABLE, "patternProperties": _TABLE, "minProperties": _COUNT, "maxProperties": _COUNT}
    | {"required": ("a list of names", lambda value: isinstance(value, bool) or _are_names(value))}
    | dict.fromkeys(("dependencies", "dependentRequired", "dependentSchemas"), _DEPENDENCIES)
    | dict.fromkeys(("additionalProperties", "propertyNames", "unevaluatedProperties"), _FREE),
}
KIND_OF = {keyword: kind for kind, forms in _KEYWORDS.items() for keyword in forms}
IMPOSSIBLE = {"$dynamicRef", "$recursiveRef"}
IMPOSSIBLE |= {"extends", "disallow", "divisibleBy"}  # draft 3


def check_form(keyword: str, value: Any) -> None:
    description, holds = _KEYWORDS[KIND_OF[keyword]][keyword]
    if not holds(value):
        raise Malformed(description)
