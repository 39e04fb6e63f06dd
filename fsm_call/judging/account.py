"""Account for a request's words: which dates, amounts and names do its calls leave unused?"""

from collections.abc import Iterator, Sequence

from fsm_call.judging.findings import Functions
from fsm_call.proposal import Proposal, Span, extent, overlap
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import kind_of
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.linking import free_text_spans
from fsm_call.values.names import names_of

_LINKS = ("in", "at", "on", "for", "and", "with", "the", "from", "until", "about")  # that lead up to a mention
_SCANNED = 64  # functions; in a longer list, only a call's own enums are looked for


def used_spans(proposals: Sequence[Proposal]) -> list[Span]:
    """All the words that some value of these proposals rests on, or that are meant for one."""
    arguments = [argument for proposal in proposals for argument in proposal.arguments.values()]
    spans = [span for argument in arguments for span in (*argument.spans, *argument.borrows)]
    return spans + [span for proposal in proposals for span in proposal.rejected.values()]


def unused_spans(request: Evidence, proposals: Sequence[Proposal], functions: Functions) -> tuple[Span, ...]:
    """The mentions that no value uses, each with the small words before it, as in "in ten minutes"."""
    used, found = used_spans(proposals), list[Span]()
    for proposal in proposals:
        function = functions.signatures[proposal.name]
        request = request.without(free_text_spans(function, proposal, functions.lists.get(proposal.name, {})))
    free = [span for span in _mentioned(request, proposals, functions) if not any(overlap(span, o) for o in used)]
    for span in sorted([*free, *_other_currencies(request, proposals, functions)]):
        span = _with_links(request, span, used)
        is_joined = bool(found) and not request.text[found[-1][1] : span[0]].strip()
        found[len(found) - is_joined :] = [extent([span, *found[-1:] * is_joined])]
    return tuple(found)


def _mentioned(request: Evidence, proposals: Sequence[Proposal], functions: Functions) -> Iterator[Span]:
    for mention in request.mentions:
        if mention.sort != "unit" and not (mention.is_incidental or mention.is_derived or mention.is_denied):
            yield from (mention.span, *mention.borrows)
    called, around = {proposal.name for proposal in proposals}, request.surroundings
    enums = {
        names: None
        for name in (functions.signatures if len(functions.signatures) <= _SCANNED else called)
        for parameter in functions.signatures[name].parameters
        if (names := functions.lists.get(name, {}).get(parameter.name) or parameter.names)
        # Another function's enum only counts if it holds proper names, since "open" and "day" are everyday words.
        if name in called or names[0][:1].isupper()
    }
    for name in (name for names in enums for name in names_of(names).mentioned_in(request.text)):
        yield from [] if around.is_denied(around.places(name.span)[0]) else [name.span]


def _other_currencies(request: Evidence, proposals: Sequence[Proposal], functions: Functions) -> Iterator[Span]:
    """The "CAD" of "50 CAD", where a parameter lists the currencies and that isn't one of them."""
    parameters = [parameter for proposal in proposals for parameter in functions.signatures[proposal.name].parameters]
    listing = [parameter for parameter in parameters if (kind := kind_of(parameter)) and kind.sort == "currency"]
    taken = {source.span for parameter in listing for source in request.sources(parameter)}
    for mention in request.mentions if listing else ():
        if mention.sort == "unit" and len(mention.readings[0].dimension) == 3 and mention.span not in taken:
            yield mention.span


def _with_links(request: Evidence, span: Span, used: Sequence[Span]) -> Span:
    around, links = request.surroundings, lexicon_of(request.language).language.links
    start, end = around.places(span)
    while count := max(around.ending(start, links.get(link, "")) for link in _LINKS):
        if any(overlap(around.span(start - count, start), other) for other in used):
            break
        start -= count
    return extent([span, around.span(start, end)]) if start < end else span
