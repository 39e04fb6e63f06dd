"""Automata for a part of a compiled set's calls. What they leave no choice about is forced text for the model."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.model import Function, FunctionSet
from fsm_call.compiler.sets import compile_set, with_key
from fsm_call.errors import InputError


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


def _also(function: Function, condition: dict[str, Any]) -> Function:
    schema = {**function.parameters, "allOf": [*function.parameters.get("allOf", ()), condition]}
    return function.model_copy(update={"parameters": schema})


def _compiled(whole: CompiledSet, functions: tuple[Function, ...]) -> CompiledSet:
    part, stored = FunctionSet(functions=functions, source=whole.functions.source), whole.stored
    return with_key(
        compile_set(part, whole.vocabulary, False, lenient=stored.lenient, depth=stored.depth, is_derived=True),
        whole.key,
    )
