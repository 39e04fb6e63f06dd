"""Walk a regex tree into an NFA, and determinise it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from fsm_call import limits
from fsm_call.compiler.dfa.fragments import Fragments, smallest
from fsm_call.compiler.dfa.machine import (
    CALL,
    CALL_DISTINCT,
    CALL_MIXED,
    EFFECT,
    INCREMENT,
    NO_RULE,
    RESET,
    RETURNS,
    SOURCE,
    UNBOUNDED,
    VETO,
    Machine,
    MixedLists,
    TooManyStates,
)
from fsm_call.compiler.dfa.nfa import Nfa
from fsm_call.compiler.dfa.reduce import without_dead_ends
from fsm_call.compiler.dfa.subsets import determinise
from fsm_call.compiler.dfa.utf8 import byte_ranges
from fsm_call.compiler.regex.tree import (
    EMPTY,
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
    Repeat,
    Shared,
    Text,
    Union,
)


def build_dfa(options: Sequence[Node], after_nested: Node = EMPTY) -> tuple[Machine, Callable[[int], str]]:
    """The DFA of a union, with no dead state, and a function that tells which label a state came from.

    `after_nested` has every start of what may follow a nested part, for walks that have no stack.
    """
    walk = _Walk(fragments := Fragments(_fragment), limits.FUNCTION_STATES)
    end, following, followed = range(walk.nfa.states(3), walk.nfa.size)
    try:
        for option in options:
            walk.nfa.allowance = min(walk.nfa.size + limits.FUNCTION_STATES, limits.STATES)
            walk.nfa.limit = limits.STATES if walk.nfa.allowance == limits.STATES else limits.FUNCTION_STATES
            walk.add(option, 0, end)
            walk.add_nested(following)
        if walk.endings:
            walk.nfa.copy(following, followed, fragments.of(after_nested))
    except TooManyStates as error:
        error.place = walk.place
        raise
    try:
        limit = min(walk.nfa.size + limits.FUNCTION_STATES, limits.STATES)
        accepting = {end: 1} | dict.fromkeys([followed, *walk.endings], RETURNS)
        nfa = walk.nfa.finish(accepting)
        dfa = determinise(without_dead_ends(nfa) if walk.may_be_stuck else nfa, limit)
    except TooManyStates as error:
        error.limit, error.place = min(error.limit, limits.FUNCTION_STATES), walk.place_of(error.state)
        raise
    if (dfa.rules[:, EFFECT] == CALL_MIXED).any():
        raise MixedLists
    return dfa, lambda state: walk.place_of(int(dfa.marks[state, SOURCE]))


def _fragment(fragments: Fragments, node: Node) -> Machine:
    walk = _Walk(fragments, limits.FRAGMENT_STATES)
    end = walk.nfa.states()
    walk.add(node, 0, end)
    return smallest(walk.nfa, {end: 1})


class _Walk:
    """`add` puts no edge into its source or out of its target, so siblings can share both."""

    def __init__(self, fragments: Fragments, limit: int) -> None:
        self.nfa = Nfa(limit)
        self.place = ""
        self._fragments = fragments
        self.may_be_stuck = False  # whether some state might lead to no end
        self.endings: list[int] = []  # of the nested parts
        self._nested: dict[Nested, int] = {}  # the first state of each; the next is its last
        self._unbuilt: list[tuple[Nested, str]] = []
        self._places: list[tuple[int, str]] = [(0, "")]

    def place_of(self, state: int) -> str:
        return self._places[bisect_right(self._places, state, key=lambda entry: entry[0]) - 1][1]

    def add_nested(self, following: int) -> None:
        """The bodies of the parts that were called since the last time."""
        while self._unbuilt:
            node, place = self._unbuilt.pop()
            self.add(Labelled(node.body, place), self._nested[node], self._nested[node] + 1)
            self.nfa.edge(self._nested[node] + 1, following)
            self.endings.append(self._nested[node] + 1)

    def add(self, node: Node, source: int, target: int) -> None:
        _ADDERS[type(node)](self, node, source, target)

    def add_text(self, node: Text, source: int, target: int) -> None:
        self.nfa.text(source, target, node.text)

    def add_concat(self, node: Concat, source: int, target: int) -> None:
        *parts, last = node.parts
        for inner, part in enumerate(parts, self.nfa.states(len(parts))):
            _ADDERS[type(part)](self, part, source, inner)
            source = inner
        _ADDERS[type(last)](self, last, source, target)

    def add_labelled(self, node: Labelled, source: int, target: int) -> None:
        outer, self.place = self.place, node.place
        self._places.append((self.nfa.size, node.place))
        self.add(node.item, source, target)
        self._places.append((self.nfa.size, outer))
        self.place = outer

    def add_copy(self, node: Node, source: int, target: int) -> None:
        self.nfa.copy(source, target, fragment := self._fragments.of(node))
        self.may_be_stuck |= not len(fragment.edges)

    def add_quoted(self, node: Quoted, source: int, target: int) -> None:
        nfa, fragment = self.nfa, self._fragments.of(self._fragments.without_exceptions(node) if node.besides else node)
        first = nfa.copy(source, target, fragment)
        self.may_be_stuck |= not len(fragment.edges)
        if node.besides:
            nfa.edge(veto := nfa.states(), first + len(fragment.marks) - 1, VETO, VETO)
            for text in node.besides:
                nfa.text(source, veto, node.quote + text + node.quote)

    def add_call(self, node: Nested, source: int, target: int) -> None:
        self.may_be_stuck |= node in self._nested  # it may be a recursion that never ends
        if node not in self._nested:
            self._nested[node] = self.nfa.states(2)
            self._unbuilt.append((node, self.place))
        entry, opener = self._nested[node], ord(node.opener)
        rule = self.nfa.rule(1, target, entry + 1, CALL_DISTINCT if node.is_distinct else CALL)
        self.nfa.edge(source, entry, opener, opener, rule)

    def add_union(self, node: Union, source: int, target: int) -> None:
        self.may_be_stuck |= not node.options
        for option in node.options:
            _ADDERS[type(option)](self, option, source, target)

    def add_graph(self, node: Graph, source: int, target: int) -> None:
        self.may_be_stuck = True
        base = self.nfa.states(1 + max((head for _, _, head in node.edges), default=0))
        self.nfa.edge(source, base)
        for tail, label, head in node.edges:
            self.add(label, base + tail, base + head)
        for final in node.finals:
            self.nfa.edge(base + final, target)

    def add_chars(self, node: Chars, source: int, target: int) -> None:
        self.may_be_stuck |= not node.ranges
        before: dict[tuple[tuple[int, int], ...], int] = {(): target}  # the state that reads these bytes
        for low, high in node.ranges:
            if high <= 0x7F:
                self.nfa.edge(source, target, low, high)
                continue
            for spans in byte_ranges(low, high):
                for start in range(len(spans) - 1, 0, -1):
                    if spans[start:] not in before:
                        before[spans[start:]] = self.nfa.states()
                        self.nfa.edge(before[spans[start:]], before[spans[start + 1 :]], *spans[start])
                self.nfa.edge(source, before[spans[1:]], *spans[0])

    def add_repeat(self, node: Repeat, source: int, target: int) -> None:
        nfa = self.nfa
        copies = max(node.least, 1) if node.most is None else node.most
        inner = nfa.states(copies + 1)
        nfa.edge(source, inner)
        for done in range(copies + 1):
            if done >= node.least:
                nfa.edge(inner + done if done else source, target)
            if done < copies:
                self.add(node.item, inner + done, inner + done + 1)
        if node.most is None:
            nfa.edge(inner + copies, inner + copies - 1)

    def add_joined(self, node: Joined, source: int, target: int) -> None:
        nfa = self.nfa
        ready, done = source, None  # before a part that needs no separator; after some part
        for part, required in node.parts:
            start = nfa.states(3)
            if ready >= 0:
                nfa.edge(ready, start)
            if done is not None:
                nfa.text(done, start, node.separator)
            self.add(part, start, start + 1)
            if required:
                ready, done = -1, start + 1
                continue
            nfa.edge(start + 1, start + 2)
            if done is not None:
                nfa.edge(done, start + 2)
            done = start + 2
        if done is not None:
            nfa.edge(done, target)

    def add_listed(self, node: Listed, source: int, target: int) -> None:
        nfa = self.nfa
        items = [*node.head, node.item][: node.most]
        loops = node.most is None or node.most > len(items)
        separating = closing = NO_RULE
        if node.is_counted or (loops and (node.most is not None or node.least > len(items))):  # it counts separators
            separating = nfa.rule(1, 0, UNBOUNDED if node.most is None else node.most - 2, INCREMENT)
            closing = nfa.rule(1, max(node.least - 1, 0), UNBOUNDED, RESET)
        after = nfa.states()
        nfa.edge(source, after)
        for index, item in enumerate(items):
            if index >= node.least:
                nfa.text(after, target, node.closer)
            start = nfa.states(2)
            nfa.text(after, start, node.separator if index else "", separating)
            self.add(item, start, after := start + 1)
        if loops:
            nfa.text(after, after - 1, node.separator, separating)
        nfa.text(after, target, node.closer, closing)


# A `match` would try the classes one by one, and this is the compiler's hottest path.
_ADDERS: dict[type, Callable[[_Walk, Any, int, int], None]] = {
    Text: _Walk.add_text,
    Chars: _Walk.add_chars,
    Concat: _Walk.add_concat,
    Union: _Walk.add_union,
    Repeat: _Walk.add_repeat,
    Intersect: _Walk.add_copy,
    Shared: _Walk.add_copy,
    Graph: _Walk.add_graph,
    Joined: _Walk.add_joined,
    Listed: _Walk.add_listed,
    Nested: _Walk.add_call,
    Quoted: _Walk.add_quoted,
    Labelled: _Walk.add_labelled,
}
