"""Values that follow from others: both ends of a period, an end from a length, the rest of a list."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from fsm_call.proposal import Argument, Proposal, Span, extent, overlap
from fsm_call.signature import Parameter, Signature
from fsm_call.values.evidence import Evidence, Source, frequency_kind
from fsm_call.values.kinds import field_of, kind_of, leaves, parse_moment, spell_moment
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.lists import excepted, quantified, run_of
from fsm_call.values.names import names_of
from fsm_call.values.roles import role_of
from fsm_call.values.words import quotations

Lists = Mapping[str, tuple[str, ...]]  # the names on offer for the parameters whose long enums a signature lacks


def free_text_spans(function: Signature, proposal: Proposal, lists: Lists) -> list[Span]:
    """Where the request has a title, a message or other text, inside which no date or name counts."""
    return [
        span
        for key, argument in proposal.arguments.items()
        if is_free_text(field_of(function.parameters, key)) and key not in lists and argument.source != "previous"
        for span in argument.spans
    ]


def is_free_text(parameter: Parameter) -> bool:
    inner = parameter.items or parameter
    return "string" in inner.types and not inner.choices and not kind_of(inner)


def dates_in_place_of(key: str, function: Signature, proposal: Proposal, request: Evidence) -> dict[str, Source]:
    """If a free text is nothing but a date, and isn't quoted: that date for each parameter that could take it."""
    span = proposal.arguments[key].span
    if not (span and is_free_text(field_of(function.parameters, key))) or span in quotations(request.text):
        return {}
    return dates_at(span, function, request)


def dates_at(span: Span, function: Signature, request: Evidence) -> dict[str, Source]:
    """The date that some words are, for each parameter that could take it."""
    dated = [parameter for parameter in function.parameters if (kind := kind_of(parameter)) and kind.is_moment]
    return {p.name: source for p in dated for source in reversed(request.sources(p)) if source.span == span}


def linked(
    function: Signature, proposal: Proposal, request: Evidence, lists: Lists, is_reply: bool = False
) -> Proposal:
    """A proposal with the values that follow from its own. A reply's list is left as the items that it names."""
    request = request.without(free_text_spans(function, proposal, lists))
    for parameter in function.parameters:
        if parameter.items and (offered := lists.get(parameter.name) or parameter.names):
            proposal = _with_list(parameter, offered, proposal, request, is_reply)
        elif (role := role_of(parameter)).edge == "start":
            proposal = _with_pair(parameter, field_of(function.parameters, role.partner), proposal, request, is_reply)
    for parameter in function.parameters:
        if parameter.name not in proposal.arguments and (source := _implied(parameter, proposal, request)):
            proposal = proposal.with_argument(parameter.name, source.argument(1.0, proposal.source))
    return proposal


def grounded(argument: Argument, parameter: Parameter, request: Evidence) -> Argument:
    """A value that came without its words, with those that give it. It stays as it is if some part has none."""
    sources = [request.find(*leaf) for leaf in leaves(argument.value, parameter)]
    if not (found := list(filter(None, sources))) or len(found) < len(sources):
        return argument
    if not isinstance(argument.value, list | dict):
        return found[0].argument(argument.probability, argument.source)._replace(value=argument.value)
    return argument._replace(
        span=extent([source.span for source in found]),
        items=tuple((source.span, source.value) for source in found),
        is_ambiguous=any(source.is_ambiguous for source in found),
        rivals=next((source.rivals for source in found if source.rivals), ()),
    )


def _is_taken(span: Span, proposal: Proposal, *but: str) -> bool:
    return any(overlap(span, other) for key, a in proposal.arguments.items() if key not in but for other in a.spans)


def _with_pair(start: Parameter, end: Parameter, proposal: Proposal, request: Evidence, is_reply: bool) -> Proposal:
    if not all((kind := kind_of(parameter)) and kind.is_moment for parameter in (start, end)):
        return proposal
    first, last = proposal.arguments.get(start.name), proposal.arguments.get(end.name)
    starts, ends = request.sources(start), request.sources(end)
    chance = max((argument.probability for argument in (first, last) if argument), default=1.0)
    words = [span for key in (start.name, end.name) if (span := proposal.rejected.get(key))]
    words += [argument.span for argument in (first, last) if argument and argument.span]
    for source in starts:  # one phrase, such as "last week" or "9 to 5", has both ends
        phrase = source.mention and source.mention.phrase
        own = next((other for other in ends if other.mention and other.mention.phrase == phrase), None)
        if phrase and own and words and all(overlap(phrase, span) for span in words):
            for parameter, found in ((start, source), (end, own)):
                argument = found.argument(chance, proposal.source)
                proposal = proposal.with_argument(
                    parameter.name, argument._replace(borrows=(phrase, *argument.borrows))
                )
            return proposal
    if last and not first:
        same = next((source for source in starts if source.span == last.span), None)
        if same and _says_it_starts(request, same.span):
            proposal = proposal.without(end.name).with_argument(start.name, first := same.argument(chance, last.source))
            last = None
    if not (first and first.span):
        return proposal
    if last and last.span == first.span and not any(_is_a_day(source) for source in ends if source.span == last.span):
        proposal, last = proposal.without(end.name), None  # one time isn't both the start and the end
    if last and last.span != first.span:
        return proposal.with_argument(end.name, after_start(first, last, start, end, request))
    for source in ends:
        is_length = source.is_derived and not _is_taken(source.span, proposal, end.name)
        if is_length and (end.is_required or _follows(request, source.span, "for", "ending")):
            return proposal.with_argument(end.name, source.argument(chance, proposal.source))
    role, same_day = role_of(start), [source for source in ends if source.span == first.span]
    same_day = same_day or ([] if starts else request.alone(first.span).sources(end))  # "sat" is only a day alone
    is_search = start.owner.only_reads or role.tense == "past"
    # Left open, a search for one day would list all later ones too. A stay or a rental isn't over on its first day.
    is_one_day = end.is_required or (not role.is_stay and any(map(_is_a_day, same_day)))
    is_open = _follows(request, first.span, "from", "starting", "since", "after") or _runs_onwards(request, first.span)
    if same_day and is_one_day and is_search and not (is_reply or is_open):
        return proposal.with_argument(end.name, same_day[0].argument(chance, proposal.source))
    return proposal


def _says_it_starts(request: Evidence, span: Span) -> bool:
    around, links = request.surroundings, lexicon_of(request.language).language.links
    place = around.places(span)[0]
    if any(around.starting(before, links["ending"]) for before in range(place)):  # "until school starts on Monday"
        return False
    return bool(around.ending(place - around.ending(place, f"{links['at']},{links['on']}"), links["starting"]))


def _runs_onwards(request: Evidence, span: Span) -> bool:
    around = request.surroundings
    return bool(around.starting(around.places(span)[1], lexicon_of(request.language).language.links["onwards"]))


def _is_a_day(source: Source) -> bool:
    return bool(source.mention and (source.mention.sort == "date" or source.mention.half == "day"))


def after_start(first: Argument, last: Argument, start: Parameter, end: Parameter, request: Evidence) -> Argument:
    """An end that was only given as a time is the first such time after the start."""
    now, kind = request.setting.now, kind_of(end)
    begin = parse_moment(first.value, kind_of(start), now)
    if not (kind and begin and last.half == "time"):
        return last
    clocks = [found.timetz() for value in last.rivals or [last.value] if (found := parse_moment(value, kind, now))]
    moments = [datetime.combine(begin.date() + timedelta(days), clock) for clock in clocks for days in (0, 1)]
    if not (later := [moment for moment in moments if moment > begin]):
        return last
    return last._replace(
        value=spell_moment(min(later), kind.template, now), half=first.half, is_ambiguous=False, rivals=()
    )


def _follows(request: Evidence, span: Span, *links: str) -> bool:
    """Whether some words come right after one of these links of the language's table."""
    known = lexicon_of(request.language).language.links
    return any(request.surroundings.ending(request.surroundings.places(span)[0], known[link]) for link in links)


def _implied(parameter: Parameter, proposal: Proposal, request: Evidence) -> Source | None:
    """The value that another one's words give too: a range's length, an amount's currency, a repeat's interval."""
    kind = kind_of(parameter) or frequency_kind(parameter)
    for source in request.sources(parameter) if kind else ():
        assert kind and source.mention
        mention = source.mention
        if mention.sort in ("unit", "recurrence") and not (kind.sort == "recurrence" and not parameter.names):
            is_implied = _is_taken(source.span, proposal)
        elif mention.sort == "amount":
            is_implied = bool(mention.phrase and _is_taken(mention.phrase, proposal)) and not _is_taken(
                source.span, proposal
            )
        else:  # the first date of a repeat
            is_implied = mention.is_derived and not mention.edge and parameter.is_required
        if is_implied:
            return source
    return None


def _with_list(
    parameter: Parameter, offered: tuple[str, ...], proposal: Proposal, request: Evidence, is_reply: bool
) -> Proposal:
    key, argument = parameter.name, proposal.arguments.get(parameter.name)
    chance, words = argument.probability if argument else 1.0, argument.span if argument else proposal.rejected.get(key)
    listed = excepted(request, offered)
    names_some_first = bool(listed and argument and any(span < listed.span for span in argument.spans))
    if listed and not listed.is_quantified and (is_reply or names_some_first):
        listed = None
    if not listed and not (argument and argument.items) and (words or parameter.is_required):
        listed = None if names_of(offered).mentioned_in(request.text) else quantified(request, offered, words)
    if listed:
        others = [k for k, a in proposal.arguments.items() if k != key and a.span and overlap(a.span, listed.span)]
        if argument or not any(isinstance(proposal.arguments[other].value, list) for other in others):
            whole = Argument(list(listed.names), chance, proposal.source, listed.span, is_ambiguous=not listed.is_sure)
            return proposal.with_argument(key, whole)
    if not (argument and argument.items):
        return proposal
    named = [name for name in names_of(offered).mentioned_in(request.text) if not _is_taken(name.span, proposal, key)]
    further = {name for span in argument.spans for name in run_of(request, named, span)}
    further = {name for name in further if not any(overlap(name.span, span) for span in argument.spans)}
    items = sorted([*argument.items, *((name.span, name.names[0]) for name in further)])
    around = request.surroundings
    items = [item for item in items if is_reply or not around.is_denied(around.places(item[0])[0])] or items
    rivals = argument.rivals or next((name.names for name in further if len(name.names) > 1), ())
    argument = argument._replace(
        value=list(dict.fromkeys(value for _, value in items)),
        span=extent([span for span, _ in items]),
        items=tuple(items),
        is_ambiguous=argument.is_ambiguous or bool(rivals),
        rivals=rivals,
    )
    return proposal.with_argument(key, argument)
