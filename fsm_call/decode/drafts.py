"""Guess how a call goes on, so that one pass can verify several choices.

Guesses only save passes: the model still makes every choice. A guess is text, extended one value
or one key at a time, likeliest first, and then cut into the tokens that the decode loop would feed.
"""

import heapq
import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count

from fsm_call.decode.grammar import Choice, Grammar
from fsm_call.decode.spans import Spans, words_of
from fsm_call.decode.tape import Tree
from fsm_call.decode.values import Request, Scalar, scalars
from fsm_call.jsontext import spell
from fsm_call.tokens.matcher import Matcher

_WORTH_A_TOKEN = 0.012  # the chance of saving a pass that pays for one more token in this one
_TRIES = 80
_OPTIONS = 48
Options = list[tuple[bytes, float]]


class Drafter:
    def __init__(self, grammar: Grammar, request: Request, affinity: dict[str, float]) -> None:
        self._grammar = grammar
        self._affinity = affinity
        self._request = request

    @cached_property
    def _spans(self) -> Spans:
        return Spans(self._request)

    @cached_property
    def _words(self) -> frozenset[bytes]:
        return words_of(self._request.text)

    def at(self, choice: Choice, written: bytes) -> Callable[[Tree, int], None]:
        return lambda tree, room: self._plant(tree, room, choice, written)

    def _plant(self, tree: Tree, room: int, choice: Choice, written: bytes) -> None:
        order = count()
        heap = [(-1.0, next(order), b"", choice.matcher)]
        for _ in range(_TRIES):
            if not heap or tree.guesses >= room:
                return
            cost, _, text, matcher = heapq.heappop(heap)
            forced, matcher = matcher._forced(), matcher.copy()
            matcher._advance_text(forced)
            text += forced
            steps = list(self._steps(choice, text, matcher.is_finished))
            missing = tree.missing(tree.root, [token for tokens, _ in steps for token in tokens])
            if tree.guesses + missing > room or -cost < _WORTH_A_TOKEN * missing:
                continue
            place = tree.root
            for tokens, reached in steps:
                place = tree.grow(place, tokens, reached)
            for addition, chance in () if matcher.is_finished else self._options(written + text, matcher):
                ahead = matcher.copy()
                if -cost * chance >= _WORTH_A_TOKEN and ahead._advance_text(addition):
                    heapq.heappush(heap, (cost * chance, next(order), text + addition, ahead))

    def _steps(self, choice: Choice, text: bytes, is_whole: bool) -> Iterator[tuple[tuple[int, ...], Choice]]:
        """The tokens up to each later choice, if the model writes this text."""
        grammar = self._grammar
        # A closing mark would merge with whatever follows it, which isn't known yet.
        unsettled = not is_whole and text.endswith((b'"', b"]", b"}")) and not text.endswith((b' "', b'["', b'{"'))
        while text:
            tokens = grammar.language.exact(text)
            if not tokens or (unsettled and len(tokens) == 1) or not grammar.allows(choice, tokens[0]):
                return
            move = grammar.move(choice, tokens[0])
            if move.choice is None or not text.startswith(move.text):
                return
            choice, text = move.choice, text[len(move.text) :]
            yield move.tokens, choice

    def _options(self, text: bytes, matcher: Matcher) -> Options:
        """Ways to finish the current value or key, with rough chances."""
        values = scalars(text)
        current = values[-1] if not values[-1].closed else None
        done = [value for value in values if value.closed and value.kind != "key" and value.path != (b"name",)]
        if current and current.path == (b"name",) and current.kind == "string":
            return self._names(current.text)
        listed = _endings(matcher, bool(current and current.kind in ("key", "string")))
        if current and current.kind == "string" and listed is None:
            return _fitting(matcher, self._spans.strings(current, done), 0.85)
        options = _scaled(self._listed(listed or [], current, done), 1.0)
        numbers = _fitting(matcher, self._spans.numbers(current, done), 0.9)
        if current and current.kind == "number":
            ends = not numbers or self._request.holds(current._replace(closed=True))
            return [*_scaled(options, 0.9 if ends else 0.1), *_scaled(numbers, 0.1 if ends else 0.85)]
        return [*_scaled(options, 0.3 if numbers else 1.0), *numbers]

    def _names(self, start: bytes) -> Options:
        spelled = {spell(name)[1:-1].encode(): score for name, score in self._affinity.items()}
        scores = {name: score for name, score in spelled.items() if name.startswith(start)}
        top = max(scores.values(), default=0.0)
        return _scaled(
            [(name[len(start) :] + b'"', math.exp(2.5 * (score - top))) for name, score in scores.items()], 0.95
        )

    def _listed(self, endings: list[bytes], current: Scalar | None, done: list[Scalar]) -> Options:
        """Favour what the request mentions, and another key while it has numbers that no value took."""
        start = current.text if current and current.kind != "number" else b""
        has_more = bool(self._spans.numbers(None, [*done, *filter(None, [current])], unused=True))
        options = []
        for ending in endings:
            words = words_of(start + ending)
            weight = 1 + 4 * len(words & self._words) / max(len(words), 1)
            options.append((ending, weight * (3 if has_more and ending == b"," else 1)))
        return options


def _endings(matcher: Matcher, in_string: bool) -> list[bytes] | None:
    """Every way to end the open string, or None if they are many. Outside one, each next byte but a digit's."""
    if not in_string:
        return [bytes([byte]) for byte in matcher._next_bytes() if byte not in b"0123456789+-.eE"]
    endings, pending = [], [(b"", matcher)]
    for text, at in pending:
        if len(pending) > 2 * _OPTIONS or at._is_wide:
            return None
        for byte in at._next_bytes():
            ahead = at.copy()
            if ahead._advance_text(bytes([byte])):
                forced = ahead._forced()
                longer = text + bytes([byte]) + forced
                if closed := re.match(rb'(?:[^"\\]|\\.)*"', longer):
                    endings.append(closed[0])
                elif ahead._advance_text(forced):
                    pending.append((longer, ahead))
    return endings


def _fitting(matcher: Matcher, options: Options, total: float) -> Options:
    best = sorted(options, key=lambda option: -option[1])[:_OPTIONS]
    return _scaled([option for option in best if matcher.copy()._advance_text(option[0])], total)


def _scaled(options: Options, total: float) -> Options:
    weight = sum(chance for _, chance in options)
    return [(text, total * chance / weight) for text, chance in options]
