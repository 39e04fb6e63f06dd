"""An automaton as a constraint on a model that writes calls in a notation of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from fsm_call.compiler.tokens.vocabulary import BEGIN, CHILDREN, LABEL, OWN_END, Vocabulary
from fsm_call.decoding.constraint import CANDIDATES, REMEMBERED, CallChoice, Move, Shortcuts, Start, favourite, finite
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.decoding.scanner import NAMED, is_in_a_value
from fsm_call.decoding.syntax.notations import Notation
from fsm_call.decoding.syntax.reading import Reading
from fsm_call.models.protocol import Floats, Ids, LogitsQuery, Scores

if TYPE_CHECKING:  # it imports numba
    from fsm_call.compiler.tokens.matcher import Cursor

_TRIED = 32  # of the best tokens in free text, before the whole mask is worked out
_MARKED = re.compile(rb"""[\x00-\x1f"'\\<>=\],)]""")  # any other token means the same in every syntax's strings


class NotatedChoice(CallChoice):
    def __init__(self, constraint: NotatedConstraint, reading: Reading, text: bytes) -> None:
        """`text` is one JSON that leads here."""
        self.reading, self.text, self.cursor = reading, text, reading.cursor
        self.moves: dict[int, Move] = {}
        self._constraint, self._vocabulary = constraint, constraint.codec.vocabulary

    @cached_property
    def _is_wide(self) -> bool:
        return any(thread.takes_free_text for thread in self.reading.ready)

    @cached_property
    def _ids(self) -> Ids:
        """Every allowed token, in order."""
        free = [thread for thread in self.reading.ready if thread.takes_free_text]
        others = self.reading.narrowed([thread for thread in self.reading.ready if not thread.takes_free_text])
        found, marked = [np.fromiter(_tokens_below(0, others, self._vocabulary), np.int32)], _marked(self._vocabulary)
        found += [np.setdiff1d(thread.cursor.allowed(), marked, assume_unique=True) for thread in free]
        found += [np.fromiter(filter(self.allows, marked.tolist()), np.int32)] if free else []
        return np.unique(np.concatenate(found))

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        """Past the name it takes the whole head, which shows where the mask overrules the model."""
        is_whole = self._is_wide or not self._constraint.shortcuts.sparse_head or bool(NAMED.match(self.text))
        return LogitsQuery(place, np.empty(0, np.int32) if is_whole else self._ids, is_whole)

    def forbidden_favourite(self, scores: Scores) -> int | None:
        token = favourite(scores) if self.reading.place.part == "value" else None
        return None if token is None or self.allows(token) else token

    def candidates(self, scores: Scores) -> list[tuple[float, int]]:
        if self._is_wide:
            logits = finite(scores[1])
            best = np.argpartition(logits, -min(_TRIED, len(logits)))[-_TRIED:]
            ranked = sorted(zip((-logits[best]).tolist(), best.tolist(), strict=True))
            if found := list(islice((entry for entry in ranked if self.allows(entry[1])), CANDIDATES)):
                return found
        ids, logits = self.allowed(scores)
        order = np.argsort(costs := -finite(logits), kind="stable")[: CANDIDATES if self._is_wide else None]
        return list(zip(costs[order].tolist(), ids[order].tolist(), strict=True))

    def allowed(self, scores: Scores) -> tuple[Ids, Floats]:
        listed, logits = scores
        return (self._ids, logits[self._ids]) if listed is None else (listed, logits.copy())

    def allows(self, token: int) -> bool:
        return token in self.moves or bool((text := self._vocabulary.text([token])) and self.reading.after(text))

    def says(self, token: int) -> bytes:
        return self.reading.meaning(self._vocabulary.text([token]))

    def move(self, token: int) -> Move:
        if token not in self.moves:
            reading = self.reading.after(self._vocabulary.tokens[token])
            assert reading
            run = self._constraint.run(reading, self.text)
            self.moves[token] = run._replace(tokens=(token, *run.tokens))
        return self.moves[token]

    def may_close(self, written: bytes) -> bool:
        first = self.reading.threads[0]
        return bool(NAMED.match(written + first.json + first.cursor.forced()))

    def closing(self, longest: int | None = None) -> bytes | None:
        first = self.reading.threads[0]
        closing = first.cursor.closing() if longest is None else first.cursor.closing_within(longest)
        return None if closing is None else first.json + closing

    def tokens_for(self, text: bytes) -> tuple[int, ...] | None:
        difference = self.reading.difference(text)
        return difference and self._constraint.codec.exact(self.reading.notation.unmerged(difference[0]))

    def resume(self, added: bytes, text: bytes) -> Start:
        return self._constraint.start(text, *self.reading.difference(added) or ())


class NotatedConstraint:
    def __init__(self, start: Cursor, notation: Notation, codec: Codec, shortcuts: Shortcuts) -> None:
        self.codec, self.shortcuts = codec, shortcuts
        self._start, self._notation = start, notation
        self._choices: dict[tuple[object, ...], NotatedChoice] = {}
        self._remembered = 0

    @cached_property
    def opened(self) -> Start:
        written = self._notation.write(opening := OPENING.encode())[1]
        return self.start(opening, written.removeprefix(self._notation.unmerged(written)))

    def start(self, text: bytes, owed: bytes = b"", beyond: bytes = b"") -> Start:
        """After this JSON, of which the model has yet to write `owed`, or has written more."""
        (cursor := self._start.copy()).advance_text(text)
        reading = Reading.at(self._notation, cursor, self._notation.write(text)[0], owed)
        reading = reading.after(beyond) or reading
        return Start((), NotatedChoice(self, reading, text), self.run(reading, text))

    def ending(self, last: Move, tail: str) -> list[int]:
        close, chosen = self._notation.close, self.codec.vocabulary.text(last.tokens)
        rest = tail.encode().removeprefix(close)
        if last.unfed:
            return [
                *last.tokens,
                *self.codec.continuation(self.codec.shield(last.unfed[:-1].decode(errors="ignore")) + rest.decode()),
            ]
        return [*last.tokens, *self.codec.continuation(rest[1:].decode())] if rest[:1] == chosen[-1:] else []

    def run(self, reading: Reading, text: bytes) -> Move:
        """The forced run from a reading whose settled JSON is `text`."""
        self._remembered += 1
        if self._remembered > REMEMBERED:
            for remembered in self._choices.values():
                remembered.moves.clear()
            self._choices, self._remembered = {}, 0
        # Inside a value the model is always asked, since it may want "Indiana" where the enum only has "India".
        is_asked = not self.shortcuts.forced_runs or is_in_a_value(text + reading.threads[0].json)
        forced, end = b"", reading
        while not all(thread.cursor.is_finished for thread in (end.threads if is_asked else end.ready)):
            followers = [] if is_asked else list(islice(end.followers(), 2))
            if len(followers) != 1:
                return self._up_to_a_choice(reading, text, forced, end)
            forced, end = forced + bytes([followers[0][0]]), followers[0][1]
        return Move((), end.ready[0].json, None, unfed=forced + end.ready[0].owed)

    def _up_to_a_choice(self, reading: Reading, text: bytes, forced: bytes, end: Reading) -> Move:
        """The model chooses from the first token on that could also reach past the forced text."""
        tokens, length, vocabulary = list[int](), 0, self.codec.vocabulary
        for token in self.codec.exact(forced):
            if _reaches_past(forced[length:], end, vocabulary):
                break
            tokens.append(token)
            length += len(vocabulary.tokens[token])
        settled, reading = (reading.after(forced[:length]) or reading).settled()
        if (key := reading.key) not in self._choices:
            self._choices[key] = NotatedChoice(self, reading, text + settled)
        return Move(tuple(tokens), settled, self._choices[key])


def _children(node: int, vocabulary: Vocabulary) -> dict[int, int]:
    first, last = vocabulary.arrays.trie[node : node + 2, CHILDREN].tolist()
    return dict(zip(vocabulary.arrays.trie[first:last, LABEL].tolist(), range(first, last), strict=True))


def _tokens_below(node: int, reading: Reading, vocabulary: Vocabulary) -> Iterator[int]:
    """The allowed tokens that are longer than the text of a node of the trie, which has led to this reading."""
    children = _children(node, vocabulary)
    for byte in children.keys() & reading.likely_bytes if children else ():
        if after := reading.after(bytes([byte])):
            begin, end = vocabulary.arrays.trie[children[byte], [BEGIN, OWN_END]]
            yield from vocabulary.arrays.order[begin:end].tolist()
            yield from _tokens_below(children[byte], after, vocabulary)


def _reaches_past(text: bytes, end: Reading, vocabulary: Vocabulary) -> bool:
    node = 0
    for byte in text:
        if not (node := _children(node, vocabulary).get(byte, 0)):
            return False
    return next(_tokens_below(node, end, vocabulary), None) is not None


@lru_cache(maxsize=4)
def _marked(vocabulary: Vocabulary) -> Ids:
    return np.array([token for token, text in enumerate(vocabulary.tokens) if _MARKED.search(text)], np.int32)
