"""From what a tagger found for each slot to its values. The tagger says which words, and code says what they mean."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from fsm_call.encoder.tagger.slots import DERIVED, READ, Slot, Unreadable, assemble, folded
from fsm_call.proposal import Argument, Proposal, Span, extent, label, overlap
from fsm_call.signature import Parameter, Signature, exact
from fsm_call.values.evidence import Evidence, Source, as_json
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import Kind, parameter_at
from fsm_call.values.linking import Lists, linked
from fsm_call.values.names import IsWord, contrasts, has_form_of, names_of


class Finding(NamedTuple):
    """What a tagger found for one slot."""

    slot: Slot
    option: int
    chance: float  # of the option, and of the spans where the value rests on them
    spans: list[Span]
    span_chance: float
    constants: list[float]  # the probability of each of the slot's

    @property
    def constant(self) -> int:
        """The index of the constant that it chose, or a negative number."""
        return self.option - self.slot.constant_option(0)


class _Part(NamedTuple):
    """One slot's value, or one item of it."""

    slot: Slot
    value: Any
    source: Source | None = None


class _Rejected(Exception):
    """The words are meant for the slot, and give no value that it takes."""


class Filler:
    """Fills the slots of one function, as it is defined now, from one request."""

    def __init__(self, function: Signature, request: Evidence, lists: Lists, is_reply: bool = False) -> None:
        self._function, self._whole, self._lists, self._is_reply = function, request, lists, is_reply
        self._request = request  # without its titles, once those are known
        self._is_word: IsWord = lambda _: False
        self._tagged: list[Span] = []

    def propose(self, findings: Sequence[Finding], is_word: IsWord) -> tuple[Proposal, set[str]]:
        """The proposal, and the parameters that the request gives in a way that only a language model can write."""
        parts, derived, rejected = list[_Part](), set[str](), dict[str, Span]()
        chances, options = dict[str, float](), dict[str, dict[str, float]]()
        self._tagged, self._is_word = [span for finding in findings for span in finding.spans], is_word
        self._request = self._whole.without(s for found in findings if self._is_text(found.slot) for s in found.spans)
        taken = list(self._tagged)
        for finding in findings:
            key, found, chance = finding.slot.parameter, list[_Part](), finding.chance
            try:
                found, chance = self._fill(finding, taken)
            except Unreadable:
                derived.add(key)
                rejected |= {key: extent(finding.spans)} if finding.spans else {}
            except _Rejected:
                rejected[key] = extent(finding.spans)
            parts += found
            taken += [part.source.span for part in found if part.source]
            chances[key] = chances.get(key, 1.0) * chance
            if len(finding.slot.path) == len(found) == 1 and (parameter := self._parameter(finding.slot)).is_closed:
                options[key] = _shares(finding, parameter, found[0].value, chance)
        # A constant for a whole parameter stands for all of its parts.
        whole = {part.slot.parameter for part in parts if not part.source and len(part.slot.path) == 1}
        parts = [part for part in parts if not (part.source and part.slot.parameter in whole)]
        parts.sort(key=lambda part: part.source.span if part.source else (-1, -1))
        arguments = {
            key: _argument(value, chances[key], [part.source for part in parts if part.slot.parameter == key])
            for key, value in assemble(part[:2] for part in parts).items()
            if key not in derived
        }
        literal = {finding.slot.parameter for finding in findings if finding.slot.takes_references}
        arguments = {
            key: a._replace(options=options.get(key, {}), is_literal=key in literal) for key, a in arguments.items()
        }
        absences = {key: chance for key, chance in chances.items() if key not in (*arguments, *derived, *rejected)}
        proposal = Proposal(self._function.name, arguments, absences, rejected=rejected, source="tagger")
        proposal = linked(self._function, proposal, self._whole, self._lists, self._is_reply)
        return proposal, derived - proposal.arguments.keys()

    def _parameter(self, slot: Slot) -> Parameter:
        return parameter_at(self._function.parameters, slot.path)

    def _names(self, slot: Slot) -> tuple[str, ...]:
        return self._lists.get(slot.parameter) or self._parameter(slot).names

    def _is_text(self, slot: Slot) -> bool:
        return slot.kind == "text" and not self._names(slot) and not slot.kind_for(self._parameter(slot))

    def _fill(self, finding: Finding, taken: list[Span]) -> tuple[list[_Part], float]:
        """A slot's values, and their probability."""
        slot, parameter, text = finding.slot, self._parameter(finding.slot), self._whole.text
        kind, constant, names = slot.kind_for(parameter), finding.constant, self._names(slot)
        either = max(finding.chance, finding.span_chance)
        keys = [" ".join(folded(text[slice(*span)])) for span in finding.spans]
        meant = [slot.synonyms[key] for key in keys if key in slot.synonyms]
        is_agreed = constant < 0 or meant == [slot.constants[constant]]
        is_read = kind and (kind.sort == "recurrence" or kind.is_moment) and self._has_source(finding, parameter, kind)
        if meant and len(meant) == len(keys) and is_agreed and not is_read and all(v in names for v in meant if names):
            return [_Part(slot, v, Source(v, span)) for v, span in zip(meant, finding.spans, strict=True)], either
        is_frequency = bool(kind and kind.sort == "recurrence")
        if names and (not kind or (is_frequency and not is_read)):
            return self._named(finding, names, taken)
        is_stale = constant >= 0 and kind and kind.is_moment and slot.constants[constant] not in (None, [], "")
        if kind and finding.spans and (constant < 0 or is_stale or is_frequency or slot.kind == "choice"):
            scale = slot.scales[finding.option - 2] if finding.option >= 2 and constant < 0 else 1
            with suppress(Unreadable):
                others = [span for span in self._tagged if span not in finding.spans]
                found = [self._read(slot, parameter, kind, span, scale, others) for span in finding.spans]
                return found, either if scale == 1 else finding.chance
            if constant < 0 or slot.kind == "choice":
                raise Unreadable
        if constant >= 0 and slot.kind == "number" and isinstance(slot.constants[constant], int | float):
            with suppress(Unreadable):  # a number that the request says goes before one that recurred in training
                return [self._only_one(slot, parameter, kind, taken)], finding.chance
        if constant >= 0 and not is_stale:
            return [_constant(finding)], finding.chance
        if finding.option == DERIVED or is_stale:
            return [self._only_one(slot, parameter, kind, taken)], finding.chance
        scale = 1 if finding.option == READ else slot.scales[finding.option - 2]
        spans = [_to_closing_quote(text, span) for span in finding.spans]
        values = [slot.read(text[slice(*span)], scale) for span in spans]
        return [_Part(slot, v, Source(v, span)) for v, span in zip(values, spans, strict=True)], finding.chance

    def _has_source(self, finding: Finding, parameter: Parameter, kind: Kind) -> bool:
        return any(overlap(s.span, span) for s in self._request.sources(parameter, kind) for span in finding.spans)

    def _read(
        self, slot: Slot, parameter: Parameter, kind: Kind, span: Span, scale: float, others: list[Span]
    ) -> _Part:
        """The reading that a span most overlaps. One past the bounds is kept, so that "900" isn't cut to fit."""
        if (around := self._whole.surroundings).is_pronoun((end := around.places(span)[1]) - 1, end):
            raise Unreadable
        unbounded = parameter._replace(numbers=(), choices=parameter.choices if kind.sort != "number" else ())
        is_claimed = any(overlap(mention.span, span) and mention.change for mention in self._request.mentions)
        # Read alone, "by 3" would pass for a level, and the 90 of "90 seconds" for minutes. So that comes last.
        for is_alone, candidate in product((False, True), (parameter, unbounded)):
            if is_alone:
                sources = [
                    source._replace(is_ambiguous=source.is_ambiguous or (is_claimed and kind.sort == "number"))
                    for source in self._whole.alone(span).sources(candidate, kind)
                ]
            else:
                every = self._request.sources(candidate, kind)
                sources = [source for source in every if overlap(source.span, span)]
                sources = sources or [source for source in every if any(overlap(own, span) for own in source.borrows)]
            if kind.unit and not is_alone:  # "2 hours and 5 minutes" is one duration, unless others take a part of it
                sources = [source for source in sources if not any(overlap(source.span, other) for other in others)]
            if sources:
                best = max(sources, key=lambda s: (overlap(s.span, span), *_standing(s)))
                value = best.value if scale == 1 or best.is_converted else as_json(exact(best.value) * exact(scale))
                rest = [source for source in sources if not overlap(source.span, best.span) and not source.is_derived]
                is_partial = any(source.span not in best.borrows for source in rest)
                return _Part(slot, value, best._replace(is_ambiguous=best.is_ambiguous or is_partial))
        if kind.sort == "digits":  # written in figures
            return _Part(slot, value := slot.read(self._whole.text[slice(*span)]), Source(value, span))
        raise Unreadable

    def _only_one(self, slot: Slot, parameter: Parameter, kind: Kind | None, taken: list[Span]) -> _Part:
        """The one date or measure that nothing else took, for a tagger that knows of a value and not of its place."""
        sources = self._request.sources(parameter, kind) if kind and kind.sort != "digits" else []
        free = [s for s in sources if not s.is_incidental and not any(overlap(s.span, span) for span in taken)]
        if len({source.span for source in free}) != 1 or slot.is_list:
            raise Unreadable
        if kind and kind.sort == "number":  # digits that were no span go into a sum
            is_figures = self._request.text[slice(*free[0].span)].isdecimal()
            if len(free) > 1 or (is_figures and not free[0].is_converted):
                raise Unreadable
        return _Part(slot, free[0].value, free[0])

    def _named(self, finding: Finding, offered: tuple[str, ...], taken: list[Span]) -> tuple[list[_Part], float]:
        """The names on offer may have changed since the training, so the request's words go before the constants."""
        slot, names, text = finding.slot, names_of(offered), self._request.text
        recalled = slot.constants[finding.constant] if finding.constant >= 0 else None
        others = [span for span in taken if span not in finding.spans]
        spelled = [name for name in names.mentioned_in(text) if not any(overlap(name.span, span) for span in others)]
        found = []
        for span in finding.spans:
            words, inside = text[slice(*span)], [name for name in spelled if overlap(name.span, span)]
            is_wider = any(name.span[0] < span[0] or span[1] < name.span[1] for name in inside)
            if not is_wider and (meant := names.match(words, self._is_word)):
                found.append(_name(slot, meant, span))
            elif len(inside) == 1 and _has_other_words(text, span, inside[0].span, self._parameter(slot)):
                found.append(_name(slot, inside[0].names, span, True))
            elif inside:  # the tagger may miss a word of a name, or take two names for one
                found += [_name(slot, name.names, name.span) for name in (inside if slot.is_list else inside[-1:])]
            elif recalled in offered and not names.are_people and not contrasts(words, str(recalled)):
                found.append(_name(slot, (str(recalled),), span))  # other words for it, as "lounge" may be
            else:
                raise _Rejected
        if found:
            is_recalled = [part.value for part in found] == [recalled]
            return found, max(finding.chance, 0.0 if is_recalled and not spelled else finding.span_chance)
        unseen = [name for name in spelled if not set(name.names) & set(slot.choices)]
        is_wanted = finding.option != READ or self._parameter(slot).is_required
        if unseen and not slot.is_list:
            part = _name(slot, unseen[0].names, unseen[0].span, len(unseen) > 1 or not is_wanted)
            return [part], 1.0 if is_wanted else 0.5
        if finding.option == DERIVED or (isinstance(recalled, str) and recalled not in offered):
            raise Unreadable
        if own := next((name for name in spelled if recalled in name.names), None):
            return [_name(slot, (str(recalled), *(n for n in own.names if n != recalled)), own.span)], finding.chance
        return [_constant(finding)] if finding.constant >= 0 else [], finding.chance


def _standing(source: Source) -> tuple[bool, ...]:
    """What ranks two readings of the same words. A bare "4" is an hour before it is a day."""
    return not source.is_incidental, not source.is_derived, not (source.mention and source.mention.half == "day")


def _name(slot: Slot, meant: tuple[str, ...], span: Span, is_doubtful: bool = False) -> _Part:
    rivals = meant if len(meant) > 1 else ()
    return _Part(slot, meant[0], Source(meant[0], span, bool(rivals) or is_doubtful, rivals=rivals))


def _has_other_words(text: str, span: Span, name: Span, parameter: Parameter) -> bool:
    """Whether a span has more than a name and small words, as "guest bedroom" has beside "bedroom".

    Words of the parameter's own name only say what it is, as in "a low priority".
    """
    own = spaced(parameter.name).lower().split()
    words = re.findall(r"\w{4,}", f"{text[span[0] : name[0]]} {text[name[1] : span[1]]}")
    return any(not any(has_form_of(word, other) for other in own) for word in words)


def _argument(value: Any, probability: float, sources: Sequence[Source | None]) -> Argument:
    if not (found := list(filter(None, sources))):
        return Argument(value, probability, "tagger")
    if not isinstance(value, list | dict):
        return found[0].argument(probability, "tagger")._replace(value=value)
    return Argument(
        value,
        probability,
        "tagger",
        extent([source.span for source in found]),
        is_ambiguous=any(source.is_ambiguous for source in found),
        items=tuple((source.span, source.value) for source in found),
        rivals=next((source.rivals for source in found if source.rivals), ()),
    )


def _to_closing_quote(text: str, span: Span) -> Span:
    """A question mark inside quotes belongs to the quoted words."""
    start, end = span
    rest = re.match(r'[?!]+(?=["”])', text[end:]) if text[:start].endswith(('"', "“")) else None
    return (start, end + rest.end()) if rest else span


def _constant(finding: Finding) -> _Part:
    slot = finding.slot
    return _Part(
        slot.model_copy(update={"path": slot.path[:1]}) if slot.is_list else slot, slot.constants[finding.constant]
    )


def _shares(finding: Finding, parameter: Parameter, value: Any, chance: float) -> dict[str, float]:
    """The probability of each choice: the value has its chance, and the others share the rest by the tagger's ranks."""
    known = dict(zip(map(label, finding.slot.constants), finding.constants, strict=True))
    rivals = {name: known.get(name, 0.0) + 1e-12 for name in map(label, parameter.choices) if name != label(value)}
    total = sum(rivals.values())
    return {
        name: (1 - chance) * rivals[name] / total if name in rivals else chance if rivals else 1.0
        for name in map(label, parameter.choices)
    }
