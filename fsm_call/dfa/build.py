"""Walk a regex tree into an NFA, and determinise it. Each distinct fragment is built once."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fsm_call import limits
from fsm_call.dfa.machine import (
    ACCEPTS,
    CALL,
    CALL_DISTINCT,
    CALL_MIXED,
    CEILING,
    EFFECT,
    INCREMENT,
    NO_RULE,
    ORIGIN,
    PLAIN_ORIGINS,
    RESET,
    RETURNS,
    RULE,
    SOURCE,
    TARGET,
    UNBOUNDED,
    VETO,
    Machine,
    MixedLists,
    TooManyStates,
)
from fsm_call.dfa.nfa import Nfa
from fsm_call.dfa.reduce import distances, minimise, sources, trim, without_dead_ends
from fsm_call.dfa.subsets import determinise
from fsm_call.dfa.utf8 import byte_ranges
from fsm_call.regex.tree import (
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
    union,
)


def build_dfa(options: Sequence[Node], after_nested: Node = EMPTY) -> tuple[Machine, Callable[[int], str]]:
    """The DFA of a union, with no dead state, and a function that tells which label a state came from.

    `after_nested` has every start of what may follow a nested part, for walks that have no stack.
    """
    walk = _Walk(fragments := _Fragments(), limits.FUNCTION_STATES)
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


class _Fragments:
    """The minimal DFAs of the nodes that get their own."""

    def __init__(self) -> None:
        self._built: dict[Node, Machine] = {}
        self._bodies: dict[tuple[Node, Node | None, int], Machine] = {}
        self._plain: dict[tuple[Node, int], Quoted] = {}
        self._origins: dict[bytes, int] = {}
        self._next_origin = PLAIN_ORIGINS

    def of(self, node: Node) -> Machine:
        if node not in self._built:
            if isinstance(node, Quoted):
                self._built[node] = self._quoted(node)
            elif isinstance(node, Intersect):
                dropped = [self.of(union(node.drop))] if node.drop else []
                result = self.of(node.keep[0])
                for other in node.keep[1:]:
                    result = _product(result, self.of(other), wanted=0b11)
                self._built[node] = _product(result, dropped[0], wanted=0b01) if dropped else result
            elif isinstance(node, Shared):
                node.machine = self._built[node] = node.machine or self.of(node.item)
            else:
                walk = _Walk(self, limits.FRAGMENT_STATES)
                end = walk.nfa.states()
                walk.add(node, 0, end)
                self._built[node] = _smallest(walk.nfa, {end: 1})
        return self._built[node]

    def without_exceptions(self, node: Quoted) -> Quoted:
        return self._plain.setdefault((node.unit, node.least), Quoted(node.quote, node.unit, node.least))

    def _body(self, unit: Node, within: Node | None, least: int) -> Machine:
        """Units whose first bytes have a rule, which is yet to be given its bounds."""
        if (unit, within, least) not in self._bodies:
            one = self.of(unit)
            edges = one.edges.copy()
            edges[: one.first[1], RULE] = 0
            nfa = Nfa(limits.FRAGMENT_STATES)
            nfa.copy(0, 0, one._replace(edges=edges, rules=np.array([[0, 0, UNBOUNDED, INCREMENT]], np.int32)))
            body = _smallest(nfa, {0: 1})
            for other in (within, Repeat(unit, least) if least else None):
                body = _product(body, self.of(other), wanted=0b11) if other else body
            self._bodies[unit, within, least] = body
        return self._bodies[unit, within, least]

    def _quoted(self, node: Quoted) -> Machine:
        # With `within`, some lengths may have no completion, so only a maximum can go to the counter.
        least = 0 if node.within else node.least
        most = UNBOUNDED if node.most is None else node.most
        body = self._body(node.unit, node.within, node.least - least)
        counts = (body.edges[:, RULE] != NO_RULE).astype(np.int32)
        needed = distances(body, counts)  # the fewest units that must still come
        if not 0 <= max(needed[0], least) <= most or needed[0] < 0:
            return self.of(union(()))

        # The body's states move up by one, between the states before and after the quotes.
        finals = np.flatnonzero(body.marks[:, ACCEPTS]) + 1
        quote, last = ord(node.quote), len(body.marks) + 1
        tails = np.concatenate([[0], finals, sources(body) + 1])
        edges = np.concatenate([[[quote, quote, 1, 0]], [[quote, quote, last, 0]] * len(finals), body.edges])
        edges[len(finals) + 1 :, TARGET] += 1
        rules = np.zeros((len(edges), 4), np.int32)
        # Closing clears the counter too, so that equal places compare equal.
        rules[0], rules[1 : len(finals) + 1] = (0, 0, UNBOUNDED, RESET), (0, least, UNBOUNDED, RESET)
        room = UNBOUNDED if node.most is None else most - counts - needed[body.edges[:, TARGET]]
        rules[len(finals) + 1 :, 2], rules[len(finals) + 1 :, 3] = room, counts * INCREMENT
        counted = least > 0 or node.most is not None
        edges[:, RULE] = np.arange(len(edges)) if counted else NO_RULE
        edges = edges[np.lexsort((edges[:, 0], tails))].astype(np.int32)
        first = np.searchsorted(np.sort(tails), np.arange(last + 2)).astype(np.int32)

        marks = np.zeros((last + 1, 4), np.int32)
        marks[last, ACCEPTS], marks[:, ORIGIN], marks[:, CEILING] = 1, -1, UNBOUNDED
        marks[sources(body)[counts > 0] + 1, CEILING] = most
        shape = first.tobytes() + edges[:, :RULE].tobytes()  # the same whatever the bounds
        if not node.within:
            marks[1:last, ORIGIN] = np.arange(last - 1)
        elif node.most is None and (alike := _plain_origins(body, self._body(node.unit, None, 0))):
            marks[1:last, ORIGIN] = [alike[state] for state in range(last - 1)]
        else:
            if shape not in self._origins:
                self._origins[shape] = self._next_origin
                self._next_origin += last - 1
            marks[1:last, ORIGIN] = self._origins[shape] + np.arange(last - 1)
        return Machine(first, edges, rules if counted else rules[:0], marks)


def _plain_origins(body: Machine, plain: Machine) -> dict[int, int] | None:
    """The state of a plain string for each of this one's, if no text is ruled out before the closing quote."""
    alike, pending = {0: 0}, [0]
    for state in pending:
        own, every = (
            m.edges[m.first[at] : m.first[at + 1]].tolist() for m, at in ((body, state), (plain, alike[state]))
        )
        if sum(high - low + 1 for low, high, *_ in own) < sum(high - low + 1 for low, high, *_ in every):
            return None
        for low, _, target, _ in own:
            if target not in alike:
                alike[target] = next(edge[TARGET] for edge in every if edge[1] >= low)
                pending.append(target)
    return alike


def _smallest(nfa: Nfa, accepting: dict[int, int], wanted: int = 1) -> Machine:
    dfa = determinise(nfa.finish(accepting), limits.FRAGMENT_STATES)
    dfa.marks[:, ACCEPTS] = dfa.marks[:, ACCEPTS] == wanted
    return minimise(trim(dfa))


def _product(first: Machine, second: Machine, wanted: int) -> Machine:
    """Run two DFAs side by side, and accept where the bits of those that accept equal `wanted`."""
    nfa = Nfa(3 * limits.FRAGMENT_STATES)
    ends = nfa.states(2)
    nfa.copy(0, ends, first)
    nfa.copy(0, ends + 1, second)
    return _smallest(nfa, {ends: 0b01, ends + 1: 0b10}, wanted)


class _Walk:
    """`add` puts no edge into its source or out of its target, so siblings can share both."""

    def __init__(self, fragments: _Fragments, limit: int) -> None:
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
            for spans in byte_ranges(low, high) if high > 0x7F else [((low, high),)]:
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
