"""Check a DFA against a second one, which interegular builds from the printed regex."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import regex
from interegular import patterns
from interegular.fsm import anything_else
from interegular.patterns import _Concatenation, _NonCapturing, _ParsePattern, _Repeated

from fsm_call.call import call_header
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.dfa.build import build_dfa
from fsm_call.compiler.dfa.machine import ACCEPTS, Machine
from fsm_call.compiler.dfa.reduce import distances
from fsm_call.compiler.dfa.walk import follow_text
from fsm_call.compiler.regex import tree
from fsm_call.compiler.regex.printer import to_regex
from fsm_call.compiler.tokens.matcher import Cursor

_PROVABLE = 4000  # unrolled characters; interegular's time grows with the square
_LARGEST_CLASS = 3000  # it also lists a class's members one by one
_SAMPLES = 60
_LONGEST_SAMPLE = 100_000
_PASTED = [*'"\\,:{}[]0 9.-eé😀a\n', ", "]


class Finding(NamedTuple):
    part: str
    sampled_because: str | None = None  # None if it was proved
    difference: str | None = None  # a text on which the two disagree


def verify(automaton: CompiledSet) -> Iterator[Finding]:
    """The names first, then the arguments of each function: together they are the whole language."""
    names = list(automaton.functions.by_name)
    yield Finding("the names", difference=_stray_name(automaton, names))
    for name in names:
        node = automaton.tree(name).node
        printed, obstacle = to_regex(node), _obstacle(node)
        if not obstacle and "(?(DEFINE)" in printed:
            obstacle = "it has no plain regex of a practical size"
        if obstacle:
            yield Finding(name, obstacle, _sample(automaton, call_header(name), printed))
        else:
            yield Finding(name, None, _compare(automaton, call_header(name).encode(), _second_dfa(printed)))


def _successors(cursor: Cursor) -> Iterator[tuple[int, Cursor]]:
    for byte in cursor.next_bytes():
        ahead = cursor.copy()
        if ahead.advance_text(bytes([byte])):
            yield byte, ahead


def _stray_name(automaton: CompiledSet, names: list[str]) -> str | None:
    """Every text must start with one of the headers."""
    headers = {call_header(name).encode() for name in names}
    starts = {header[:length] for header in headers for length in range(len(header) + 1)}
    pending = [(b"", automaton.cursor())]
    for text, cursor in pending:
        if text not in starts or cursor.is_finished:
            return (text + cursor.closing()).decode(errors="replace")
        if text not in headers:
            pending += [(text + bytes([byte]), ahead) for byte, ahead in _successors(cursor)]
    return None


def _obstacle(node: tree.Node) -> str | None:
    sizes: dict[tree.Node, int] = {}
    culprit = ""

    def size(part: tree.Node) -> int:
        nonlocal culprit
        if part not in sizes:
            total = sum(map(size, tree.children(part))) + 1
            if isinstance(part, tree.Text):
                total = len(part.text)
            elif isinstance(part, tree.Chars):
                count = sum(high - low + 1 for low, high in part.ranges)
                total = 1 if min(count, 0x10F800 - count) < _LARGEST_CLASS else _PROVABLE
            elif isinstance(part, tree.Repeat | tree.Quoted | tree.Listed):
                total *= max(part.most or part.least, 1 + isinstance(part, tree.Listed))
                total += sum(map(len, part.besides)) if isinstance(part, tree.Quoted) else 0
            elif isinstance(part, tree.Graph):
                total = max(total, len(to_regex(part)) // 4)
            if isinstance(part, tree.Labelled) and total > _PROVABLE and not culprit:
                culprit = part.place.rpartition(": ")[2]
            sizes[part] = total
        return sizes[part]

    return f"{culprit} is too large for interegular with its counters unrolled" if size(node) > _PROVABLE else None


@dataclass
class _Conjunction:
    """Stands in for the printer's `(?=A end)(?!B end)C`: interegular refuses a lookahead that leaves its group."""

    body: Any
    tests: list[tuple[Any, bool]]
    prefix_postfix = (0, 0)
    lengths = (0, None)

    def get_alphabet(self, flags: Any) -> Any:
        return self.body.get_alphabet(flags).union(*(test.get_alphabet(flags) for test, _ in self.tests))[0]

    def to_fsm(self, alphabet: Any, _: Any = None, flags: Any = None) -> Any:
        fsm = self.body.to_fsm(alphabet, (0, 0), flags)
        for test, negated in self.tests:
            other = test.to_fsm(alphabet, (0, 0), flags)
            fsm = fsm.difference(other) if negated else fsm.intersection(other)
        return fsm


def _without_lookaheads(part: Any) -> Any:
    if isinstance(part, patterns.Pattern):
        return patterns.Pattern(tuple(map(_without_lookaheads, part.options)))
    if isinstance(part, _Repeated):
        return replace(part, base=_without_lookaheads(part.base))
    if not isinstance(part, _Concatenation):
        return part
    lookaheads = [inner for inner in part.parts if isinstance(inner, _NonCapturing)]
    body = _Concatenation(tuple(map(_without_lookaheads, part.parts[len(lookaheads) :])))
    tests = [(_Concatenation(ahead.inner.options[0].parts[:-1]), ahead.negate) for ahead in lookaheads]
    return _Conjunction(body, [(_without_lookaheads(test), negated) for test, negated in tests]) if tests else body


def _second_dfa(printed: str) -> Machine:
    """interegular's automaton over characters, respelled in bytes."""
    fsm = _without_lookaheads(_ParsePattern(printed).parse()).to_fsm()
    listed = tree.merged((ord(char), ord(char)) for char in fsm.alphabet if char is not anything_else)
    ranges: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for char in fsm.alphabet:
        ranges[fsm.alphabet[char]] += tree.inverted(listed) if char is anything_else else [(ord(char), ord(char))]
    labels = {key: tree.Chars(tree.merged(spans)) for key, spans in ranges.items()}
    numbers = {state: number for number, state in enumerate(sorted(fsm.states, key=lambda state: state != fsm.initial))}
    edges = [(numbers[state], labels[key], numbers[to]) for state, row in fsm.map.items() for key, to in row.items()]
    return build_dfa([tree.Graph(tuple(edges), tuple(numbers[state] for state in fsm.finals))])[0]


def _compare(automaton: CompiledSet, header: bytes, second: Machine) -> str | None:
    """Walk both in step. Neither has a dead state, so the first byte that only one takes is a difference."""
    start = automaton.cursor()
    state = follow_text(second.first, second.edges, 0, np.frombuffer(header, np.uint8))
    if not start.advance_text(header) or state < 0:
        return header.decode()
    pending, seen = [(header, start, state)], set()
    # Such a counter never repeats, and the second DFA's state tells apart all counts that matter.
    key = Cursor.uncounted_key if start.counts_without_end else Cursor.key
    for text, cursor, state in pending:
        theirs = second.edges[second.first[state] : second.first[state + 1]].tolist()
        targets = {byte: target for low, high, target, _ in theirs for byte in range(low, high + 1)}
        ours = dict(_successors(cursor))
        if ours.keys() != targets.keys() or cursor.is_finished != bool(second.marks[state, ACCEPTS]):
            odd = bytes(sorted(ours.keys() ^ targets.keys())[:1])
            return (text + odd + _ending(ours, second, targets, odd)).decode(errors="replace")
        for byte, ahead in ours.items():
            if (pair := (key(ahead), targets[byte])) not in seen:
                seen.add(pair)
                pending.append((text + bytes([byte]), ahead, targets[byte]))
    return None


def _ending(ours: dict[int, Cursor], second: Machine, targets: dict[int, int], odd: bytes) -> bytes:
    """Finish the text in whichever automaton took the odd byte."""
    if not odd or odd[0] in ours:
        return ours[odd[0]].closing() if odd else b""
    ending, state, distance = b"", targets[odd[0]], distances(second)
    while distance[state]:
        byte, _, state, _ = min(
            second.edges[second.first[state] : second.first[state + 1]].tolist(), key=lambda e: distance[e[2]]
        )
        ending += bytes([byte])
    return ending


def _sample(automaton: CompiledSet, header: str, printed: str) -> str | None:
    """Random walks, some of which run a counter to its bound, and small changes to them."""
    pattern, rng = regex.compile(printed), random.Random(0)
    for attempt in range(_SAMPLES):
        text = _walk(automaton, header.encode(), rng, stubborn=attempt < 2)
        changed = [text]
        for _ in range(10):
            place = rng.randrange(len(header), len(text))
            pasted = rng.choice([*_PASTED, "", text[place], text[place : place + 5]])
            changed.append(text[:place] + pasted + text[place + rng.randrange(2) :])
        for candidate in changed:
            try:
                if automaton.accepts(candidate) != bool(pattern.fullmatch(candidate, timeout=2)):
                    return candidate
            except TimeoutError:  # backtracking can be exponential where a DFA isn't
                break
    return None


def _walk(automaton: CompiledSet, text: bytes, rng: random.Random, stubborn: bool) -> str:
    cursor, written = automaton.cursor(), bytearray(text)
    cursor.advance_text(text)
    for _ in range(_LONGEST_SAMPLE if stubborn else rng.randrange(600)):
        choices = cursor.next_bytes()
        choices.insert(0, rng.choice(choices))
        if stubborn and cursor.is_bounded:
            choices = [*b"a,", *choices]
        elif ord('"') in choices and rng.random() < 0.15:
            choices.insert(0, ord('"'))
        written += bytes(next(([byte] for byte in choices if cursor.advance_text(bytes([byte]))), []))
        if cursor.is_finished:
            break
    return (written + cursor.closing()).decode()
