"""The minimal DFAs of strings, numbers and intersections, which are built once and then copied."""

from collections.abc import Callable

import numpy as np

from fsm_call import limits
from fsm_call.compiler.dfa.machine import (
    ACCEPTS,
    CEILING,
    HIGH,
    INCREMENT,
    LOW,
    NO_RULE,
    ORIGIN,
    PLAIN_ORIGINS,
    RESET,
    RULE,
    TARGET,
    UNBOUNDED,
    Ints,
    Machine,
)
from fsm_call.compiler.dfa.nfa import Nfa
from fsm_call.compiler.dfa.reduce import distances, minimise, sources, trim
from fsm_call.compiler.dfa.subsets import determinise
from fsm_call.compiler.regex.tree import (
    Intersect,
    Node,
    Quoted,
    Repeat,
    Shared,
    union,
)


class Fragments:
    def __init__(self, build: Callable[["Fragments", Node], Machine]) -> None:
        """`build` takes the nodes that need no product, and asks back here for their own fragments."""
        self._build = build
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
                self._built[node] = self._build(self, node)
        return self._built[node]

    def without_exceptions(self, node: Quoted) -> Quoted:
        return self._plain.setdefault((node.unit, node.least), Quoted(node.quote, node.unit, node.least))

    def _body(self, unit: Node, within: Node | None, least: int) -> Machine:
        """Units whose first bytes have a rule, which is yet to be given its bounds."""
        if (unit, within, least) not in self._bodies:
            pattern = within and self.of(within)
            if pattern and _is_unescaped_ascii(pattern):  # as most are: each byte is a unit
                body = _counting(pattern, len(pattern.edges))
            else:
                one, nfa = self.of(unit), Nfa(limits.FRAGMENT_STATES)
                nfa.copy(0, 0, _counting(one, one.first[1]))
                body = smallest(nfa, {0: 1})
                body = _product(body, pattern, wanted=0b11) if pattern else body
            if least and distances(body, _counts(body))[0] < least:
                body = _product(body, self.of(Repeat(unit, least)), wanted=0b11)
            self._bodies[unit, within, least] = body
        return self._bodies[unit, within, least]

    def _quoted(self, node: Quoted) -> Machine:
        # With `within`, some lengths may have no completion, so only a maximum can go to the counter.
        least = 0 if node.within else node.least
        most = UNBOUNDED if node.most is None else node.most
        body = self._body(node.unit, node.within, node.least - least)
        counts = _counts(body)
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


def _is_unescaped_ascii(machine: Machine) -> bool:
    lows, highs, escape = machine.edges[:, LOW], machine.edges[:, HIGH], ord("\\")
    return not ((highs > 0x7F) | ((lows <= escape) & (escape <= highs))).any()


def _counting(machine: Machine, first_edges: int) -> Machine:
    edges = machine.edges.copy()
    edges[:first_edges, RULE] = 0
    return machine._replace(edges=edges, rules=np.array([[0, 0, UNBOUNDED, INCREMENT]], np.int32))


def _counts(body: Machine) -> Ints:
    """[edges] 1 where a unit starts."""
    counts: Ints = (body.edges[:, RULE] != NO_RULE).astype(np.int32)
    return counts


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


def smallest(nfa: Nfa, accepting: dict[int, int], wanted: int = 1) -> Machine:
    dfa = determinise(nfa.finish(accepting), limits.FRAGMENT_STATES)
    dfa.marks[:, ACCEPTS] = dfa.marks[:, ACCEPTS] == wanted
    return minimise(trim(dfa))


def _product(first: Machine, second: Machine, wanted: int) -> Machine:
    """Run two DFAs side by side, and accept where the bits of those that accept equal `wanted`."""
    nfa = Nfa(3 * limits.FRAGMENT_STATES)
    ends = nfa.states(2)
    nfa.copy(0, ends, first)
    nfa.copy(0, ends + 1, second)
    return smallest(nfa, {ends: 0b01, ends + 1: 0b10}, wanted)
