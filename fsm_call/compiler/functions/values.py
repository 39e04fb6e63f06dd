"""Any JSON Schema as a set of one function, so that a value is compiled, decoded and learned as a call is."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fsm_call import jsontext
from fsm_call.call import Call
from fsm_call.compiler.functions.dialects import refuse_stray_parameters
from fsm_call.compiler.functions.model import ANY_OBJECT, FunctionSet
from fsm_call.compiler.functions.read import load_document, read_functions
from fsm_call.errors import InputError

_KEY = "value"
_DESCRIPTION = "Give the data that the user's message holds or asks for."


@dataclass(frozen=True)
class ValueForm:
    """How a value stands in a call."""

    name: str
    is_wrapped: bool  # it is the one argument, and not the arguments themselves

    def value_of(self, call: Call) -> Any:
        return call.parameters[_KEY] if self.is_wrapped else call.parameters

    def call_of(self, value: Any, place: str) -> Call:
        if not (self.is_wrapped or isinstance(value, dict)):
            raise InputError(f"{place}: the schema takes an object, not {jsontext.spell(value)[:40]}")
        return Call(self.name, {_KEY: value} if self.is_wrapped else value)


def schema_and_builder(given: Any) -> tuple[Any, Callable[[Any], Any]]:
    """For a pydantic model or another type, its schema and what makes an instance. Anything else is a schema."""
    if isinstance(given, dict | bool | str | os.PathLike | list | None):
        return given, lambda value: value
    from fsm_call.compiler.functions.python import schema_of

    return schema_of(given)


def read_schema(schema: Any, source: str = "schema") -> tuple[FunctionSet, ValueForm]:
    """`schema` is a JSON Schema, or the path of one."""
    if isinstance(schema, str | os.PathLike):
        schema = load_document(source := os.fspath(schema))
    schema = {} if schema is True else schema
    if not isinstance(schema, dict):
        raise InputError(f'{source}: expected a JSON Schema such as {{"type": "string"}}')
    # These hold a schema. Read as one, they would allow any value.
    for key in ("json_schema", "schema", "parameters", "input_schema", "function"):
        if isinstance(schema.get(key), dict) and "properties" not in schema:
            raise InputError(f'{source}: is no JSON Schema itself; give what it has under "{key}"')
    title, description = schema.get("title"), schema.get("description")
    name = re.sub(r"\W+", "_", title if isinstance(title, str) else "").strip("_")[:64] or "extract"
    body = {key: value for key, value in schema.items() if key not in ("title", "description")}
    body = ANY_OBJECT if body == {"type": "object"} else body
    if body.keys().isdisjoint({"properties", "$ref", "allOf", "anyOf", "oneOf", "items", "const", "default"}):
        refuse_stray_parameters(body, source)
    has_keys = body.get("properties") or body.get("additionalProperties") is True
    if is_wrapped := body.get("type") != "object" or not has_keys or bool(body.get("nullable")):
        body.pop("$schema", None)
        # With an id of its own, its references still start from itself.
        body = {"$id": "urn:value"} | body if "$ref" in repr(body) else body
        body = {"type": "object", "properties": {_KEY: body}, "required": [_KEY]}
    function = {"name": name, "description": description or _DESCRIPTION, "parameters": body}
    return read_functions([function], source), ValueForm(name, is_wrapped)
