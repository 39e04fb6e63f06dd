"""Proposals that differ from a given one in a single value, for the checker to choose from."""

import re
from collections.abc import Iterator, Sequence

from fsm_call.judging.findings import Functions
from fsm_call.judging.policy import EVEN, FEW_CHOICES, OTHER_CHOICES
from fsm_call.proposal import Argument, Proposal, Span, label, overlap
from fsm_call.signature import Parameter
from fsm_call.values.evidence import Evidence, Source
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of, kind_of
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.linking import dates_at, dates_in_place_of, free_text_spans, is_free_text, linked
from fsm_call.values.names import names_of
from fsm_call.values.roles import role_of
from fsm_call.values.words import quotations


def other_choices(proposal: Proposal, functions: Functions) -> Iterator[Proposal]:
    """With the other boolean, or the next choice of an enum whose value the request doesn't name."""
    for key, argument in proposal.arguments.items():
        parameter = field_of(functions.signatures[proposal.name].parameters, key)
        is_chosen = parameter.is_closed and argument.source in ("tagger", "language model", "fallback")
        if is_chosen and (isinstance(argument.value, bool) or not argument.span):
            others = [choice for choice in parameter.choices if label(choice) != label(argument.value)]
            for choice in sorted(others, key=lambda other: -argument.options.get(label(other), 0.0))[:OTHER_CHOICES]:
                chance = argument.options.get(label(choice), 1 - argument.probability)
                yield proposal.with_argument(
                    key, argument._replace(value=choice, probability=chance, is_overruled=False)
                )


def shorter_texts(proposal: Proposal, request: Evidence, functions: Functions) -> Iterator[Proposal]:
    """With the date or the named number that a text ends in as a value of its own: "pay rent due Friday"."""
    function, lists = functions.signatures[proposal.name], functions.lists.get(proposal.name, {})
    for key, argument in proposal.arguments.items():
        is_text = is_free_text(field_of(function.parameters, key)) and not argument.items and key not in lists
        if not (is_text and argument.span) or any(overlap(argument.span, own) for own in quotations(request.text)):
            continue
        for parameter in function.parameters:
            if found := _value_at_end(argument.span, parameter, proposal, request):
                span, source = found
                text = Argument(request.text[slice(*span)], EVEN, argument.source, span)
                shorter = proposal.with_argument(key, text).with_argument(
                    parameter.name, source.argument(1.0, argument.source)
                )
                yield linked(function, shorter, request, lists)


def _value_at_end(
    text: Span, parameter: Parameter, proposal: Proposal, request: Evidence
) -> tuple[Span, Source] | None:
    """What is left of a text without its last words, and the value that those give a parameter which lacks it."""
    kind, own, around = kind_of(parameter), proposal.arguments.get(parameter.name), request.surroundings
    if not kind or (own and not own.half) or role_of(parameter).edge == "end":
        return None
    links, names = lexicon_of(request.language).language.links, spaced(parameter.name).lower().split()
    for source in (source for source in request.sources(parameter) if not (source.is_incidental or source.is_derived)):
        for start, end in (span for span in (source.span, *source.borrows) if text[0] < span[0] < text[1] <= span[1]):
            first, place = around.places(text)[0], around.places((start, end))[0]
            place -= around.ending(place, ",".join(links[link] for link in ("at", "on", "for")))
            is_named = len(word := around.keys[place - 1]) > 2 and any(name.startswith(word) for name in names)
            if (is_named or kind.is_moment) and first < place - is_named:
                return (text[0], around.span(first, place - is_named)[1]), source
    return None


def variants(
    proposal: Proposal, unused: Sequence[Span], request: Evidence, functions: Functions, is_reply: bool
) -> Iterator[Proposal]:
    """With a value from unused words, a missing choice, a quotation or a whole name, or without a doubtful value."""
    function, lists = functions.signatures[proposal.name], functions.lists.get(proposal.name, {})
    plain = request.without(free_text_spans(function, proposal, lists))
    for parameter in function.parameters:
        key, argument = parameter.name, proposal.arguments.get(parameter.name)
        chance = 1 - (argument.probability if argument else proposal.absences.get(key, EVEN))
        for found in _arguments_in(unused, parameter, lists.get(key) or parameter.names, plain, chance):
            if argument and argument.items and found.items:
                items = tuple(sorted({*argument.items, *found.items}))
                found = argument._replace(value=list(dict.fromkeys(value for _, value in items)), items=items)
            yield linked(function, proposal.with_argument(key, found), request, lists, is_reply)
        if (
            not argument
            and parameter.is_required
            and 1 < len(parameter.choices) <= FEW_CHOICES
            and key not in proposal.rejected
        ):
            for choice in (
                () if is_reply or names_of(parameter.names).are_people and parameter.names else parameter.choices
            ):
                yield proposal.with_argument(key, Argument(choice, 1 / len(parameter.choices), proposal.source))
        for quoted in quotations(request.text) if is_free_text(parameter) and not parameter.items else ():
            inside = [k for k, a in proposal.arguments.items() if a.span and overlap(a.span, quoted)]
            yield proposal.without(*inside).with_argument(
                key, Argument(request.text[slice(*quoted)], EVEN, "tagger", quoted)
            )
        if argument and not parameter.is_required and argument.source not in ("previous", "context"):
            yield _dropped(proposal, key, chance)
        if not argument and key in proposal.rejected and not parameter.is_required:
            yield _dropped(proposal, key, proposal.absences.get(key, EVEN))
        if (
            argument
            and argument.span
            and is_free_text(parameter)
            and (whole := _whole_name(request.text, argument.span))
        ):
            yield proposal.with_argument(key, argument._replace(value=request.text[slice(*whole)], span=whole))


def as_amendment(proposal: Proposal, reply: Evidence, functions: Functions) -> Proposal:
    """ "Friday instead" changes the day, and neither the title nor the repeat."""
    function = functions.signatures[proposal.name]
    for key, argument in proposal.arguments.items():
        if dates := dates_in_place_of(key, function, proposal, reply):
            name, source = next(iter(dates.items()))
            return proposal.without(key).with_argument(name, source.argument(argument.probability, argument.source))
    for key, span in proposal.rejected.items():
        kind, dates = kind_of(field_of(function.parameters, key)), dates_at(span, function, reply)
        if dates and not (kind and kind.is_moment):
            name, source = next(iter(dates.items()))
            return _dropped(proposal, key, 1.0).with_argument(name, source.argument(EVEN, proposal.source))
    return proposal


def _dropped(proposal: Proposal, key: str, chance: float) -> Proposal:
    rejected = {other: span for other, span in proposal.rejected.items() if other != key}
    rest = proposal.without(key)
    return Proposal(rest.name, rest.arguments, rest.absences | {key: chance}, rejected=rejected, source=rest.source)


def _arguments_in(
    spans: Sequence[Span], parameter: Parameter, names: tuple[str, ...], request: Evidence, chance: float
) -> Iterator[Argument]:
    """What a parameter can take from each of some spans."""
    for span in spans:
        sources = [
            s for s in request.sources(parameter.items or parameter) if overlap(s.span, span) and not s.is_incidental
        ]
        if sources and not parameter.items:
            yield sources[0].argument(chance, "tagger")
        elif named := [
            name for name in (names_of(names).mentioned_in(request.text) if names else ()) if overlap(name.span, span)
        ]:
            items, rivals = (
                tuple((name.span, name.names[0]) for name in named),
                max((name.names for name in named), key=len),
            )
            found = Argument(items[0][1], chance, "tagger", named[0].span, is_ambiguous=len(rivals) > 1)
            found = found._replace(rivals=rivals if found.is_ambiguous else ())
            yield found._replace(value=[value for _, value in items], items=items) if parameter.items else found


def _whole_name(text: str, span: Span) -> Span | None:
    """A span with the rest of the hyphenated or capitalised name that it cuts. None if it cuts none."""
    start, end = span
    before = re.search(r"([A-Za-z0-9]+[-_])+$", text[max(start - 60, 0) : start])
    after = re.match(r"([-_][A-Za-z0-9]+)+|(?: [A-Z][a-z]+)+", text[end : end + 60])
    whole = start - (len(before[0]) if before else 0), end + (after.end() if after else 0)
    return whole if whole != span else None
