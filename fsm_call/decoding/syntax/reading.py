"""Read a model's own text as the JSON of a valid call, in every way that is still possible.

Where a bare string ends, or whether `5` is a number, may only show some bytes later. Each thread follows one way, and
what all of them agree on is settled.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from fsm_call.decoding.syntax.notations import JSON_WORDS, Notation, Place
from fsm_call.decoding.syntax.quoting import ESCAPE_BYTES, ESCAPED, Escaped

if TYPE_CHECKING:  # it imports numba
    from fsm_call.compiler.tokens.matcher import Cursor


class Step(NamedTuple):
    json: bytes
    own: bytes  # in the model's syntax
    place: Place  # after it


class Thread(NamedTuple):
    cursor: Cursor
    place: Place
    owed: bytes = b""  # of its last step, which the model has yet to write
    steps: tuple[Step, ...] = ()  # that aren't settled

    @property
    def json(self) -> bytes:
        return b"".join(step.json for step in self.steps)

    @property
    def takes_free_text(self) -> bool:
        quoting = self.place.quoting
        is_in_an_escape = isinstance(quoting, Escaped) and self.place.held
        return bool(quoting and not self.owed and not is_in_an_escape and self.cursor.is_wide)

    def after(self, step: Step, owed: bytes = b"") -> Thread | None:
        cursor = self.cursor.copy()
        return Thread(cursor, step.place, owed, (*self.steps, step)) if cursor.advance_text(step.json) else None


class Reading:
    def __init__(self, notation: Notation, cursor: Cursor, place: Place, threads: list[Thread]) -> None:
        """`cursor` and `place` are at the end of the settled JSON. A thread that ends a string goes first."""
        self.notation, self.cursor, self.place, self.threads = notation, cursor, place, threads

    @classmethod
    def at(cls, notation: Notation, cursor: Cursor, place: Place, owed: bytes) -> Reading:
        return cls(notation, cursor, place, [Thread(cursor, place, owed)])

    def narrowed(self, threads: list[Thread]) -> Reading:
        return Reading(self.notation, self.cursor, self.place, threads)

    @property
    def key(self) -> tuple[object, ...]:
        return self.cursor.key(), self.place, *((thread.owed, thread.steps) for thread in self.threads)

    @cached_property
    def ready(self) -> list[Thread]:
        """The threads, each led on until it waits for a byte of the model's."""
        return [further for thread in self.threads for further in self._led_on(thread)]

    def _led_on(self, thread: Thread) -> Iterator[Thread]:
        if thread.owed or thread.cursor.is_finished:
            yield thread
            return
        quoting = thread.place.quoting
        if quoting:
            following = b"" if thread.place.held.startswith(b"\\") else b'"'
        else:  # `5` is a number, unless it can only be a string
            following = bytes(sorted(thread.cursor.next_bytes(), key=ord('"').__eq__))
        for byte in (following[index : index + 1] for index in range(len(following))):
            for place, own in self.notation.ways(thread.place, byte):
                if further := thread.after(Step(JSON_WORDS[byte] if place.is_word else byte, own, place), own):
                    yield from self._led_on(further)
        if quoting:
            yield thread

    def after(self, text: bytes) -> Reading | None:
        reading = self
        for byte in text:
            found: dict[object, Thread] = {}
            for thread in filter(None, (_taking(thread, byte) for thread in reading.ready)):
                found.setdefault((thread.cursor.key(), thread.place, thread.owed), thread)
            if not found:
                return None
            reading = self.narrowed(list(found.values()))
        return reading

    def followers(self) -> Iterator[tuple[int, Reading]]:
        """Each byte that may come next, with what it leads to."""
        return ((byte, after) for byte in sorted(self.likely_bytes) if (after := self.after(bytes([byte]))))

    @cached_property
    def likely_bytes(self) -> set[int]:
        """Those that may come next, and a few more."""
        found = {thread.owed[0] for thread in self.ready if thread.owed}
        for thread in (thread for thread in self.ready if thread.place.quoting and not thread.owed):
            found |= set(own := thread.cursor.next_bytes()) | (ESCAPED if ord("\\") in own else set())
            if isinstance(thread.place.quoting, Escaped):
                found |= ESCAPE_BYTES if thread.place.held else set(b"\\")
        return found

    def settled(self) -> tuple[bytes, Reading]:
        """The JSON that no later byte can change, and the reading from there."""
        columns = zip(*(thread.steps for thread in self.threads), strict=False)
        steps = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
        while steps and steps[-1].place.held:
            steps.pop()
        if not steps:
            return b"", self
        (cursor := self.cursor.copy()).advance_text(text := b"".join(step.json for step in steps))
        threads = [thread._replace(steps=thread.steps[len(steps) :]) for thread in self.threads]
        return text, Reading(self.notation, cursor, steps[-1].place, threads)

    def difference(self, json: bytes) -> tuple[bytes, bytes] | None:
        """If this follows the settled JSON: what the model has yet to write, and what it has written beyond that."""
        first, wanted = self.threads[0], self.notation.write(json, self.place)[1]
        if not first.steps:
            return first.owed + wanted, b""
        written = b"".join(step.own for step in first.steps).removesuffix(first.owed)
        is_alike = wanted.startswith(written) or written.startswith(wanted)
        return (wanted[len(written) :], written[len(wanted) :]) if is_alike else None

    def meaning(self, text: bytes) -> bytes:
        """The likeliest JSON after the settled one, if the model writes this. It needn't be valid."""
        reading = self
        while text and (after := reading.after(text[:1])):
            reading, text = after, text[1:]
        notation, first, last = self.notation, reading.threads[0], reading.threads[-1]
        quoting, held = last.place.quoting, last.place.held
        if text and quoting and not last.owed and (end := quoting.ending_in(held + text)) is not None:
            inside = last.steps[: len(last.steps) - max(len(held) - end, 0)]
            return b"".join(step.json for step in inside) + b'",'
        if not text or first.owed or first.place.part != "value":
            return first.json
        quote = first.place.quoting.mark if first.place.quoting else b""
        if not first.place.depth and (quote or not first.place.quoting or notation.after_value):
            for json, own in ((b",", notation.after_value + notation.between), (b"}", notation.close)):
                if (quote + own).startswith(text[: len(quote) + 1]):
                    return first.json + b'"' * bool(first.place.quoting) + json
        return first.json + text.replace(b"'", b'"')


def _taking(thread: Thread, byte: int) -> Thread | None:
    if thread.owed or not (quoting := thread.place.quoting):
        return thread._replace(owed=thread.owed[1:]) if thread.owed and thread.owed[0] == byte else None
    read = quoting.read(thread.place.held, byte, thread.cursor)
    return thread.after(Step(read[0], bytes([byte]), thread.place._replace(held=read[1]))) if read else None
