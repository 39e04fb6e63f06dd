"""From what the tagger found for each slot to its values. The tagger says which words, and code says what they mean."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fsm_call.compiler.schema.parameters import Parameter, Signature
from fsm_call.compiler.schema.shapes import exact
from fsm_call.encoder.tagger.slots import DERIVED, READ, Slot, Unreadable, assemble, folded
from fsm_call.proposal import Argument, Proposal, Span, label
from fsm_call.values.evidence import Evidence, as_json
from fsm_call.values.kinds import Kind, parameter_at
from fsm_call.values.names import has_form_of, names_of


class Finding(NamedTuple):
    """For one slot."""

    slot: Slot
    option: int
    chance: float  # of the option, and of the spans where the value rests on them
    spans: list[Span]
    span_chance: float
    constants: list[float]  # the probability of each of the slot's


class _Part(NamedTuple):
    slot: Slot
    value: Any
    span: Span | None = None
    is_ambiguous: bool = False


class Filler:
    """For one request and one function, as it is defined now."""

    def __init__(self, function: Signature, request: Evidence, lists: Mapping[str, tuple[str, ...]]) -> None:
        """`lists` has the names on offer for the parameters whose long enums the signature lacks."""
        self._function, self._request, self._lists = function, request, lists
        self._tagged: list[Span] = []

    def propose(self, findings: Sequence[Finding]) -> tuple[Proposal, set[str]]:
        """And the parameters that the request gives in a way that only the language model can write."""
        parts, derived, chances, options = list[_Part](), set[str](), dict[str, float](), {}
        self._tagged = [span for finding in findings for span in finding.spans]
        taken = list(self._tagged)
        for finding in findings:
            key = finding.slot.parameter
            try:
                found, chance = self._fill(finding, taken)
            except Unreadable:
                found, chance = [], finding.chance
                derived.add(key)
            parts += found
            taken += [part.span for part in found if part.span]
            chances[key] = chances.get(key, 1.0) * chance
            if len(finding.slot.path) == len(found) == 1 and (parameter := self._parameter(finding.slot)).is_closed:
                options[key] = _shares(finding, parameter, found[0].value, chance)
        # A constant for a whole parameter stands for all of its parts.
        whole = {part.slot.parameter for part in parts if not part.span and len(part.slot.path) == 1}
        parts = [part for part in parts if not (part.span and part.slot.parameter in whole)]
        parts.sort(key=lambda part: part.span or (-1, -1))
        arguments = {}
        for key, value in assemble(part[:2] for part in parts).items():
            pieces = [part for part in parts if part.slot.parameter == key]
            spans = [part.span for part in pieces if part.span]
            extent, is_ambiguous = (
                (spans[0][0], spans[-1][1]) if spans else None,
                any(part.is_ambiguous for part in pieces),
            )
            if key not in derived:
                arguments[key] = Argument(
                    value, chances[key], "tagger", extent, is_ambiguous=is_ambiguous, options=options.get(key, {})
                )
        absences = {key: chance for key, chance in chances.items() if key not in arguments and key not in derived}
        return Proposal(self._function.name, arguments, absences), derived

    def _parameter(self, slot: Slot) -> Parameter:
        return parameter_at(self._function.parameters, slot.path)

    def _fill(self, finding: Finding, taken: list[Span]) -> tuple[list[_Part], float]:
        slot, parameter = finding.slot, self._parameter(finding.slot)
        kind, constant = slot.kind_for(parameter), finding.option - slot.constant_option(0)
        names = self._lists.get(slot.parameter) or parameter.choices
        keys = [" ".join(folded(self._request.text[slice(*span)])) for span in finding.spans]
        meant = [slot.synonyms[key] for key in keys if key in slot.synonyms]
        is_agreed = constant < 0 or meant == [slot.constants[constant]]
        if meant and len(meant) == len(keys) and is_agreed and (not names or all(value in names for value in meant)):
            found = [_Part(slot, value, span) for value, span in zip(meant, finding.spans, strict=True)]
            return found, max(finding.chance, finding.span_chance)
        if names and isinstance(names[0], str) and not kind:
            return self._names(
                finding, names if isinstance(names[-1], str) else tuple(n for n in names if isinstance(n, str)), taken
            )
        is_stale = constant >= 0 and kind and kind.is_moment and slot.constants[constant] not in (None, [], "")
        if kind and finding.spans and (constant < 0 or is_stale or slot.kind == "choice"):
            scale = slot.scales[finding.option - 2] if finding.option >= 2 and constant < 0 else 1
            with suppress(Unreadable):
                others = [span for span in self._tagged if span not in finding.spans]
                found = [self._read(slot, parameter, kind, span, scale, others) for span in finding.spans]
                return found, max(finding.chance, finding.span_chance) if scale == 1 else finding.chance
            if constant < 0 or slot.kind == "choice":
                raise Unreadable
        if constant >= 0 and not is_stale:
            return [_constant(slot, constant)], finding.chance
        if finding.option == DERIVED or is_stale:
            return [self._only_one(slot, parameter, kind, taken)], finding.chance
        scale = 1 if finding.option == READ else slot.scales[finding.option - 2]
        text = self._request.text
        spans = [_to_closing_quote(text, span) for span in finding.spans]
        return [_Part(slot, slot.read(text[slice(*span)], scale), span) for span in spans], finding.chance

    def _read(
        self, slot: Slot, parameter: Parameter, kind: Kind, span: Span, scale: float, others: list[Span]
    ) -> _Part:
        """The mention that the span most overlaps. Its bounds are lifted, so that "900" under 500 is seen as wrong."""
        unbounded = parameter._replace(numbers=(), choices=parameter.choices * (kind.sort == "currency"))
        alone = Evidence(self._request.text[slice(*span)], self._request.setting, is_one_value=True)
        for candidate in (parameter, unbounded):
            sources = [source for source in self._request.sources(candidate, kind) if _overlap(source.span, span)]
            if kind.unit:  # "2 hours and 5 minutes" is one duration, unless another parameter takes a part of it
                sources = [source for source in sources if not any(_overlap(source.span, other) for other in others)]
            sources = sources or [source._replace(span=span) for source in alone.sources(candidate, kind)]
            if sources:
                best = max(sources, key=lambda source: (_overlap(source.span, span), not source.is_incidental))
                value = best.value if scale == 1 or best.is_converted else as_json(exact(best.value) * exact(scale))
                is_partial = any(not _overlap(source.span, best.span) for source in sources)  # the span has two
                return _Part(slot, value, best.span, best.is_ambiguous or is_partial)
        if kind.sort == "digits":  # written in figures
            return _Part(slot, slot.read(alone.text), span)
        raise Unreadable

    def _only_one(self, slot: Slot, parameter: Parameter, kind: Kind | None, taken: list[Span]) -> _Part:
        """The tagger knows that there is a value, and not where. A date or a measure that nothing else took is it."""
        sources = self._request.sources(parameter, kind) if kind and kind.sort != "digits" else []
        free = [s for s in sources if not s.is_incidental and not any(_overlap(s.span, span) for span in taken)]
        if kind and kind.sort == "number":  # digits that were no span go into a sum
            free = [s for s in free if s.is_converted or not self._request.text[slice(*s.span)].isdecimal()] * (
                len(free) == 1
            )
        if len({source.span for source in free}) != 1 or slot.is_list:
            raise Unreadable
        return _Part(slot, free[0].value, free[0].span, free[0].is_ambiguous)

    def _names(self, finding: Finding, offered: tuple[str, ...], taken: list[Span]) -> tuple[list[_Part], float]:
        """The names on offer may have changed since the training, so the request's words go before the constants."""
        slot, names, text = finding.slot, names_of(offered), self._request.text
        constant = finding.option - slot.constant_option(0)
        recalled = slot.constants[constant] if constant >= 0 else None
        is_new = offered != slot.choices
        spelled = names.spelled_in(text) if is_new or not slot.constants else []
        others = [span for span in taken if span not in finding.spans]
        spelled = [(span, name) for span, name in spelled if not any(_overlap(span, other) for other in others)]
        found = []
        for span in finding.spans:
            # The tagger may miss a word of a name that it has never seen.
            span = next((wider for wider, _ in spelled if wider[0] <= span[0] and span[1] <= wider[1]), span)
            name, is_sure = names.match(text[slice(*span)])
            if isinstance(recalled, str) and recalled in offered and has_form_of(text[slice(*span)], recalled):
                name, is_sure = (name if is_sure else recalled), True
            inside = [name for (start, end), name in spelled if span[0] <= start and end <= span[1]]
            name = (
                name
                if is_sure
                else recalled
                if isinstance(recalled, str) and recalled in offered
                else next(iter(inside), name)
            )
            found.append(_Part(slot, name, span, not is_sure))
        if found:
            return found, finding.chance if [part.value for part in found] == [recalled] else max(
                finding.chance, finding.span_chance
            )
        unseen = [(span, name) for span, name in spelled if name not in slot.constants]
        is_wanted = finding.option != READ or self._parameter(slot).is_required
        if unseen and not slot.is_list:
            is_alone = all(_overlap(span, unseen[0][0]) for span, _ in unseen)
            return [_Part(slot, unseen[0][1], unseen[0][0], not (is_alone and is_wanted))], 1.0 if is_wanted else 0.5
        if finding.option == DERIVED:
            raise Unreadable
        if isinstance(recalled, str) and recalled not in offered:
            return [_Part(slot, names.match(recalled).name, None, True)], finding.chance
        return [_constant(slot, constant)] if constant >= 0 else [], finding.chance


def _to_closing_quote(text: str, span: Span) -> Span:
    """A question mark inside quotes belongs to the quoted words."""
    start, end = span
    rest = re.match(r'[?!]+(?=["”])', text[end:]) if text[:start].endswith(('"', "“")) else None
    return (start, end + rest.end()) if rest else span


def _constant(slot: Slot, index: int) -> _Part:
    return _Part(slot.model_copy(update={"path": slot.path[:1]}) if slot.is_list else slot, slot.constants[index])


def _overlap(first: Span, second: Span) -> int:
    return max(min(first[1], second[1]) - max(first[0], second[0]), 0)


def _shares(finding: Finding, parameter: Parameter, value: Any, chance: float) -> dict[str, float]:
    """The value has its chance, and the other choices share the rest as the tagger ranks them."""
    known = dict(zip(map(label, finding.slot.constants), finding.constants, strict=True))
    rivals = {name: known.get(name, 0.0) + 1e-12 for name in map(label, parameter.choices) if name != label(value)}
    total = sum(rivals.values())
    return {
        name: (1 - chance) * rivals[name] / total if name in rivals else chance if rivals else 1.0
        for name in map(label, parameter.choices)
    }
