"""Spell sets of strings as JSON, with only the escapes that `json.dumps` writes."""

from fsm_call.compiler.dfa.machine import UNBOUNDED
from fsm_call.compiler.regex.tree import (
    ANY_CHAR,
    ANY_TEXT,
    Chars,
    Concat,
    Graph,
    Intersect,
    Node,
    Quoted,
    Ranges,
    Repeat,
    Shared,
    Text,
    Union,
    common,
    concat,
    inverted,
    one_of,
    union,
)
from fsm_call.compiler.schema.shapes import String
from fsm_call.jsontext import spell

_ESCAPED: Ranges = ((0, 0x1F), (0x22, 0x22), (0x5C, 0x5C))
_LITERAL = inverted(_ESCAPED)
_QUOTE = one_of('"')


class Strings:
    """Gives equal sets the same node, so that they are compiled once."""

    def __init__(self) -> None:
        self._escaped: dict[Node | Ranges, Node] = {}
        self._within: dict[tuple[tuple[Node, ...], tuple[Node, ...]], Node] = {}
        self._quoted: dict[tuple[int, int | None, Node | None], Node] = {}

    def node(self, shape: String) -> Node:
        keep = tuple(language.narrow for language in shape.keep)
        drop = tuple(language.wide for language in shape.drop)
        if shape.besides and shape.choices is None and not (keep or drop) and shape.most is None:
            besides = tuple(spell(text)[1:-1] for text in shape.besides)
            return Quoted('"', self._escape(ANY_CHAR), *counter_bounds(shape.least, None), None, besides)
        if shape.besides:
            drop += (union(map(Text, shape.besides)),)
        if shape.choices is not None:
            if not keep and not drop:
                return union(Text(spell(choice)) for choice in shape.choices)
            keep = (union(map(Text, shape.choices)), *keep)
        within = None
        if keep or drop:
            if (keep, drop) not in self._within:
                whole = keep[0] if len(keep) == 1 and not drop else Intersect(keep or (ANY_TEXT,), drop)
                self._within[keep, drop] = self._escape(whole)
            within = self._within[keep, drop]
        key = (*counter_bounds(shape.least, shape.most), within)
        if key not in self._quoted:
            self._quoted[key] = Quoted('"', self._escape(ANY_CHAR), *key)
        return self._quoted[key]

    def _escape(self, node: Node) -> Node:
        """Escaping is one-to-one, so it can be done inside intersections and differences."""
        key = node.ranges if isinstance(node, Chars) else node
        if key not in self._escaped:
            self._escaped[key] = self._rewrite(node)
        return self._escaped[key]

    def _rewrite(self, node: Node) -> Node:
        match node:
            case Text(text):
                return Text(spell(text)[1:-1])
            case Chars(ranges):
                return _ANY_SPELLING if ranges == ANY_CHAR.ranges else _spellings(ranges)
            case Concat(parts):
                return concat(*map(self._escape, parts))
            case Union(options):
                return union(map(self._escape, options))
            case Repeat(item, least, most):
                return Repeat(self._escape(item), least, most)
            case Intersect(keep, drop):
                return Intersect(tuple(map(self._escape, keep)), tuple(map(self._escape, drop)), _QUOTE)
            case Graph(edges, finals):
                return Graph(tuple((tail, self._escape(label), head) for tail, label, head in edges), finals)
        raise TypeError(node)


def counter_bounds(least: int, most: int | None) -> tuple[int, int | None]:
    """A counter ends at two thousand million, and so does any text that a matcher takes."""
    return min(least, UNBOUNDED), None if most is None or most >= UNBOUNDED else most


def _spellings(ranges: Ranges) -> Node:
    literal = common(ranges, _LITERAL)
    endings: dict[str, str] = {}  # the last characters of the escapes that start alike
    for low, high in common(ranges, _ESCAPED):
        for code in range(low, high + 1):
            escape = spell(chr(code))[1:-1]
            endings[escape[:-1]] = endings.get(escape[:-1], "") + escape[-1]
    options = [concat(Text(start), one_of(ends)) for start, ends in endings.items()]
    node = union([Chars(literal), *options] if literal else options)
    return Shared(node) if literal and literal[-1][1] > 0x7F else node


_ANY_SPELLING = _spellings(ANY_CHAR.ranges)
