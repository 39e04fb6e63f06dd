"""Precedents: examples that decide the requests which match them, with no model.

A precedent holds a digest of its wording, and where its values stand in that, so a bundle can ship it without the text.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.tagger.filling import Filler, Finding
from fsm_call.encoder.tagger.slots import READ, slots_by_schema, values_at
from fsm_call.judging.account import used_spans
from fsm_call.judging.findings import Functions
from fsm_call.proposal import Argument, Proposal, Span, extent, overlap
from fsm_call.values.evidence import Evidence, folded
from fsm_call.values.kinds import field_of, kind_of, leaves, parameter_at
from fsm_call.values.names import names_of
from fsm_call.values.setting import Setting


class Precedent(NamedTuple):
    """What to do with one wording."""

    name: str | None  # None for no command
    places: Sequence[Sequence[Sequence[int]]] = ()  # for each slot, the first and the last piece of each of its spans
    read: Sequence[str] = ()  # the parameters whose values come from those
    constants: Mapping[str, Any] = {}
    day: str = ""  # the only one on which it holds, since a constant is a date that code can't count from now
    takers: str = ""  # for no command, a digest of the parameters that could take each of its values


Precedents = Mapping[str, Precedent]  # by the digest of a wording


def _digest(parts: Iterable[Any]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()[:24]


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", folded(text)))


class Wording:
    """A text as pieces: its words and symbols, with each date, amount or name of an enum as one."""

    def __init__(self, said: Evidence, functions: Functions) -> None:
        self.said, self._functions = said, functions
        self._enums = {
            f"{name}.{parameter.name}": functions.lists.get(name, {}).get(parameter.name) or parameter.names
            for name, function in functions.signatures.items()
            for parameter in function.parameters
        }
        found = [mention.span for mention in said.mentions if not (mention.is_incidental or mention.is_derived)]
        for names in filter(None, set(self._enums.values())):
            found += [name.span for name in names_of(names).mentioned_in(said.text)]
        self.values = list[Span]()
        for span in sorted(found):
            is_joined = bool(self.values and overlap(self.values[-1], span))
            self.values.append(extent([self.values.pop(), span]) if is_joined else span)
        words = [
            word.span()
            for word in re.finditer(r"\d[\d.,:]*\d|\w+|\S", said.text)
            if not unicodedata.category(word[0][0]).startswith("P") or word[0][0] in "#%&@/*_"
            if not any(overlap(word.span(), span) for span in self.values)
        ]
        self.pieces = sorted(words + self.values)

    def _text(self, span: Span) -> str:
        return folded(self.said.text[slice(*span)])

    @property
    def exact(self) -> str:
        return _digest(map(self._text, self.pieces))

    @property
    def general(self) -> str:
        """The same for any other values in the places of its own."""
        return _digest(None if span in self.values else self._text(span) for span in self.pieces)

    @property
    def plain_words(self) -> set[str]:
        return {word for span in self.pieces if span not in self.values for word in words_of(self._text(span))}

    @cached_property
    def takers(self) -> str:
        """A digest of what can take its values. "Set it to 90" may be no command only because nothing takes 90."""
        found = []
        for name, function in self._functions.signatures.items():
            for parameter in function.parameters:
                spans = [source.span for source in self.said.sources(parameter)]
                names = self._enums[f"{name}.{parameter.name}"]
                spans += [own.span for own in names_of(names).mentioned_in(self.said.text)] if names else []
                places = [place for place, value in enumerate(self.values) if any(overlap(value, s) for s in spans)]
                found += [(name, parameter.name, places)] * bool(places)
        return _digest(sorted(found))

    def place_of(self, span: Span) -> list[int]:
        inside = [place for place, piece in enumerate(self.pieces) if overlap(piece, span)]
        return inside[:1] + inside[-1:]

    def filled(self, name: str, places: Sequence[Sequence[Sequence[int]]]) -> Proposal:
        function = self._functions.signatures[name]
        findings = [
            Finding(slot, READ, 1.0, spans, 1.0, [0.0] * len(slot.constants))
            for slot, own in zip(slots_by_schema(function), places, strict=False)
            if (spans := [extent([self.pieces[first], self.pieces[last]]) for first, last in own])
        ]
        return Filler(function, self.said, self._functions.lists.get(name, {})).propose(findings, lambda _: False)[0]


def precedents_of(examples: Iterable[Example], functions: Functions, setting: Setting) -> dict[str, Precedent]:
    """A later example overrules an earlier one."""
    found = dict[str, Precedent]()
    for example in examples:
        if example.origin == "alone" and len(example.calls) <= 1:
            found.update(_precedents(example, functions, setting))
    return found


def _precedents(example: Example, functions: Functions, setting: Setting) -> Iterator[tuple[str, Precedent]]:
    said = Evidence(example.prompt, setting.at(example.now) if example.now else setting)
    wording = Wording(said, functions)
    if not example.calls:
        yield from ((key, Precedent(None, takers=wording.takers)) for key in (wording.general, wording.exact))
        return
    (call,), places = example.calls, []
    if not (function := functions.signatures.get(call.name)):
        return
    for slot in slots_by_schema(function):
        parameter = parameter_at(function.parameters, slot.path)
        given = [value for value in values_at(call.parameters, slot.path) if isinstance(value, str | int | float)]
        sources = [said.find(value, parameter) for value in given if not isinstance(value, bool)]
        if given and not any(sources):  # it may rest on another value, as an end on its start's day
            sources = [*said.sources(parameter)[-1:]]
        places.append([place for source in sources if source and (place := wording.place_of(source.span))])
    filled = wording.filled(call.name, places)
    dates = {
        key
        for key, value in call.parameters.items()
        for _, inner in leaves(value, field_of(function.parameters, key))
        if (kind := kind_of(inner)) and kind.sort in ("date", "datetime")
    }
    read = {
        key: argument
        for key, argument in filled.arguments.items()
        if key in call.parameters and not argument.is_ambiguous
        if argument.value == call.parameters[key] or (key in dates and not example.now)
    }
    constants = {key: value for key, value in call.parameters.items() if key not in read}
    day = said.setting.now.date().isoformat() if dates & constants.keys() else ""
    if day and not example.now:  # nothing tells on which day it was right
        return
    yield wording.exact, (precedent := Precedent(call.name, places, list(read), constants, day))
    used = used_spans([Proposal(call.name, read)])
    if not day and all(any(overlap(value, span) for span in used) for value in wording.values):
        yield wording.general, precedent


def recalled(wording: Wording, precedents: Precedents, functions: Functions) -> list[Proposal] | None:
    """The call that a precedent gives, or an empty list for no command. None if there is no precedent."""
    if not (precedent := (exact := precedents.get(wording.exact)) or precedents.get(wording.general)):
        return None
    if precedent.name is None:
        return [] if exact or precedent.takers == wording.takers else None
    if precedent.name not in functions.signatures or precedent.day not in ("", f"{wording.said.setting.now:%F}"):
        return None
    filled = wording.filled(precedent.name, precedent.places)
    if not filled.arguments.keys() >= set(precedent.read):
        return None
    arguments = {key: filled.arguments[key]._replace(source="example") for key in precedent.read}
    arguments |= {key: Argument(value, 1.0, "example") for key, value in precedent.constants.items()}
    proposal = Proposal(precedent.name, arguments, source="example")
    return [proposal] if functions.accepts(proposal.name, proposal.values) else None
