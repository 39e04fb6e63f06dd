"""The regex tree of the calls to each function of a set."""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from fsm_call import limits
from fsm_call.call import call_header
from fsm_call.compiler.dfa.machine import TooManyStates
from fsm_call.compiler.functions.model import Function, FunctionSet
from fsm_call.compiler.regex.ecma import PatternError
from fsm_call.compiler.regex.tree import NOTHING, Labelled, Nested, Node, Text, TooLarge, concat, union
from fsm_call.compiler.schema.reader import Context, Patterns, Reader
from fsm_call.compiler.schema.references import References
from fsm_call.compiler.schema.shapes import (
    EVERY_SHAPE,
    NO_VALUE,
    Array,
    Constant,
    Object,
    Refusal,
    String,
    TooComplex,
    Values,
)
from fsm_call.compiler.schema.trees.containers import array_node, closed, object_node
from fsm_call.compiler.schema.trees.distinct import FEW, can_remember
from fsm_call.compiler.schema.trees.exclusions import resolve
from fsm_call.compiler.schema.trees.numbers import Numbers
from fsm_call.compiler.schema.trees.strings import Strings
from fsm_call.errors import InputError
from fsm_call.jsontext import spell

_CONSTANTS = {value: Text(spell(value)) for value in (True, False, None)}
_SHORT = 40  # a `maxLength` under this may leave a pattern or a format no room
_COUNTED_FROM = 3000  # values; beyond these, a schema is counted before the slow building goes on
_END = Text("}")
_LIMITS = (TooComplex, RecursionError, TooLarge, PatternError)


@dataclass(frozen=True)
class CallTree:
    node: Node
    arguments: Values
    omitted: tuple[str, ...]  # the constraints that a lenient compile left out
    warnings: tuple[str, ...]


class _Where(NamedTuple):
    place: str
    level: int = 0  # containers around it
    # These only count under a depth.
    refs: frozenset[int] = frozenset()  # $ref targets entered on the way
    repeats: int = 0  # how often one of them was entered again
    free: int = 0  # free-form containers around it


class _Expands(InputError):
    """Past a limit."""


class _Counted(Exception):
    """A large schema was walked to its end with no scalar built, and is within the limit."""


class CallTrees:
    """Builds the trees of one set, which share their equal strings, numbers, definitions and free-form values.

    Every array and object inside the arguments is a `Nested` part. Without a depth, those of a recursive schema form a
    cycle; with one, each level is a part of its own.
    """

    def __init__(self, functions: FunctionSet, depth: int, lenient: bool, key: str = "arguments") -> None:
        self._key = key
        self._source = functions.source
        self._given_depth = self._depth = depth
        self._lenient = lenient
        self._patterns, self._strings, self._numbers = Patterns(), Strings(), Numbers()
        self._plain: dict[Values, Node] = {
            self._patterns.of_type[kind]: NOTHING for kind in ("string", "integer", "number", "boolean")
        }
        self._nested: dict[object, Nested] = {}
        self._unfilled: deque[tuple[Nested, list[Any], _Where]] = deque()
        self._definitions: dict[object, Values] = {}
        self._unwritable: list[str] = []
        self._few: float = FEW
        self._steps, self._built_up_to = 0, float(_COUNTED_FROM)
        self._combined: set[str] = set()  # items that several `contains` are tried on at once

    def of(self, function: Function, few: float = FEW) -> CallTree:
        """`uniqueItems` over so `few` values is enforced by states, and not by the stack."""
        self._few, self._depth = few, self._given_depth
        try:
            return self._tree(function, ())
        except _Expands:
            if self._depth != limits.NO_DEPTH or "$ref" not in spell(function.parameters):
                raise
        self._depth = limits.PRINTED_DEPTH
        warning = f"{function.name}: its recursion has no finite automaton, so it is held to a depth of {self._depth}"
        return self._tree(function, (warning,))

    def _tree(self, function: Function, warnings: tuple[str, ...]) -> CallTree:
        place = f"{self._source}: {function.name}"
        skipped: set[tuple[int, str]] = set()
        omitted = []
        self._steps, self._built_up_to, self._combined = 0, _COUNTED_FROM, set()
        known = self._definitions
        while True:
            reader = Reader(self._patterns, skipped, self._depth != limits.NO_DEPTH, known)
            arguments = reader.values(function.parameters, Context(place, References(function.parameters)))
            try:
                node = self._arguments(arguments, _Where(place))
                self._definitions.update({} if skipped else reader.definitions)
                break
            except _Counted:
                self._steps, self._built_up_to = 0, math.inf
            except (Refusal, InputError) as refusal:
                if known and self._steps <= limits.SCHEMA_STEPS:  # it might name a place in another function
                    known, self._steps = {}, 0
                    continue
                if isinstance(refusal, InputError):
                    raise
                site = refusal.site
                message = f'{site.place}: "{site.keyword}" {refusal.reason}'
                if not self._lenient or (site.schema, site.keyword) in skipped:
                    raise InputError(f"{message}; pass --lenient to check it after decoding") from None
                skipped.add((site.schema, site.keyword))
                omitted.append(message.removeprefix(f"{self._source}: "))
        self._unwritable = [where for where in self._unwritable if not where.startswith(tuple(self._combined))]
        unwritable = (f"{where}: no value satisfies its schema, so it is never written" for where in self._unwritable)
        warnings += tuple(note.removeprefix(f"{self._source}: ") for note in dict.fromkeys(unwritable))
        call = concat(Text(call_header(function.name, self._key) + "{"), node, _END)
        return CallTree(Labelled(call, place), arguments, tuple(omitted), warnings)

    def _arguments(self, values: Values, where: _Where) -> Node:
        """Parts are filled level by level, so that a long chain of references takes none of Python's stack."""
        known, self._unwritable = len(self._nested), []
        try:
            node = self._guarded(lambda: self._bodies([s for s in values.shapes if type(s) is Object], where), where)
            while self._unfilled:
                part, shapes, where = self._unfilled.popleft()
                part.body = self._guarded(partial(self._bodies, shapes, where, part.is_distinct), where)
            if self._steps > self._built_up_to:
                raise _Counted
            return node
        except Exception:  # no later function may meet a part that is half built
            self._unfilled.clear()
            while len(self._nested) > known:
                self._nested.popitem()
            raise

    @staticmethod
    def _guarded(build: Callable[[], Node], where: _Where) -> Node:
        try:
            return build()
        except _LIMITS as error:
            raise _past_limit(error, where.place) from None

    def _value(self, values: Values, where: _Where) -> Node:
        try:
            shapes = values.shapes
            self._steps += len(shapes)
            if self._steps > limits.SCHEMA_STEPS:
                raise _Expands(f"{where.place}: the schema expands past the limit of {limits.SCHEMA_STEPS:,} values")
            options, containers = [], defaultdict[tuple[str, bool], list[Any]](list)
            for shape in shapes:
                if isinstance(shape, Array):
                    containers["[", can_remember(shape, self._few)].append(shape)
                elif isinstance(shape, Object):
                    containers["{", False].append(shape)
                else:
                    options.append(self._scalar(shape) if self._steps <= self._built_up_to else _CONSTANTS[None])
        except _LIMITS as error:
            raise _past_limit(error, where.place) from None
        node = union([*options, *(self._part(*kind, own, where) for kind, own in containers.items())])
        return node if node is NOTHING else Labelled(node, where.place)

    def _scalar(self, shape: Any) -> Node:
        if isinstance(shape, Constant):
            return _CONSTANTS[shape.value]
        return self._strings.node(shape) if isinstance(shape, String) else self._numbers.node(shape)

    def _part(self, opener: str, is_distinct: bool, shapes: list[Any], where: _Where) -> Node:
        key: object = (self._few, *shapes)
        if self._depth != limits.NO_DEPTH:
            where = _Where(where.place, where.level, free=where.free) if shapes[0] in EVERY_SHAPE else where
            shapes = [own for own in shapes if max(self._inside(own, where)[3:]) <= self._depth]
            key = self._few, *shapes, where[2:]
        if shapes and key not in self._nested:
            if where.level >= limits.VALUE_NESTING:
                raise _Expands(f"{where.place[:200]}: nested deeper than the limit of {limits.VALUE_NESTING} values")
            self._nested[key] = Nested(opener, NOTHING, is_distinct)
            self._unfilled.append((self._nested[key], shapes, where))
        return self._nested[key] if shapes else NOTHING

    @staticmethod
    def _inside(shape: Array | Object, where: _Where) -> _Where:
        repeats, free = where.repeats + bool(shape.refs & where.refs), where.free + (shape in EVERY_SHAPE)
        return _Where(where.place, where.level + 1, where.refs | shape.refs, repeats, free)

    def _bodies(self, shapes: list[Any], where: _Where, is_distinct: bool = False) -> Node:
        bodies = []
        for shape in shapes:
            spelled: dict[Values, Node] = {}
            spell_value = partial(self._member, spelled, self._inside(shape, where))
            if isinstance(shape, Array):
                self._combined.update([f"{where.place}[]"] * (len(shape.witnesses) > 1))
                bodies += [array_node(part, spell_value, is_distinct) for part in resolve(shape)]
            else:
                bodies += [object_node(part, spell_value) for part in resolve(closed(shape, where.level == 0))]
            if len(shapes) == 1 and spelled:  # among several, one branch may well rule a parameter out
                members = (
                    {"[]": shape.rest}
                    if isinstance(shape, Array)
                    else {f".{k}": shape.named[k] for k in shape.declared}
                )
                self._unwritable += [
                    where.place + step for step, own in members.items() if _is_unwritable(own, spelled)
                ]
        if bodies == [NOTHING] and where.level and self._depth == limits.NO_DEPTH and not shapes[0].unless:
            self._unwritable.append(where.place)
        return union(bodies)

    def _member(self, spelled: dict[Values, Node], around: _Where, values: Values, step: str) -> Node:
        if values in self._plain:
            if self._plain[values] is NOTHING:
                self._plain[values] = union(map(self._scalar, values.shapes))
            return self._plain[values]
        if values not in spelled:
            spelled[values] = self._value(values, _Where(around.place + step, *around[1:]))
        return spelled[values]


def _is_unwritable(values: Values, spelled: dict[Values, Node]) -> bool:
    """`false` says so on purpose, and a depth may rule an array or an object out."""
    if values is NO_VALUE or values not in spelled:
        return False
    if spelled[values] is NOTHING:
        return not any(isinstance(shape, Array | Object) for shape in values.shapes)
    shape, *others = values.shapes
    is_doubtful = isinstance(shape, String) and shape.keep and (shape.choices or (shape.most or _SHORT) < _SHORT)
    if not is_doubtful or others:
        return False
    from fsm_call.compiler.dfa.build import build_dfa  # loads numba, which a learned command does without

    with suppress(TooManyStates):
        return not len(build_dfa([spelled[values]])[0].edges)
    return False


def _past_limit(error: Exception, place: str) -> InputError:
    if isinstance(error, PatternError):
        return InputError(f'{place}: "patternProperties" {error}')
    if isinstance(error, TooLarge):
        return InputError(f"{place}: needs more than the limit of {limits.GRAPH_STATES:,} states; lower its counts")
    return _Expands(f"{place}: the schema expands past the limit of {limits.ALTERNATIVES:,} alternatives")
