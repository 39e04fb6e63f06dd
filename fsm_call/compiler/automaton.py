"""A compiled function set: as the later stages use it, and as users see it."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fsm_call.compiler.compiled_file import Compiled
from fsm_call.compiler.dfa.plain_walk import PlainWalk
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.tokens.tables import DISTANCE, Tables
from fsm_call.compiler.tokens.vocabulary import Vocabulary, byte_vocabulary
from fsm_call.limits import NO_DEPTH, PRINTED_DEPTH

if TYPE_CHECKING:
    from fsm_call.compiler.schema.trees.calls import CallTree, CallTrees
    from fsm_call.compiler.tokens.matcher import Cursor, Matcher
    from fsm_call.signature import Signature


class _Signatures(Mapping[str, "Signature"]):
    """Each is worked out on first use, since a request to a long list only meets a few."""

    def __init__(self, functions: FunctionSet, tree: Callable[[str], CallTree], building: threading.Lock) -> None:
        self._functions, self._tree, self._building = functions.by_name, tree, building
        self._known: dict[str, Signature] = {}

    def __getitem__(self, name: str) -> Signature:
        if name not in self._known:
            from fsm_call.compiler.schema.parameters import signature_of

            arguments = self._tree(name).arguments
            with self._building:  # shapes are worked out on first use
                self._known[name] = signature_of(self._functions[name], arguments)
        return self._known[name]

    def __contains__(self, name: object) -> bool:
        return name in self._functions

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __len__(self) -> int:
        return len(self._functions)


class CompiledSet:
    """Immutable, and safe to share between threads.

    The compiler and the kernels are imported on first use: loading from the cache needs neither.
    """

    def __init__(
        self,
        functions: FunctionSet,
        vocabulary: Vocabulary,
        stored: Compiled,
        key: str = "arguments",
        remembers: bool = True,
        is_cached: bool = False,
    ) -> None:
        assert stored.tables
        self.functions = functions.only(functions.by_name.keys() - stored.left_out) if stored.left_out else functions
        self.vocabulary = vocabulary
        self.stored = stored
        self.key = key  # under which a call has its arguments
        self.is_cached = is_cached  # on disk
        self.tables: Tables = stored.tables
        self._few = () if remembers else (math.inf,)
        self._trees: dict[str, CallTree] = {}
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """For Ray's workers: only the tables travel, and the rest is rebuilt on first use."""
        return CompiledSet, (self.functions, Vocabulary(self.vocabulary.arrays), self.stored, self.key)

    @property
    def printed_depth(self) -> int:
        return PRINTED_DEPTH if self.stored.depth == NO_DEPTH else self.stored.depth

    @cached_property
    def regex(self) -> str:
        """A `uniqueItems` that would take too many states is left out of it."""
        from fsm_call.compiler.regex.printer import to_regex
        from fsm_call.compiler.regex.tree import union
        from fsm_call.compiler.schema.trees.calls import CallTrees

        builder = CallTrees(self.functions, self.printed_depth, True, self.key)
        return to_regex(union(builder.of(function, few=math.inf).node for function in self.functions.functions))

    @cached_property
    def signatures(self) -> Mapping[str, Signature]:
        return _Signatures(self.functions, self.tree, self._building)

    def accepts(self, text: str) -> bool:
        data = text.encode(errors="surrogatepass")
        if self.vocabulary is byte_vocabulary() and (end := self._plain_walk.end_of(data)) is not None:
            return end >= 0 and bool(self.tables.states[end, DISTANCE] == 0)
        cursor = self.cursor()
        return cursor.advance_text(data) and cursor.is_finished

    def cursor(self) -> Cursor:
        """A new cursor at the start of a call."""
        return self._start.copy()

    def tree(self, name: str) -> CallTree:
        if name not in self._trees:
            with self._building:
                self._trees[name] = self._trees.get(name) or self._builder.of(self.functions.by_name[name], *self._few)
        return self._trees[name]

    @cached_property
    def _plain_walk(self) -> PlainWalk:
        return PlainWalk(*self.tables[:3])

    @cached_property
    def _start(self) -> Cursor:
        from fsm_call.compiler.tokens.matcher import start_of

        return start_of(self.tables, self.vocabulary)

    @cached_property
    def _builder(self) -> CallTrees:
        from fsm_call.compiler.schema.trees.calls import CallTrees

        return CallTrees(self.functions, self.stored.depth, self.stored.lenient, self.key)


class Automaton:
    """Immutable, and safe to share between threads. `fsm_call.compile` makes one."""

    def __init__(self, compiled: CompiledSet) -> None:
        self._compiled = compiled

    def __compiled_set__(self) -> CompiledSet:
        """How the rest of the package takes an automaton back from a user. It is not part of the public interface."""
        return self._compiled

    @property
    def regex(self) -> str:
        """The language of valid calls, to a depth of 4 unless one was given, less any `uniqueItems` of many values."""
        return self._compiled.regex

    @property
    def omitted(self) -> tuple[str, ...]:
        """The constraints and the functions that a lenient compile left out."""
        return self._compiled.stored.omitted + self._compiled.functions.faults

    def accepts(self, text: str) -> bool:
        """Whether the text is one whole valid call."""
        return self._compiled.accepts(text)

    def matcher(self) -> Matcher:
        """A new matcher at the start of a call."""
        return self._compiled.cursor().matcher()
