"""A compiled function set."""

from __future__ import annotations

import threading
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fsm_call.dfa.machine import COUNTER
from fsm_call.functions.model import FunctionSet
from fsm_call.store.compiled import Compiled
from fsm_call.tokens.tables import Tables
from fsm_call.tokens.vocabulary import Vocabulary

if TYPE_CHECKING:
    from fsm_call.schema.calls import CallTree, CallTrees
    from fsm_call.tokens.matcher import Matcher


class Automaton:
    """Immutable, and safe to share between threads. `fsm_call.compile` makes one.

    The compiler and the kernels are imported on first use: loading from the cache needs neither.
    """

    def __init__(
        self, functions: FunctionSet, vocabulary: Vocabulary, compiled: Compiled, key: str = "arguments"
    ) -> None:
        assert compiled.tables
        self._functions = functions
        self._vocabulary = vocabulary
        self._compiled = compiled
        self._key = key
        self._tables: Tables = compiled.tables
        self._trees: dict[str, CallTree] = {}
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """For Ray's workers: only the tables travel, and the rest is rebuilt on first use."""
        return Automaton, (self._functions, Vocabulary(self._vocabulary.arrays), self._compiled, self._key)

    @cached_property
    def regex(self) -> str:
        """The language of valid calls."""
        from fsm_call.regex.printer import to_regex
        from fsm_call.regex.tree import union

        return to_regex(union(self._tree(name).node for name in self._functions.by_name))

    @property
    def omitted(self) -> tuple[str, ...]:
        """The constraints that a lenient compile left out."""
        return self._compiled.omitted

    def accepts(self, text: str) -> bool:
        """Whether the text is one whole valid call."""
        matcher = self.matcher()
        return matcher._advance_text(text.encode(errors="surrogatepass")) and matcher.is_finished

    def matcher(self) -> Matcher:
        """A new matcher at the start of a call."""
        return self._start.copy()

    @cached_property
    def _start(self) -> Matcher:
        from fsm_call.tokens.matcher import Matcher
        from fsm_call.tokens.step import Step

        arrays, counters = self._vocabulary.arrays, 1 + self._tables.rules[:, COUNTER].max(initial=0)
        step = Step(*self._tables, arrays.data, arrays.offsets, arrays.fits)
        return Matcher(step, self._vocabulary, np.zeros((2, 1 + counters), np.int32))

    @cached_property
    def _builder(self) -> CallTrees:
        from fsm_call.schema.calls import CallTrees

        return CallTrees(self._functions, self._compiled.depth, self._compiled.lenient, self._key)

    def _tree(self, name: str) -> CallTree:
        if name not in self._trees:
            with self._building:
                self._trees[name] = self._trees.get(name) or self._builder.of(self._functions.by_name[name])
        return self._trees[name]
