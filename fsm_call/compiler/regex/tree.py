"""The regex tree. Nodes compare by identity: a node that is reused is compiled once."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from fsm_call import limits

Ranges = tuple[tuple[int, int], ...]  # inclusive, sorted, disjoint code point ranges
SCALARS: Ranges = ((0, 0xD7FF), (0xE000, 0x10FFFF))


class Node:
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Text(Node):
    text: str


@dataclass(slots=True, eq=False)
class Chars(Node):
    ranges: Ranges


@dataclass(slots=True, eq=False)
class Concat(Node):
    parts: tuple[Node, ...]


@dataclass(slots=True, eq=False)
class Union(Node):
    options: tuple[Node, ...]


@dataclass(slots=True, eq=False)
class Repeat(Node):
    item: Node
    least: int = 0
    most: int | None = None


@dataclass(slots=True, eq=False)
class Intersect(Node):
    """What every `keep` matches and no `drop` does."""

    keep: tuple[Node, ...]
    drop: tuple[Node, ...] = ()
    followed_by: Chars | None = None  # marks the end of the match, for printing as lookaheads


@dataclass(slots=True, eq=False)
class Graph(Node):
    """An automaton with regexes on its edges, for languages that have no short regex. It starts at 0."""

    edges: tuple[tuple[int, Node, int], ...]
    finals: tuple[int, ...]


@dataclass(slots=True, eq=False)
class Joined(Node):
    """A non-empty selection of `parts`, in order, that includes the required ones."""

    parts: tuple[tuple[Node, bool], ...]  # (part, is it required)
    separator: str


@dataclass(slots=True, eq=False)
class Listed(Node):
    """The `head` items, then `item` over and over. Counter 1, of which each `Nested` has its own, bounds them."""

    head: tuple[Node, ...]
    item: Node
    separator: str
    closer: str
    least: int = 0
    most: int | None = None
    is_counted: bool = False  # even without bounds, so that its separators can be told from other text


@dataclass(slots=True, eq=False)
class Nested(Node):
    """A bracketed part that is built once, and entered by way of a stack. Its body may lead back to it."""

    opener: str
    body: Node  # through the closing bracket
    is_distinct: bool = False  # the body is a counted list, and no two of its items may be the same text


@dataclass(slots=True, eq=False)
class Quoted(Node):
    """Units between two quotes, counted in counter 0. `within` restricts them as a whole."""

    quote: str
    unit: Node
    least: int = 0
    most: int | None = None
    within: Node | None = None
    besides: tuple[str, ...] = ()  # texts that it can't be; only without `within` and `most`


@dataclass(slots=True, eq=False)
class Shared(Node):
    """A part that is worth minimising once and copying to wherever it is used."""

    item: Node
    machine: Any = None  # its DFA, once there is one; the plainest parts outlive a compile


@dataclass(slots=True, eq=False)
class Labelled(Node):
    """Tells messages which part of the input this came from."""

    item: Node
    place: str


EMPTY = Text("")
NOTHING = Union(())
ANY_CHAR = Chars(SCALARS)
ANY_TEXT = Repeat(ANY_CHAR)


class TooLarge(Exception):
    """A graph passed `limits.GRAPH_STATES`."""


def concat(*parts: Node) -> Node:
    if NOTHING in parts:
        return NOTHING
    kept = tuple([part for part in parts if part is not EMPTY])
    return Concat(kept) if len(kept) > 1 else kept[0] if kept else EMPTY


def union(options: Iterable[Node]) -> Node:
    kept = tuple([option for option in dict.fromkeys(options) if option is not NOTHING])
    return Union(kept) if len(kept) > 1 else kept[0] if kept else NOTHING


def optional(item: Node) -> Node:
    return EMPTY if item is NOTHING else Repeat(item, 0, 1)


def one_of(characters: str) -> Chars:
    return Chars(merged((ord(char), ord(char)) for char in characters))


def merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    result: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if result and low <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return tuple(result)


def common(first: Ranges, second: Ranges) -> Ranges:
    return tuple((max(a, c), min(b, d)) for a, b in first for c, d in second if a <= d and c <= b)


def inverted(ranges: Ranges) -> Ranges:
    starts = [0, *(high + 1 for _, high in ranges)]
    ends = [*(low - 1 for low, _ in ranges), 0x10FFFF]
    return common(tuple((a, b) for a, b in zip(starts, ends, strict=True) if a <= b), SCALARS)


State = TypeVar("State", bound=Hashable)


def crawl(
    start: State, moves: Callable[[State], Iterable[tuple[Node, State]]], is_final: Callable[[State], bool]
) -> Graph:
    """The graph of all the states that `moves` reaches."""
    numbers = {start: 0}
    states = [start]
    edges = []
    for source, state in enumerate(states):
        for label, target in moves(state):
            if label is NOTHING:
                continue
            if target not in numbers:
                numbers[target] = len(states)
                states.append(target)
            edges.append((source, label, numbers[target]))
        if len(states) > limits.GRAPH_STATES:
            raise TooLarge
    return Graph(tuple(edges), tuple(number for number, state in enumerate(states) if is_final(state)))


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Concat(parts) | Union(parts):
            return parts
        case Repeat(item) | Shared(item) | Labelled(item) | Nested(_, item):
            return (item,)
        case Intersect(keep, drop):
            return keep + drop
        case Graph(edges):
            return tuple(label for _, label, _ in edges)
        case Joined(members):
            return tuple(part for part, _ in members)
        case Listed():
            return (*node.head, node.item)
        case Quoted():
            return (node.unit,) if node.within is None else (node.unit, node.within)
    return ()
