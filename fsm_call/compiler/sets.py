"""A compiled set from definitions, from the cache, or from a compiled file."""

import logging
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fsm_call import jsontext, limits
from fsm_call.compiler.automaton import Automaton, CompiledSet
from fsm_call.compiler.compiled_file import VERSION, Compiled, from_bytes, to_bytes
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.functions.read import read_functions
from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.compiler.vocabularies import vocabulary_of
from fsm_call.errors import InputError, ModelError, OtherVocabulary, Refusals
from fsm_call.models.checkpoint.names import model_name
from fsm_call.store import cache as store
from fsm_call.store.files import Damaged, is_packed

_MOST_WARNINGS = 50
_LEFT_OUT = "; the function is left out"


def compile(
    functions: Any, model: Any = None, cache: bool = True, *, lenient: bool = False, depth: int = limits.NO_DEPTH
) -> Automaton:
    """Compile a function set for a model's vocabulary.

    `functions` is a list of definitions, or the path of a definitions file or a compiled file.
    `model` is a hub name, a folder or a tokenizer. `lenient` leaves out what can't be enforced
    instead of refusing it. `depth` holds recursive and free-form values to fewer levels than the nesting limit.
    """
    return Automaton(compile_set(functions, model, cache, lenient=lenient, depth=depth))


def compile_set(
    functions: Any,
    model: Any = None,
    cache: bool = True,
    *,
    lenient: bool = False,
    depth: int = limits.NO_DEPTH,
    is_derived: bool = False,
) -> CompiledSet:
    """A set that `is_derived` from another has had its warnings."""
    if not 0 <= depth <= limits.VALUE_NESTING:
        raise InputError(f"the depth must be from 0 to the limit of {limits.VALUE_NESTING}")
    if isinstance(functions, Automaton):
        functions = functions.__compiled_set__()
    if isinstance(functions, CompiledSet):
        return _adopt(functions.functions, functions.stored, functions.vocabulary if model is None else model, cache)
    if is_compiled(functions):
        stored = read_compiled(os.fspath(functions))
        definitions = definitions_of(stored, os.fspath(functions))
        if stored.tables and not is_derived:  # whoever runs it may not have compiled it
            _warn(definitions, stored)
        if depth not in (limits.NO_DEPTH, stored.depth):
            logging.getLogger(__name__).warning("%s: keeps its depth; compile the definitions for another", functions)
        return _adopt(definitions, stored, model, cache)
    function_set = read_functions(functions, keep_going=True)
    try:
        model = model_name(model) if model is None or isinstance(model, os.PathLike) else model
        vocabulary = vocabulary_of(model)
    except ModelError:
        if not lenient:  # a fault in the user's file matters more
            _check_schemas(function_set, depth)
        raise
    name = model if isinstance(model, str) else ""
    name = os.path.abspath(name) if os.path.isdir(name) else name
    plan = Compiled(function_set.text, depth, lenient, (), name, vocabulary.digest, len(vocabulary), None)
    is_refused = function_set.faults and not lenient  # the build then names every other fault too
    stored = (_cached if cache and not is_refused else _build)(function_set, vocabulary, plan)
    if not is_derived:
        _warn(function_set, stored)
    return CompiledSet(function_set, vocabulary, stored, is_cached=cache)


def recipe_of(functions: Any, lenient: bool, depth: int) -> tuple[FunctionSet, bool, int]:
    """What to compile for another vocabulary. A set that is compiled keeps its own options."""
    functions = functions.__compiled_set__() if isinstance(functions, Automaton) else functions
    if isinstance(functions, CompiledSet):
        return functions.functions, functions.stored.lenient, functions.stored.depth
    if is_compiled(functions):
        stored = read_compiled(os.fspath(functions))
        return definitions_of(stored, os.fspath(functions)), stored.lenient, stored.depth
    return read_functions(functions, keep_going=lenient), lenient, depth


def with_faults(compiled: CompiledSet) -> Compiled:
    """For a compiled file, which must name the functions that were left out while reading, too."""
    notes = (
        f"{fault.removeprefix(f'{compiled.functions.source}: ')}{_LEFT_OUT}" for fault in compiled.functions.faults
    )
    return replace(compiled.stored, omitted=(*compiled.stored.omitted, *notes))


def with_key(compiled: CompiledSet, key: str) -> CompiledSet:
    """The same calls, for a model that has another word for "arguments"."""
    if key == compiled.key:
        return compiled
    functions, vocabulary = compiled.functions, compiled.vocabulary
    return CompiledSet(functions, vocabulary, _build(functions, vocabulary, compiled.stored, key), key)


def printable(compiled: CompiledSet) -> CompiledSet:
    """The set that a regex can describe: with some depth, and with no `uniqueItems` that needs the stack."""
    plan = replace(compiled.stored, depth=compiled.printed_depth, lenient=True)
    return CompiledSet(
        compiled.functions,
        compiled.vocabulary,
        _build(compiled.functions, compiled.vocabulary, plan, remembers=False),
        remembers=False,
    )


def _build(
    functions: FunctionSet, vocabulary: Vocabulary, plan: Compiled, key: str = "arguments", remembers: bool = True
) -> Compiled:
    from fsm_call.compiler.stages import build  # loading from the cache needs neither the compiler nor numba

    return build(functions, vocabulary, plan, key, remembers)


def _warn(functions: FunctionSet, stored: Compiled) -> None:
    notes = [*(fault + _LEFT_OUT for fault in functions.faults), *functions.warnings]
    notes += [f"{functions.source}: {note}" for note in stored.warnings]
    for note in [
        *notes[:_MOST_WARNINGS],
        *[f"and {len(notes) - _MOST_WARNINGS:,} more warnings"] * (len(notes) > _MOST_WARNINGS),
    ]:
        logging.getLogger(__name__).warning("%s", note)


def _check_schemas(functions: FunctionSet, depth: int) -> None:
    from fsm_call.compiler.schema.trees.calls import CallTrees

    builder, faults = CallTrees(functions, depth, False), list(functions.faults)
    for function in functions.functions:
        try:
            builder.of(function)
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise Refusals(*faults)


def cache_path(plan: Compiled) -> Path:
    key = (plan.definitions, plan.vocabulary, plan.depth, plan.lenient, VERSION, store.compiler_version())
    return store.entry_path("compiled", *key)


def _cached(functions: FunctionSet, vocabulary: Vocabulary, plan: Compiled) -> Compiled:
    def parse(data: bytes) -> Compiled:
        found = from_bytes(data)
        if not found.tables:
            raise Damaged("it is outdated")
        if replace(found, omitted=(), model=plan.model, tables=None, left_out=(), warnings=()) != plan:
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
    unread = [
        n
        for n in stored.omitted
        if n.endswith(_LEFT_OUT) and n.partition(":")[0].partition(".")[0] not in functions.by_name
    ]
    omitted = tuple(dict.fromkeys([*fresh.stored.omitted, *unread]))
    return CompiledSet(functions, vocabulary, replace(fresh.stored, model=stored.model, omitted=omitted))
