"""Automata for a part of a compiled set's calls. What they leave no choice about is forced text for the model."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.model import Function, FunctionSet
from fsm_call.compiler.sets import compile_set, with_key
from fsm_call.errors import InputError

_SHORT = 32  # names
_PLAIN_KEYS = {"type", "enum", "description", "title", "default"}


@lru_cache(maxsize=256)
def subset(whole: CompiledSet, names: tuple[str, ...]) -> CompiledSet:
    return _compiled(whole, tuple(whole.functions.by_name[name] for name in names))


def settle(
    whole: CompiledSet,
    name: str,
    values: Mapping[str, Any],
    absent: Collection[str] = (),
    present: Collection[str] = (),
) -> CompiledSet | None:
    """The calls to one function that have these values, and lack or have these parameters. None if there are none."""
    function = whole.functions.by_name[name]
    fixed = {key: {"const": value} for key, value in values.items()} | dict.fromkeys(absent, False)
    settled = {"properties": fixed, "required": [*values, *present]}
    try:
        return _compiled(whole, (_also(function, settled),))
    except InputError:
        return None


def loosened(schema: Any) -> Any:
    """A function's schema with none of its parameters required."""
    if not isinstance(schema, dict):
        return schema
    changes: dict[str, Any] = {}
    if isinstance(schema.get("allOf"), list):
        changes["allOf"] = list(map(loosened, schema["allOf"]))
    if isinstance(declared := schema.get("properties"), dict):
        changes["properties"] = declared | {key: True for key in schema.get("required") or () if key not in declared}
    return {key: inner for key, inner in schema.items() if key != "required"} | changes


@lru_cache(maxsize=64)
def without_required(whole: CompiledSet) -> CompiledSet:
    """The same calls, and those that lack some of their parameters."""
    functions = tuple(f.model_copy(update={"parameters": loosened(f.parameters)}) for f in whole.functions.functions)
    return whole if functions == whole.functions.functions else _compiled(whole, functions, whole.is_cached)


def outlined(functions: FunctionSet) -> tuple[FunctionSet, dict[str, dict[str, tuple[str, ...]]]]:
    """With any string in place of each long list of names, so that a changed list needs no compiling; and the lists."""
    lists: dict[str, dict[str, tuple[str, ...]]] = {}

    def outline(function: Function) -> Function:
        properties = dict(function.parameters.get("properties") or {})
        for key, schema in properties.items():
            is_array = isinstance(schema, dict) and isinstance(schema.get("items"), dict)
            holder = schema["items"] if is_array else schema
            names = holder.get("enum") if isinstance(holder, dict) and holder.keys() <= _PLAIN_KEYS else None
            if (
                isinstance(names, list)
                and len(names) > _SHORT
                and holder.get("type", "string") == "string"
                and set(map(type, names)) == {str}
            ):
                lists.setdefault(function.name, {})[key] = tuple(names)
                free = {keyword: inner for keyword, inner in holder.items() if keyword != "enum"} | {"type": "string"}
                properties[key] = schema | {"items": free} if is_array else free
        return (
            function.model_copy(update={"parameters": function.parameters | {"properties": properties}})
            if function.name in lists
            else function
        )

    outlines = tuple(map(outline, functions.functions))
    return FunctionSet(
        functions=outlines, source=functions.source, faults=functions.faults, warnings=functions.warnings
    ) if lists else functions, lists


def _also(function: Function, condition: dict[str, Any]) -> Function:
    schema = {**function.parameters, "allOf": [*function.parameters.get("allOf", ()), condition]}
    return function.model_copy(update={"parameters": schema})


def _compiled(whole: CompiledSet, functions: tuple[Function, ...], is_cached: bool = False) -> CompiledSet:
    part, stored = FunctionSet(functions=functions, source=whole.functions.source), whole.stored
    return with_key(
        compile_set(part, whole.vocabulary, is_cached, lenient=stored.lenient, depth=stored.depth, is_derived=True),
        whole.key,
    )
