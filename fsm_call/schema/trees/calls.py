"""The regex tree of the calls to each function of a set."""

from dataclasses import dataclass
from typing import NamedTuple

from fsm_call import limits
from fsm_call.errors import InputError
from fsm_call.functions.model import Function, FunctionSet
from fsm_call.jsontext import spell
from fsm_call.regex.ecma import PatternError
from fsm_call.regex.tree import NOTHING, Labelled, Node, Text, TooLarge, concat, union
from fsm_call.schema.reader import Context, Patterns, Reader
from fsm_call.schema.references import References
from fsm_call.schema.shapes import (
    ANYTHING,
    EVERY_SHAPE,
    Array,
    Constant,
    Number,
    Object,
    Refusal,
    Shape,
    String,
    TooComplex,
    Values,
)
from fsm_call.schema.trees.containers import array_node, closed, object_node
from fsm_call.schema.trees.exclusions import resolve
from fsm_call.schema.trees.numbers import Numbers
from fsm_call.schema.trees.strings import Strings

_CONSTANTS = {value: Text(spell(value)) for value in (True, False, None)}
_END = Text("}")


def call_header(name: str, key: str = "arguments") -> str:
    return f'{{"name": {spell(name)}, "{key}": '


@dataclass(frozen=True)
class CallTree:
    node: Node
    arguments: Values
    omitted: tuple[str, ...]  # the constraints that a lenient compile left out


class _Where(NamedTuple):
    place: str
    level: int = 0  # containers around it
    refs: frozenset[int] = frozenset()  # $ref targets entered on the way
    repeats: int = 0  # how often one of them was entered again
    free: int = 0  # free-form containers around it


class CallTrees:
    """Builds the trees of one set, which share their equal strings and numbers."""

    def __init__(self, functions: FunctionSet, depth: int, lenient: bool, key: str = "arguments") -> None:
        self._key = key
        self._source = functions.source
        self._depth = depth
        self._lenient = lenient
        self._patterns, self._strings, self._numbers = Patterns(), Strings(), Numbers()
        self._free_values: dict[tuple[int, int], Node] = {}
        self._steps = 0

    def of(self, function: Function) -> CallTree:
        place = f"{self._source}: {function.name}"
        skipped: set[tuple[int, str]] = set()
        omitted = []
        self._steps = 0
        while True:
            reader = Reader(self._patterns, skipped)
            arguments = reader.values(function.parameters, Context(place, References(function.parameters)))
            try:
                node = self._value(arguments, _Where(place))
                break
            except Refusal as refusal:
                site = refusal.site
                message = f'{site.place}: "{site.keyword}" {refusal.reason}'
                if not self._lenient or (site.schema, site.keyword) in skipped:
                    raise InputError(f"{message}; pass --lenient to check it after decoding") from None
                skipped.add((site.schema, site.keyword))
                omitted.append(message.removeprefix(f"{self._source}: "))
        return CallTree(
            Labelled(concat(Text(call_header(function.name, self._key)), node, _END), place), arguments, tuple(omitted)
        )

    def _value(self, values: Values, where: _Where) -> Node:
        try:
            shapes = values.shapes
            self._steps += len(shapes)
            if self._steps > limits.SCHEMA_STEPS:
                raise InputError(f"{where.place}: the schema expands past the limit of {limits.SCHEMA_STEPS:,} values")
            if where.level == 0:
                return union([self._container(shape, where) for shape in shapes if isinstance(shape, Object)])
            if shapes is EVERY_SHAPE:
                return self._free_value(where)
            node = self._shape(shapes[0], where) if len(shapes) == 1 else union([self._shape(s, where) for s in shapes])
        except (TooComplex, RecursionError):
            raise InputError(
                f"{where.place}: the schema expands past the limit of {limits.ALTERNATIVES:,} alternatives"
            ) from None
        except TooLarge:
            raise InputError(f"{where.place}: needs more than the limit of {limits.GRAPH_STATES:,} states") from None
        except PatternError as error:
            raise InputError(f'{where.place}: "patternProperties" {error}') from None
        return node if node is NOTHING else Labelled(node, where.place)

    def _free_value(self, where: _Where) -> Node:
        key = (where.level, where.free)
        if key not in self._free_values:
            self._free_values[key] = union([self._shape(shape, where) for shape in ANYTHING.shapes])
        return self._free_values[key]

    def _shape(self, shape: Shape, where: _Where) -> Node:
        if isinstance(shape, String):
            return self._strings.node(shape)
        if isinstance(shape, Number):
            return self._numbers.node(shape)
        if isinstance(shape, Constant):
            return _CONSTANTS[shape.value]
        return self._container(shape, where)

    def _container(self, shape: Array | Object, where: _Where) -> Node:
        repeats = where.repeats + bool(shape.refs & where.refs)
        free = where.free + (shape in EVERY_SHAPE)
        if repeats > self._depth or free > self._depth:
            return NOTHING
        if where.level >= limits.VALUE_NESTING:
            raise InputError(f"{where.place[:200]}: nested deeper than the limit of {limits.VALUE_NESTING} values")
        level, refs = where.level + 1, where.refs | shape.refs
        spelled: dict[Values, Node] = {}

        def spell_value(values: Values, step: str) -> Node:
            if values not in spelled:
                spelled[values] = self._value(values, _Where(where.place + step, level, refs, repeats, free))
            return spelled[values]

        if isinstance(shape, Array):
            return union([array_node(part, spell_value, level) for part in resolve(shape)])
        return union([object_node(part, spell_value, level) for part in resolve(closed(shape, where.level == 0))])
