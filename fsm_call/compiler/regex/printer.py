"""Print a tree in the syntax that Python's `re` and interegular share.

Intersections become lookaheads. A graph whose plain regex would be huge (multiples of 97, say)
becomes a group for each state, calling one another; PCRE and the `regex` package read that.
"""

from collections import defaultdict
from itertools import count

from fsm_call.compiler.regex.tree import (
    EMPTY,
    NOTHING,
    Chars,
    Concat,
    Graph,
    Intersect,
    Joined,
    Labelled,
    Listed,
    Nested,
    Node,
    Quoted,
    Ranges,
    Repeat,
    Shared,
    Text,
    Union,
    concat,
    inverted,
    one_of,
    optional,
    union,
)

_LONGEST_PLAIN_GRAPH = 20_000
_LONGEST_REPEATED_PART = 200_000


def to_regex(node: Node) -> str:
    printer = _Printer()
    body = printer.sequence(node)
    return body + (f"(?(DEFINE){''.join(printer.groups)})" if printer.groups else "")


class _Printer:
    def __init__(self) -> None:
        self.groups: list[str] = []
        self._names = count()
        self._printed: dict[Node, str] = {}

    def sequence(self, node: Node) -> str:
        """Text that can stand next to other text: any alternation in it is in a group."""
        if node not in self._printed:
            self._printed[node] = self._print(node)
        return self._printed[node]

    def _print(self, node: Node) -> str:
        match node:
            case Text(text):
                return "".join(_escaped(ord(char), "\\.^$*+?()[]{}|") for char in text)
            case Chars(ranges):
                return _char_class(ranges)
            case Concat(parts):
                return "".join(map(self.sequence, parts))
            case Union(options):
                return f"(?:{'|'.join(map(self.sequence, options))})" if options else _char_class(())
            case Repeat(item, least, most):
                return self._repeat(item, least, most)
            case Shared(item) | Labelled(item):
                return self.sequence(item)
            case Intersect(keep, drop, followed_by):
                end = self.sequence(followed_by) if followed_by else "$"
                tests = [f"(?={self.sequence(item)}{end})" for item in keep[1:]]
                tests += [f"(?!{self.sequence(item)}{end})" for item in drop]
                return f"(?:{''.join(tests)}{self.sequence(keep[0])})"
            case Nested(opener, inner):
                return self.sequence(Text(opener)) + self.sequence(inner)
            case Quoted(quote, unit, least, most, within, besides):
                body: Node = Repeat(unit, least, most)
                if within:
                    body = Intersect((within, body), (), one_of(quote)) if least or most is not None else within
                body = Intersect((body,), (union(map(Text, besides)),), one_of(quote)) if besides else body
                return self.sequence(concat(Text(quote), body, Text(quote)))
            case Joined():
                return self._joined(node)
            case Listed():
                return self._listed(node)
            case Graph():
                return self._eliminated(node) or self._subroutines(node)
        raise TypeError(node)

    def _repeat(self, item: Node, least: int, most: int | None) -> str:
        if most == 0 or item is EMPTY:
            return ""
        if least == most == 1:
            return self.sequence(item)
        bounds = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
        suffix = {"{0,}": "*", "{1,}": "+", "{0,1}": "?"}.get(bounds, bounds)
        text = self.sequence(item)
        return (text if isinstance(item, Chars | Union) or len(text) == 1 else f"(?:{text})") + suffix

    def _joined(self, node: Joined) -> str:
        # Each part appears at most twice: after something, or first.
        text, may_be_first = "", True
        for part, required in node.parts:
            after = concat(Text(node.separator), part)
            later = self.sequence(after if required else optional(after))
            if not text:
                text = self.sequence(part)
            else:
                text = f"(?:{text}{later}|{self.sequence(part)})" if may_be_first else text + later
            may_be_first &= not required
        return text

    def _listed(self, node: Listed) -> str:
        if len(self.sequence(node.item)) > _LONGEST_REPEATED_PART:  # it is printed twice at every level
            name = next(self._names)
            self.groups.append(f"(?P<s{name}>{self.sequence(node.item)})")
            self._printed[node.item] = f"(?&s{name})"
        separator, head = Text(node.separator), node.head or (node.item,)
        most = None if node.most is None else max(node.most - len(head), 0)
        text = self._repeat(concat(separator, node.item), max(node.least - len(head), 0), most)
        for index in reversed(range(len(head))):
            text = self.sequence(concat(separator if index else EMPTY, head[index])) + text
            text = text if index < node.least else f"(?:{text})?"
        return ("" if node.most == 0 else text) + self.sequence(Text(node.closer))

    def _eliminated(self, graph: Graph) -> str | None:
        """Remove the states one by one, unless the regex grows too long."""
        entry, exit_ = -1, -2
        leaving: dict[int, dict[int, Node]] = defaultdict(dict)
        arriving: dict[int, set[int]] = defaultdict(set)
        if len(graph.edges) > 500:
            return None

        def connect(source: int, label: Node, target: int) -> int:
            leaving[source][target] = union([leaving[source].get(target, NOTHING), label])
            arriving[target].add(source)
            return len(self.sequence(leaving[source][target]))

        for edge in ((entry, EMPTY, 0), *graph.edges, *((final, EMPTY, exit_) for final in graph.finals)):
            connect(*edge)
        states = {*leaving, *arriving} - {entry, exit_}
        while states:
            state = min(states, key=lambda other: (len(arriving[other]) * len(leaving[other]), -other))
            states.remove(state)
            loop = Repeat(leaving[state].pop(state)) if state in leaving[state] else EMPTY
            for source in sorted(arriving[state] - {state}):
                before = leaving[source].pop(state)
                for target, after in leaving[state].items():
                    if connect(source, concat(before, loop, after), target) > _LONGEST_PLAIN_GRAPH:
                        return None
            for target in leaving[state]:
                arriving[target].discard(state)
        return self.sequence(leaving[entry].get(exit_, NOTHING))

    def _subroutines(self, graph: Graph) -> str:
        names: dict[int, int] = defaultdict(lambda: next(self._names))
        ways = defaultdict(list)
        for source, label, target in graph.edges:
            ways[source].append(f"{self.sequence(label)}(?&s{names[target]})")
        for final in graph.finals:
            ways[final].append("")
        start = names[0]
        self.groups += [f"(?P<s{name}>{'|'.join(ways[state] or [_char_class(())])})" for state, name in names.items()]
        return f"(?&s{start})"


def _escaped(code: int, special: str) -> str:
    if code < 0x20 or 0x7F <= code < 0xA0:
        return f"\\x{code:02x}"
    return f"\\{chr(code)}" if chr(code) in special else chr(code)


def _char_class(ranges: Ranges) -> str:
    def members(spans: Ranges) -> str:
        return "".join("-".join(_escaped(end, "\\]^-[") for end in dict.fromkeys(span)) for span in spans)

    if not ranges:
        return r"[^\s\S]"
    if len(ranges) == 1 and ranges[0][0] == ranges[0][1]:
        return _escaped(ranges[0][0], "\\.^$*+?()[]{}|")
    if sum(high - low for low, high in ranges) < 0x88000:
        return f"[{members(ranges)}]"
    return f"[^{members(others)}]" if (others := inverted(ranges)) else r"[\s\S]"
