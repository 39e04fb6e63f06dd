"""The pipeline from definitions to an automaton, and the stored files that spare it."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fsm_call import jsontext, limits
from fsm_call.automaton import Automaton, CompiledSet
from fsm_call.checkpoint.names import model_name
from fsm_call.errors import InputError, ModelError, OtherVocabulary
from fsm_call.functions.model import FunctionSet
from fsm_call.functions.read import read_functions
from fsm_call.store import cache as store
from fsm_call.store.compiled import VERSION, Compiled, from_bytes, to_bytes
from fsm_call.store.files import Damaged, is_packed
from fsm_call.store.vocabularies import vocabulary_of
from fsm_call.tokens.vocabulary import Vocabulary


def compile(
    functions: Any, model: Any = None, cache: bool = True, *, lenient: bool = False, depth: int = limits.DEFAULT_DEPTH
) -> Automaton:
    """Compile a function set for a model's vocabulary.

    `functions` is a list of definitions, or the path of a definitions file or a compiled file.
    `model` is a hub name, a folder or a tokenizer. `lenient` leaves out what can't be enforced
    instead of refusing it. `depth` is how deep recursive and free-form values may nest.
    """
    return Automaton(compile_set(functions, model, cache, lenient=lenient, depth=depth))


def compile_set(
    functions: Any, model: Any = None, cache: bool = True, *, lenient: bool = False, depth: int = limits.DEFAULT_DEPTH
) -> CompiledSet:
    if not 0 <= depth <= limits.VALUE_NESTING:
        raise InputError(f"the depth must be from 0 to the limit of {limits.VALUE_NESTING}")
    if isinstance(functions, Automaton):
        functions = functions.__compiled_set__()
    if isinstance(functions, CompiledSet):
        return _adopt(functions.functions, functions.stored, functions.vocabulary if model is None else model, cache)
    if is_compiled(functions):
        stored = read_compiled(os.fspath(functions))
        return _adopt(definitions_of(stored, os.fspath(functions)), stored, model, cache)
    function_set = read_functions(functions)
    try:
        model = model_name(model) if model is None or isinstance(model, os.PathLike) else model
        vocabulary = vocabulary_of(model)
    except ModelError:
        _check_schemas(function_set, depth, lenient)  # a fault in the user's file matters more
        raise
    name = model if isinstance(model, str) else ""
    name = os.path.abspath(name) if os.path.isdir(name) else name
    plan = Compiled(function_set.text, depth, lenient, (), name, vocabulary.digest, len(vocabulary), None)
    return CompiledSet(
        function_set,
        vocabulary,
        _cached(function_set, vocabulary, plan) if cache else _build(function_set, vocabulary, plan),
    )


def with_key(compiled: CompiledSet, key: str) -> CompiledSet:
    """The same calls, for a model that has another word for "arguments"."""
    if key == compiled.key:
        return compiled
    functions, vocabulary = compiled.functions, compiled.vocabulary
    return CompiledSet(functions, vocabulary, _build(functions, vocabulary, compiled.stored, key), key)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A build's objects all live to its end, and scanning them again and again makes large sets superlinear."""
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def _build(functions: FunctionSet, vocabulary: Vocabulary, plan: Compiled, key: str = "arguments") -> Compiled:
    import numpy as np

    from fsm_call.dfa.build import build_dfa
    from fsm_call.dfa.machine import TooManyStates
    from fsm_call.schema.trees.calls import CallTrees, call_header
    from fsm_call.tokens.index import TooManyWideStates, build_tables, follow_text
    from fsm_call.tokens.tables import DISTANCE

    builder = CallTrees(functions, plan.depth, plan.lenient, key)
    trees = [builder.of(function) for function in functions.functions]
    try:
        dfa, place_of = build_dfa([tree.node for tree in trees])
        tables = build_tables(dfa, vocabulary)
    except TooManyStates as error:
        raise InputError(
            f"{error.place or functions.source}: needs more than the limit of {error.limit:,} states"
        ) from None
    except RecursionError:
        raise InputError(f"{functions.source}: a pattern or a numeric bound is nested past Python's limit") from None
    except TooManyWideStates as error:
        raise InputError(
            f"{place_of(error.state)}: is past the limit on states that allow most tokens; "
            'bound a length with "maxLength", not with a count in "pattern"'
        ) from None

    for name in functions.by_name:
        state = follow_text(dfa.first, dfa.edges, 0, np.frombuffer(call_header(name, key).encode(), np.uint8))
        if state < 0:
            raise InputError(
                f"{functions.source}: {name}: no arguments satisfy its schema (within a depth of {plan.depth})"
            )
        if min(tables.states[state, DISTANCE], tables.states[0, DISTANCE]) < 0:
            raise InputError(f"{functions.source}: {name}: the model's vocabulary can't spell a call to it")
    return replace(plan, omitted=tuple(note for tree in trees for note in tree.omitted), tables=tables)


def _check_schemas(functions: FunctionSet, depth: int, lenient: bool) -> None:
    from fsm_call.schema.trees.calls import CallTrees

    builder = CallTrees(functions, depth, lenient)
    for function in functions.functions:
        builder.of(function)


def cache_path(plan: Compiled) -> Path:
    key = (plan.definitions, plan.vocabulary, plan.depth, plan.lenient, VERSION, store.compiler_version())
    return store.entry_path("compiled", *key)


def _cached(functions: FunctionSet, vocabulary: Vocabulary, plan: Compiled) -> Compiled:
    def parse(data: bytes) -> Compiled:
        found = from_bytes(data)
        if not found.tables:
            raise Damaged("it is outdated")
        if replace(found, omitted=(), model=plan.model, tables=None) != plan:
            raise Damaged("it holds another function set")
        return replace(found, model=plan.model)

    path = cache_path(plan)
    if not (compiled := store.read(path, parse)):
        compiled = _build(functions, vocabulary, plan)
        store.write(path, to_bytes(compiled))
    return compiled


def is_compiled(path: Any) -> bool:
    if not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb") as file:  # reading it as definitions will report that
        return is_packed(file.read(16))
    return False


def read_compiled(path: str) -> Compiled:
    try:
        return from_bytes(jsontext.read_bytes(Path(path), limits.COMPILED_BYTES))
    except Damaged as error:
        raise InputError(f"{path}: the compiled file is damaged: {error}; compile the definitions again") from None


def definitions_of(stored: Compiled, source: str) -> FunctionSet:
    definitions = jsontext.parse(stored.definitions, source)
    if not isinstance(definitions, list):  # a string would be taken for a path
        raise InputError(f"{source}: the compiled file is damaged: it holds no list of functions")
    return read_functions(definitions, source)


def _adopt(functions: FunctionSet, stored: Compiled, model: Any, cache: bool) -> CompiledSet:
    vocabulary = vocabulary_of((stored.model or None) if model is None else model)
    if (vocabulary.digest, len(vocabulary)) != (stored.vocabulary, stored.tokens):
        made_for = f" ({stored.model})" if stored.model else ""
        error = OtherVocabulary(
            f"{functions.source}: was compiled for another vocabulary{made_for}; compile it for this model"
        )
        error.model = stored.model
        raise error
    if stored.tables:
        return CompiledSet(functions, vocabulary, stored)
    logging.getLogger(__name__).warning(
        "%s: is from another version, so its definitions are recompiled", functions.source
    )
    fresh = compile_set(functions, vocabulary, cache, lenient=stored.lenient, depth=stored.depth)
    return CompiledSet(functions, vocabulary, replace(fresh.stored, model=stored.model))
