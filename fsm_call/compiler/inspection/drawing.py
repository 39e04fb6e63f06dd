"""Draw an automaton as Graphviz source, with each forced run folded into one edge."""

from collections import defaultdict

import numpy as np

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.dfa.machine import CALLER, EXIT, HIGH, LOW, RESUME, TARGET
from fsm_call.compiler.regex.tree import merged
from fsm_call.compiler.tokens.tables import DISTANCE, LIST, MASK
from fsm_call.errors import InputError

_MOST_STATES = 20_000
_NUMERIC = set(b"0123456789+-.eE")


def to_dot(automaton: CompiledSet) -> str:
    """The inside of a number, an escape or a multi-byte character is one edge too: it would hide the rest."""
    tables = automaton.tables
    if len(tables.states) > _MOST_STATES:
        raise InputError(
            f"{automaton.functions.source}: has more than the limit of {_MOST_STATES:,} states for a drawing"
        )
    bits = np.unpackbits(tables.masks.view(np.uint8), axis=1).sum(1, dtype=np.int64)
    allowed = np.append(bits, 0)[tables.states[:, MASK]] + np.diff(tables.list_first)[tables.states[:, LIST]]
    folder = _Folder(automaton)
    lines = [
        "digraph calls {",
        "  rankdir=LR;",
        '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];',
    ]
    lines.append("  edge [fontname=Courier];")
    pending, seen = [(0, False)], {0}
    for state, in_string in pending:
        for target in folder.resumptions(state):
            lines.append(f'  {state} -> {target} [label="after it", style=dashed];')
            pending += [(target, False)] * (target not in seen)
            seen.add(target)
        look = ", peripheries=2" if tables.states[state, DISTANCE] == 0 else ""
        look += ", fillcolor=lightblue" if tables.states[state, MASK] >= 0 else ""
        lines.append(f'  {state} [label="state {state}\\n{allowed[state]:,} tokens"{look}];')
        for (target, inside), labels in folder.ways(state, in_string).items():
            lines.append(f'  {state} -> {target} [label="{_quoted(labels)}"];')
            if target not in seen:
                seen.add(target)
                pending.append((target, inside))
    return "\n".join([*lines, "}"])


class _Folder:
    def __init__(self, automaton: CompiledSet) -> None:
        self._tables = automaton.tables
        self._endings = set(self._tables.returns[:, EXIT].tolist())
        self._callers = np.searchsorted(self._tables.first, self._tables.returns[:, CALLER], "right") - 1

    def resumptions(self, state: int) -> list[int]:
        """Where it goes on after a nested part."""
        return sorted(set(self._tables.returns[self._callers == state, RESUME].tolist()))

    def _steps(self, state: int) -> dict[int, int]:
        """The target of each byte, with the counters ignored. What follows a nested part depends on its caller."""
        if state in self._endings:
            return {}
        edges = self._tables.edges[self._tables.first[state] : self._tables.first[state + 1]][::-1].tolist()
        return dict(sorted({byte: edge[TARGET] for edge in edges for byte in range(edge[LOW], edge[HIGH] + 1)}.items()))

    def _characters(self, state: int, in_string: bool) -> dict[bytes, int]:
        """The target of each character as it is written; a lead byte stands for all that start with it."""
        found, pending = {}, [(bytes([byte]), target) for byte, target in self._steps(state).items()]
        for text, at in pending:
            length = 1 + (text[0] >= 0xC0) + (text[0] >= 0xE0) + (text[0] >= 0xF0)
            if in_string and text[:1] == b"\\":
                length = 6 if text[1:2] == b"u" else 2
            if len(text) == length:
                found[text] = at
            else:
                pending += [
                    (text + bytes([byte]), to) for to, byte in {t: b for b, t in self._steps(at).items()}.items()
                ]
        return found

    def ways(self, state: int, in_string: bool) -> dict[tuple[int, bool], list[str]]:
        by_target = defaultdict(list)
        characters = self._characters(state, in_string)
        starts = [] if in_string else [characters.pop(text) for text in list(characters) if text in b"-0123456789"]
        for text, target in characters.items():
            by_target[target, in_string != (text == b'"')].append(text)
        runs = [(_class(texts), *end) for end, texts in by_target.items()]
        runs += [(f"<number>{chr(byte)}", target, False) for byte, target in self._after_numbers(starts)]
        ways = defaultdict(list)
        for label, target, inside in runs:
            while target != state and len(label) < 400 and len(only := self._characters(target, inside)) == 1:
                if len(self._steps(target)) > 1 or self._tables.states[target, MASK] >= 0 or target in self._callers:
                    break
                ((text, target),) = only.items()
                label, inside = label + text.decode(errors="replace"), inside != (text == b'"')
            ways[target, inside].append(label)
        return ways

    def _after_numbers(self, starts: list[int]) -> list[tuple[int, int]]:
        states, exits = list(dict.fromkeys(starts)), set()
        for state in states:
            for byte, target in self._steps(state).items():
                if byte not in _NUMERIC:
                    exits.add((byte, target))
                elif target not in states:
                    states.append(target)
        return sorted(exits)


def _class(texts: list[bytes]) -> str:
    if len(texts) == 1:
        return texts[0].decode(errors="replace")
    ranges = merged((text[0], text[0]) for text in texts if len(text) == 1)
    if sum(high - low + 1 for low, high in ranges) > 80:
        return "<text>"
    listed = "".join(chr(low) if low == high else f"{chr(low)}-{chr(high)}" for low, high in ranges)
    return f"[{listed}{'...' * any(len(text) > 1 for text in texts)}]"


def _quoted(labels: list[str]) -> str:
    """Graphviz reads escapes and entities in a label, and a terminal reads control codes."""
    shown = ["".join(char if char.isprintable() else ascii(char)[1:-1] for char in label) for label in labels]
    return "\\n".join(label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for label in shown)
