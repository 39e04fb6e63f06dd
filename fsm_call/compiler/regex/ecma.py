"""Parse an ECMA-262 pattern, with the `u` flag's meaning, into a tree that may hold assertions.

Stray braces and escaped punctuation are literals, as they are without the flag, because real
schemas rely on that. An unknown letter escape is refused: other dialects give it a meaning.
Python's `(?i)`, `(?s)`, `\\A`, `\\Z` and `(?P<name>...)` can mean nothing else, so they are read too.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Literal

from fsm_call import limits
from fsm_call.compiler.regex.tree import (
    EMPTY,
    SCALARS,
    Chars,
    Concat,
    Node,
    Ranges,
    Repeat,
    common,
    concat,
    inverted,
    merged,
    one_of,
    union,
)


class PatternError(ValueError):
    """A pattern that is malformed, or that no finite automaton can check."""


@dataclass(slots=True, eq=False)
class Anchor(Node):
    kind: Literal["^", "$", "b", "B"]


@dataclass(slots=True, eq=False)
class Lookahead(Node):
    item: Node
    negated: bool


START, END = Anchor("^"), Anchor("$")
WORD: Ranges = ((48, 57), (65, 90), (95, 95), (97, 122))
_LINE_ENDS = one_of("\n\r\u2028\u2029").ranges
_SPACES = merged([*one_of("\t\v\f \xa0\u1680\u202f\u205f\u3000\ufeff").ranges, (0x2000, 0x200A), *_LINE_ENDS])
_CLASSES: dict[str, Ranges] = {"d": ((48, 57),), "w": WORD, "s": _SPACES}
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_QUANTIFIER = r"([*+?])\??|\{([0-9]+)(,([0-9]*))?\}\??"


def parse(pattern: str) -> Node:
    if len(pattern) > limits.PATTERN_LENGTH:
        raise PatternError(f"is longer than the limit of {limits.PATTERN_LENGTH:,} characters")
    parser = _Parser(pattern)
    tree = parser.alternatives(0)
    if parser.position < len(pattern):
        raise parser.error("an unmatched ')'")
    return tree


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.DOTALL)


class _Parser:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.position = 0
        self.flags = ""

    def error(self, what: str) -> PatternError:
        return PatternError(f"has {what} at character {min(self.position + 1, len(self.pattern))}")

    def peek(self, expression: str) -> re.Match[str] | None:
        return _compiled(expression).match(self.pattern, self.position)

    def take(self, expression: str) -> re.Match[str] | None:
        if found := self.peek(expression):
            self.position = found.end()
        return found

    def alternatives(self, depth: int) -> Node:
        if depth > limits.PATTERN_NESTING:
            raise self.error(f"groups nested past the limit of {limits.PATTERN_NESTING}")
        options = []
        while True:
            parts: list[Node] = []
            while not self.peek(r"[|)]|\Z"):
                term = self.term(depth)
                parts += term.parts if isinstance(term, Concat) else [term]
            options.append(concat(*parts))
            if not self.take(r"\|"):
                classes = [own.ranges for own in options if isinstance(own, Chars)]
                return Chars(merged(sum(classes, ()))) if len(classes) == len(options) > 1 else union(options)

    def term(self, depth: int) -> Node:
        if anchor := self.take(r"[$^]|\\[AbBzZ]"):
            return {"^": START, "A": START, "b": Anchor("b"), "B": Anchor("B")}.get(anchor[0][-1], END)
        if flags := self.take(r"\(\?([isu]+)\)"):  # they hold to the end of their group
            self.flags += flags[1]
            return EMPTY
        atom = self.atom(depth)
        if not (count := self.take(_QUANTIFIER)):
            return atom
        if count[1]:
            return Repeat(atom, int(count[1] == "+"), 1 if count[1] == "?" else None)
        if max(len(count[2]), len(count[4] or "")) > 9:
            raise self.error("a count of over nine digits")
        least = int(count[2])
        most = int(count[4]) if count[4] else None if count[3] else least
        if most is not None and most < least:
            raise self.error("a count whose bounds are out of order")
        return Repeat(atom, least, most)

    def atom(self, depth: int) -> Node:
        if self.peek(_QUANTIFIER):
            raise self.error("nothing to repeat")
        if self.peek(r"\(\?<[=!]"):
            raise self.error("a lookbehind")
        if group := self.take(r"\((?:\?([:=!])|\?P?<[^\W\d][\w$]*>|\?([is]*)-?([is]*):|(?!\?))"):
            outer = self.flags
            self.flags = "".join(set(outer + (group[2] or "")) - set(group[3] or ""))
            inner, self.flags = self.alternatives(depth + 1), outer
            if not self.take(r"\)"):
                raise self.error("an unclosed group")
            return Lookahead(inner, group[1] == "!") if group[1] in ("=", "!") else inner
        if self.peek(r"\(\?P="):
            raise self.error("a backreference")
        if self.peek(r"\("):
            raise self.error("a kind of group that is not supported")
        if self.take(r"\."):
            return Chars(SCALARS if "s" in self.flags else inverted(_LINE_ENDS))
        if opening := self.take(r"\[\^?"):
            members = self.class_members()
            return Chars(inverted(members) if opening[0] == "[^" else common(members, SCALARS))
        return Chars(common(self.ranges_of(self.character()), SCALARS))

    def ranges_of(self, member: int | Ranges, last: int | None = None) -> Ranges:
        """Of a class, a character, or those from it to `last`."""
        if not isinstance(member, int):
            return member
        low, high = member, member if last is None else last
        alike = (own for own in _cases() if any(low <= code <= high for code in own)) if "i" in self.flags else ()
        return merged([(low, high), *((code, code) for own in alike for code in own)])

    def class_members(self) -> Ranges:
        members: list[tuple[int, int]] = []
        while not self.take(r"\]"):
            first = self.character()
            if not self.take(r"-(?!\])"):
                members += self.ranges_of(first)
                continue
            last = self.character()
            if not (isinstance(first, int) and isinstance(last, int)):  # [\w-.] has a literal hyphen
                members += [*self.ranges_of(first), (45, 45), *self.ranges_of(last)]
            elif first <= last:
                members += self.ranges_of(first, last)
            else:
                raise self.error("a range whose ends are out of order")
        return merged(members)

    def character(self) -> int | Ranges:
        if plain := self.take(r"[^\\]|\\[^0-9A-Za-z]"):
            return ord(plain[0][-1])
        if named := self.take(r"\\([dwsDWS])|\\([pP])\{([A-Za-z0-9_=]+)\}"):
            ranges = _CLASSES[named[1].lower()] if named[1] else _property(named[3])
            if ranges is None:
                raise self.error(f"the unknown Unicode property {named[3]}")
            return inverted(ranges) if (named[1] or named[2]).isupper() else ranges
        if control := self.take(r"\\([tnvfr])|\\c([A-Za-z])"):
            return _CONTROLS[control[1]] if control[1] else ord(control[2]) % 32
        if fixed := self.take(r"\\b|\\0(?![0-9])"):
            return 8 if fixed[0] == r"\b" else 0
        if pair := self.take(r"\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})"):
            return ord(bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"))
        if code := self.take(r"\\x([0-9a-fA-F]{2})|\\u([0-9a-fA-F]{4})|\\u\{0*((?:10|[0-9a-fA-F])?[0-9a-fA-F]{1,4})\}"):
            return int(code[1] or code[2] or code[3], 16)
        if self.peek(r"\\[1-9k]"):
            raise self.error("a backreference")
        raise self.error("an unknown escape" if self.peek(r"\\") else "an unclosed class")


@cache
def _cases() -> list[list[int]]:
    """The groups of characters that differ only in their case."""
    groups = defaultdict(list)
    for char in map(chr, range(0x1F000)):
        groups[(upper if len(upper := char.upper()) == 1 else char).lower()].append(ord(char))
    return [group for group in groups.values() if len(group) > 1]


@cache
def _property(name: str) -> Ranges | None:
    import regex  # only \p needs Unicode's tables

    # The library reads a bare "digit" or "punct" as a POSIX class; ECMA-262 means the category.
    name = {"digit": "Nd", "punct": "P"}.get(name, name)
    try:
        runs = regex.compile(rf"\p{{{name}}}+")
    except regex.error:
        return None
    return tuple((run.start(), run.end() - 1) for run in runs.finditer("".join(map(chr, range(0x110000)))))
