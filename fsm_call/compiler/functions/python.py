"""Python functions and pydantic models as definitions. Pydantic makes the schemas."""

import copy
import inspect
import re
import typing
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic.fields import FieldInfo

from fsm_call.compiler.functions.markers import MARK
from fsm_call.errors import InputError, PromptError
from fsm_call.jsontext import spell

_NO_SCHEMA = (PydanticUserError, NameError, TypeError, ValueError)
_FIXED = {"builtins", "typing", "types", "datetime", "annotated_types"}  # modules
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def describe(target: Callable[..., Any], source: str) -> dict[str, Any]:
    name = getattr(target, "__name__", None)
    if not name or name == "<lambda>":
        raise InputError(f"{source}: {target!r} has no name to be called by")
    try:
        schema = _parameters_schema(target)
    except _NO_SCHEMA as error:
        raise InputError(f"{source}: {name}: its signature has no JSON Schema: {str(error).splitlines()[0]}") from None
    documentation = _documentation(target.__doc__ or "")
    schema.pop("title", None)
    schema.pop("description", None)
    properties = schema.get("properties", {})
    for key, inner in properties.items():
        if inner.get("title") == key.title().replace("_", " ").strip():  # it would only lengthen the prompt
            del inner["title"]
    for parameter in documentation.params:
        if parameter.arg_name in properties and parameter.description:
            properties[parameter.arg_name].setdefault("description", parameter.description)
    description = re.sub(r"\s+", " ", documentation.description or "").strip()
    return {"name": name, "description": description, "parameters": schema, "annotations": getattr(target, MARK, {})}


@lru_cache(maxsize=1024)
def _documentation(docstring: str) -> Any:
    from docstring_parser import parse

    return parse(inspect.cleandoc(docstring))


def _parameters_schema(target: Callable[..., Any]) -> dict[str, Any]:
    """An app passes its functions with every request, and pydantic is slow beside a learned folder."""
    if inspect.isfunction(target):
        hints, parameters = typing.get_type_hints(target, include_extras=True), _parameters(target)
        fields = [p.default for p in parameters if isinstance(p.default, FieldInfo)]
        if all(map(_is_fixed, [*fields, *(hints.get(p.name) for p in parameters)])):
            return copy.deepcopy(_kept_schema(target, repr((target.__name__, hints, parameters))))
    return _model(target).model_json_schema()


@lru_cache(maxsize=1024)
def _kept_schema(target: Callable[..., Any], _signature: str) -> dict[str, Any]:
    return _model(target).model_json_schema()


def _is_fixed(hint: Any) -> bool:
    """Whether its repr settles its schema. A user's own class or hook may give today's names."""
    if isinstance(hint, FieldInfo):
        return not hint.json_schema_extra
    if typing.get_origin(hint):
        return typing.get_origin(hint).__module__ in _FIXED and all(map(_is_fixed, typing.get_args(hint)))
    return (hint if isinstance(hint, type) else type(hint)).__module__ in _FIXED and not inspect.isroutine(hint)


def schema_of(annotation: Any) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """Of a pydantic model or another type, with the function that makes an instance from a value."""
    try:
        adapter = TypeAdapter[Any](annotation)
        schema = adapter.json_schema()
    except _NO_SCHEMA as error:
        raise InputError(f"{annotation!r} has no JSON Schema: {str(error).splitlines()[0]}") from None

    def instance(value: Any) -> Any:
        try:
            return adapter.validate_json(spell(value))
        except ValidationError as error:  # a validator of its own, which no schema shows
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"])) or "its root"
            raise PromptError(f"the value {spell(value)} is rejected at {place}: {problem['msg']}") from None

    return schema, instance


def invoke(target: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    converted = _model(target).model_validate_json(spell(arguments))
    if _is_model(target):
        return converted
    positional, named = [], {}
    for index, parameter in enumerate(_parameters(target)):
        field = f"field{index}"
        if parameter.kind is parameter.POSITIONAL_ONLY:
            positional.append(getattr(converted, field))
        elif field in converted.model_fields_set or isinstance(parameter.default, FieldInfo):
            named[parameter.name] = getattr(converted, field)
    return target(*positional, **named)


def _is_model(target: Any) -> bool:
    return isinstance(target, type) and issubclass(target, BaseModel)


def _parameters(target: Callable[..., Any]) -> list[inspect.Parameter]:
    return [parameter for parameter in inspect.signature(target).parameters.values() if parameter.kind not in _VARIADIC]


def _model(target: Any) -> type[BaseModel]:
    """Fields go by aliases, since a parameter may have a name that pydantic reserves."""
    if _is_model(target):
        return typing.cast(type[BaseModel], target)
    hints = typing.get_type_hints(target, include_extras=True)
    fields: dict[str, Any] = {}
    for index, parameter in enumerate(_parameters(target)):
        annotation = typing.Annotated[hints.get(parameter.name, Any), Field(alias=parameter.name)]  # type: ignore[valid-type]
        fields[f"field{index}"] = (annotation, ... if parameter.default is parameter.empty else parameter.default)
    return create_model(target.__name__, **fields)
