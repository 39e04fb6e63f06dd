"""The stages from functions to tables, and what is done about a function that one of them refuses."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from fsm_call.call import call_header
from fsm_call.compiler.compiled_file import Compiled
from fsm_call.compiler.dfa.build import build_dfa
from fsm_call.compiler.dfa.machine import MixedLists, TooManyStates
from fsm_call.compiler.dfa.walk import follow_text
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.schema.trees.calls import CallTree, CallTrees
from fsm_call.compiler.schema.trees.containers import AFTER_VALUE
from fsm_call.compiler.schema.trees.distinct import FEASIBLE, FEW
from fsm_call.compiler.tokens.index import TooManyWideStates, build_tables
from fsm_call.compiler.tokens.tables import DISTANCE, Tables
from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.errors import InputError, Refusals
from fsm_call.jsontext import spell
from fsm_call.limits import NO_DEPTH

_LEAVE_OUT = "; pass --lenient to leave the function out"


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
def build(
    functions: FunctionSet, vocabulary: Vocabulary, plan: Compiled, key: str = "arguments", remembers: bool = True
) -> Compiled:
    stages = _Stages(functions, vocabulary, plan, key, remembers)
    tables = stages.tables()
    if (stages.faults or functions.faults) and not (plan.lenient and tables):
        advice = _LEAVE_OUT if tables else ""
        raise Refusals(
            *(own + advice * ("--lenient" not in own) for own in (*functions.faults, *stages.faults.values()))
        )
    omitted = [note for tree in stages.trees.values() for note in tree.omitted]
    omitted += [
        f"{own.removeprefix(f'{functions.source}: ')}; the function is left out" for own in stages.faults.values()
    ]
    warnings = tuple(note for tree in stages.trees.values() for note in tree.warnings)
    return replace(plan, omitted=tuple(omitted), tables=tables, left_out=tuple(stages.faults), warnings=warnings)


class _Stages:
    def __init__(
        self, functions: FunctionSet, vocabulary: Vocabulary, plan: Compiled, key: str, remembers: bool
    ) -> None:
        self.trees: dict[str, CallTree] = {}
        self.faults: dict[str, str] = {}
        self._functions, self._vocabulary, self._depth, self._key = functions, vocabulary, plan.depth, key
        self._builder = CallTrees(functions, plan.depth, plan.lenient, key)
        for name in functions.by_name:
            self._add_tree(name, FEW if remembers else math.inf)

    def _add_tree(self, name: str, few: float) -> None:
        try:
            self.trees[name] = self._builder.of(self._functions.by_name[name], few)
        except InputError as error:
            self._refuse(name, str(error))

    def _refuse(self, name: str, message: str) -> None:
        self.faults[name] = message
        self.trees.pop(name, None)

    def tables(self) -> Tables | None:
        """Of all the functions that can be taken. If they fail together, each is tried alone."""
        sizes: dict[str, int] = {}
        while self.trees:
            try:
                tables, count = self._tables_of(list(self.trees)), len(self.trees)
                for name in list(self.trees):
                    self._check(name, tables)
                if len(self.trees) == count:
                    return tables
            except (InputError, MixedLists) as error:
                if len(self.trees) == 1 and isinstance(error, InputError):
                    self._refuse(next(iter(self.trees)), str(error))
                elif not sizes:
                    sizes = {name: self._size_alone(name) for name in list(self.trees)}
                else:  # they are only too large together
                    for name in sorted(self.trees, key=sizes.__getitem__)[-(len(self.trees) // 8 + 1) :]:
                        self._refuse(
                            name,
                            f"{self._functions.source}: {name}: is among the largest of a set past the state limit",
                        )
        return None

    def _size_alone(self, name: str, few: float = FEASIBLE) -> int:
        try:
            tables = self._tables_of([name])
            return len(tables.states) + tables.masks.size
        except MixedLists:
            self._add_tree(name, few)
            return self._size_alone(name, math.inf) if name in self.trees else 0
        except InputError as error:
            self._refuse(name, str(error))
            return 0

    def _tables_of(self, names: list[str]) -> Tables:
        source = self._functions.source
        try:
            dfa, place_of = build_dfa([self.trees[name].node for name in names], AFTER_VALUE)
            return build_tables(dfa, self._vocabulary)
        except TooManyStates as error:
            raise InputError(f"{error.place or source}: needs more than the limit of {error.limit:,} states") from None
        except RecursionError:
            raise InputError(
                f"{source}: {names[0]}: a pattern or a numeric bound is nested past Python's limit"
            ) from None
        except TooManyWideStates as error:
            has_pattern = any('"pattern' in spell(self._functions.by_name[name].parameters) for name in names)
            advice = '; bound a length with "maxLength", not with a count in "pattern"' * has_pattern
            raise InputError(
                f"{place_of(error.state)}: is past the limit on states that allow most tokens{advice}"
            ) from None

    def _check(self, name: str, tables: Tables) -> None:
        header = np.frombuffer(call_header(name, self._key).encode(), np.uint8)
        state, place = follow_text(tables.first, tables.edges, 0, header), f"{self._functions.source}: {name}"
        if state < 0:
            within = f" (within a depth of {self._depth})" * (self._depth != NO_DEPTH)
            self._refuse(
                name, "; ".join([f"{place}: no arguments satisfy its schema{within}", *self.trees[name].warnings])
            )
        elif min(tables.states[state, DISTANCE], tables.states[0, DISTANCE]) < 0:
            self._refuse(name, f"{place}: the model's vocabulary can't spell a call to it")
