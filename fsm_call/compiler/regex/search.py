"""Turn a pattern, which is a search with assertions, into the plain language of the texts it finds.

Anchors and lookaheads at the ends are rewritten. Any others go through derivatives: what remains
to be matched after a character is a formula over continuations, and each formula is a state.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from fsm_call import limits
from fsm_call.compiler.regex.ecma import END, START, WORD, Anchor, Lookahead, PatternError, parse
from fsm_call.compiler.regex.tree import (
    ANY_TEXT,
    EMPTY,
    SCALARS,
    Chars,
    Concat,
    Intersect,
    Node,
    Repeat,
    TooLarge,
    Union,
    children,
    common,
    concat,
    crawl,
    merged,
    union,
)


class _Not(NamedTuple):
    formula: "_Formula"


_Rest = tuple[tuple[Node, int], ...]  # nodes yet to match, each with its repetitions so far
_Formula = frozenset[frozenset[_Rest | _Not]]  # an "or" of "and"s
_TRUE: _Formula = frozenset([frozenset()])
_FALSE: _Formula = frozenset()
_OUTSIDE = -1  # the character before the start and after the end
_STEPS = 1_000_000


class Pattern:
    def __init__(self, source: str | Node) -> None:
        self._tree = parse(source) if isinstance(source, str) else source

    @cached_property
    def language(self) -> Node:
        """All the texts in which the pattern finds a match."""
        try:
            return _rewritten(self._tree, at_start=False) or self._graph()
        except (TooLarge, RecursionError):
            raise PatternError(f"needs more than the limit of {limits.GRAPH_STATES:,} states") from None

    def finds(self, text: str) -> bool:
        stepper, formula = _Stepper(), self._start()
        try:
            for before, char in pairwise([_OUTSIDE, *map(ord, text), _OUTSIDE]):
                formula = stepper.step(formula, before, char)
        except (TooLarge, RecursionError):
            raise PatternError(f"takes more than the limit of {_STEPS:,} steps to match") from None
        return formula == _TRUE

    def with_lengths_apart(self, is_exact: bool) -> tuple[int, int | None, Node]:
        """Bounds on the length, and a language without them. A count over the whole text would multiply the states.

        Such a count is the `X{m,n}$`, of one class, that follows `^` and any lookaheads, or that is one of those.
        Unless `is_exact`, a lookahead's `X{m,n}c?$` is narrowed to that too.
        """
        parts, runs = list(self._tree.parts) if isinstance(self._tree, Concat) else [], list[Repeat]()

        def uncounted(rest: Sequence[Node], is_ahead: bool = False) -> Sequence[Node]:
            match rest:
                case [Repeat(Chars()) as run, end] if end is END:
                    runs.append(run)
                    return [Repeat(run.item), END]
                case [Repeat(Chars()) as run, Repeat(Chars(), 0, 1), end] if end is END and is_ahead and not is_exact:
                    return uncounted([run, END])
                case [first, *others] if first is START:
                    return [first, *uncounted(others, is_ahead)]
                case [Lookahead(Concat(inner), False), *others]:
                    return [Lookahead(concat(*uncounted(inner, True)), False), *uncounted(others)]
                case [Lookahead() as first, *others]:
                    return [first, *uncounted(others)]
            return rest

        if parts and isinstance(parts[0], Lookahead) and children(parts[0].item)[:1] == (START,):
            parts = [START, *parts] if isinstance(parts[0].item, Concat) and not parts[0].negated else parts
        if parts and isinstance(last := parts[-1], Repeat) and last.most not in (None, last.least):
            # A search is content with the fewest.
            return Pattern(concat(*parts[:-1], Repeat(last.item, last.least, last.least))).with_lengths_apart(is_exact)
        tree = concat(*uncounted(parts)) if parts[:1] == [START] else self._tree
        if not runs:
            return 0, None, self.language
        most = min((run.most for run in runs if run.most is not None), default=None)
        return max(run.least for run in runs), most, Pattern(tree).language

    def _start(self) -> _Formula:
        return frozenset([frozenset([((ANY_TEXT, 0), (self._tree, 0))])])

    def _graph(self) -> Node:
        # Characters that no class tells apart take the same edges.
        sets = list({WORD, *(node.ranges for node in _walk(self._tree) if isinstance(node, Chars))})
        cuts = sorted({end for ranges in (*sets, SCALARS) for low, high in ranges for end in (low, high + 1)})
        stepper = _Stepper()
        alike = defaultdict(list)
        for low, high in common(tuple((low, end - 1) for low, end in pairwise(cuts)), SCALARS):
            stepper.spend(len(sets))
            alike[tuple(_has(ranges, low) for ranges in sets)].append((low, high))

        def moves(state: tuple[_Formula, int]) -> Iterator[tuple[Node, tuple[_Formula, int]]]:
            targets: dict[tuple[_Formula, int], list[tuple[int, int]]] = defaultdict(list)
            for ranges in alike.values():
                char = ranges[0][0]
                if formula := stepper.step(*state, char):
                    targets[formula, ord("a" if _has(WORD, char) else " ")] += ranges
            return ((Chars(merged(ranges)), target) for target, ranges in targets.items())

        return crawl((self._start(), _OUTSIDE), moves, lambda state: stepper.step(*state, _OUTSIDE) == _TRUE)


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for child in (node.item,) if isinstance(node, Lookahead) else children(node):
        yield from _walk(child)


def _has(ranges: tuple[tuple[int, int], ...], char: int) -> bool:
    return any(low <= char <= high for low, high in ranges)


def _rewritten(tree: Node, at_start: bool) -> Node | None:
    """The language of a search whose assertions all stand at the ends, or None."""
    if isinstance(tree, Union):
        options = [_rewritten(option, at_start) for option in tree.options]
        return None if None in options else union(filter(None, options))
    parts = list(tree.parts) if isinstance(tree, Concat) else [tree]
    lookaheads: list[tuple[Node | None, bool]] = []
    while parts and (parts[0] is START or (at_start and isinstance(parts[0], Lookahead))):
        at_start, first = True, parts.pop(0)
        if isinstance(first, Lookahead):
            lookaheads.append((_rewritten(first.item, at_start=True), first.negated))
    at_end = bool(parts) and parts[-1] is END
    body = concat(*parts[: len(parts) - at_end])
    if any(isinstance(node, Anchor | Lookahead) for node in _walk(body)) or any(not item for item, _ in lookaheads):
        return None
    whole = concat(EMPTY if at_start else ANY_TEXT, body, EMPTY if at_end else ANY_TEXT)
    keep = tuple(item for item, negated in lookaheads if item and not negated)
    drop = tuple(item for item, negated in lookaheads if item and negated)
    return Intersect((whole, *keep), drop) if lookaheads else whole


class _Stepper:
    """Takes derivatives within a fixed allowance of work."""

    def __init__(self) -> None:
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _STEPS:
            raise TooLarge

    def step(self, formula: _Formula, before: int, char: int) -> _Formula:
        result: set[frozenset[_Rest | _Not]] = set()
        for clause in formula:
            product = _TRUE
            for term in clause:
                if isinstance(term, _Not):
                    product = self._both(product, _negated(self.step(term.formula, before, char)))
                else:
                    product = self._both(product, self._advance(term, before, char, frozenset()))
            result |= product
        return _TRUE if frozenset() in result else frozenset(result)

    def _both(self, first: _Formula, second: _Formula) -> _Formula:
        self.spend(len(first) * len(second))
        return frozenset(a | b for a in first for b in second)

    def _advance(self, rest: _Rest, before: int, char: int, loops: frozenset[_Rest]) -> _Formula:
        """`loops` holds the repeats entered at this position, so that an empty one ends."""
        self.spend(1 + len(rest) // 16)
        if not rest:
            return _TRUE
        (node, done), after = rest[0], rest[1:]
        ways: list[_Rest] = [after]
        match node:
            case Chars(ranges):
                return frozenset([frozenset([after])]) if _has(ranges, char) else _FALSE
            case Concat(parts):
                ways = [tuple((part, 0) for part in parts) + after]
            case Union(options):
                ways = [((option, 0), *after) for option in options]
            case Repeat(item, least, most):
                ways = [after] if done >= least else []
                if done != most and rest not in loops:
                    ways.append(((item, 0), (node, min(done + 1, least) if most is None else done + 1), *after))
                    loops |= {rest}
            case Anchor(kind):
                edge = _has(WORD, before) != _has(WORD, char)
                if not {"^": before == _OUTSIDE, "$": char == _OUTSIDE, "b": edge, "B": not edge}[kind]:
                    return _FALSE
            case Lookahead(item, negated):
                ahead = self._advance(((item, 0),), before, char, frozenset())
                return self._both(_negated(ahead) if negated else ahead, self._advance(after, before, char, loops))
        return frozenset().union(*(self._advance(way, before, char, loops) for way in ways))


def _negated(formula: _Formula) -> _Formula:
    if frozenset() in formula:
        return _FALSE
    return frozenset([frozenset([_Not(formula)])]) if formula else _TRUE
