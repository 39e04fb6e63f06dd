"""What "it", "this one" and "the selected task" stand for: a value of the last call, or of the context."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from fsm_call.judging.account import used_spans
from fsm_call.judging.findings import Functions
from fsm_call.judging.languages import phrasebook_of
from fsm_call.judging.replies import has_phrase
from fsm_call.judging.state import Draft
from fsm_call.proposal import Argument, Proposal, Span, overlap
from fsm_call.signature import Parameter
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of, kind_of
from fsm_call.values.linking import is_free_text

_NAMING = ("title", "name", "text", "label", "subject")  # keys of a context under which a thing has its name
_NUMBERING = ("id", "number")
_POINTING = ("select", "current", "active", "focus", "open", "highlight")  # in the key of what "this" means


class Referent(NamedTuple):
    """A value that a word may refer to."""

    key: str
    value: Any
    source: Literal["previous", "context"]
    is_name: bool  # it is what the thing is called


def referents_of(last: Draft | None, context: str | None, functions: Functions) -> list[Referent]:
    """The last call's values, and then those of a context in JSON."""
    found = []
    if last and last.name in functions.signatures:
        parameters = functions.signatures[last.name].parameters
        required = [p for p in parameters if p.is_required]
        # A search that also takes a phone number may have been given a name.
        worded = [p for p in required if kind_of(p) and str(last.values.get(p.name, "")).replace(" ", "").isalpha()]
        named = next((p.name for p in [*filter(is_free_text, required), *worded] if not p.names), None)
        found += [Referent(key, value, "previous", key == named) for key, value in last.values.items()]
    with suppress(ValueError, RecursionError):
        leaves = list(_leaves(json.loads(context or ""), ()))
        pointed = [(path, value) for path, value in leaves if any(word in " ".join(path) for word in _POINTING)]
        for path, value in pointed or leaves:
            is_name = not set(_NAMING).isdisjoint(path[-1].split()) or any(word in path[-1] for word in _POINTING)
            found.append(Referent(path[-1], value, "context", is_name))
    return found


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Only a list of one is looked into, since "this" can't pick from several."""
    if isinstance(value, dict):
        yield from (leaf for key, inner in value.items() for leaf in _leaves(inner, (*path, spaced(key).lower())))
    elif isinstance(value, list):
        yield from _leaves(value[0], path) if len(value) == 1 else ()
    elif path and isinstance(value, str | int | float) and not isinstance(value, bool):
        yield path, value


def referring_spans(request: Evidence) -> list[Span]:
    """Where a request has a word such as "it", or a noun after one such as "this"."""
    around, book, found = request.surroundings, phrasebook_of(request.language), list[Span]()
    for place in range(len(around.keys)):
        count = around.starting(place, book.references) or around.starting(place, book.pointers)
        if count and not (found and found[-1][1] > around.span(place, place + 1)[0]):
            found.append(around.span(place, place + count))
    return [span for span in found if not any(overlap(span, m.span) for m in request.mentions if m.sort == "date")]


def with_referents(
    proposal: Proposal, request: Evidence, referents: Sequence[Referent], functions: Functions
) -> Proposal:
    """A proposal whose referring words have their values. One that refers to nothing is no value either."""
    if not (referring := referring_spans(request)):
        return proposal
    parameters, book = functions.signatures[proposal.name].parameters, phrasebook_of(request.language)
    slots: dict[str, Span] = {}
    for key, span in {**proposal.rejected, **{k: a.span for k, a in proposal.arguments.items() if a.span}}.items():
        start, end = request.surroundings.places(span)
        is_pronoun = request.surroundings.starting(start, book.references) == end - start
        # "This Kiss" and "that old lamp" may be titles, so a noun phrase only refers where there is something to.
        is_pointed = bool(referents) and end - start <= 3 and any(overlap(span, other) for other in referring)
        argument, parameter, words = proposal.arguments.get(key), field_of(parameters, key), request.text[slice(*span)]
        is_value = argument and (
            argument.is_literal or words.lower() in parameter.examples or not is_free_text(parameter)
        )
        is_title = words.istitle() and span[0] > 0
        is_reference = is_pronoun or (is_pointed and request.surroundings.starting(end - 2, book.pointers))
        if is_reference and not (is_value or is_title):
            slots[key] = span
    proposal = proposal.without(*slots)
    free = [span for span in referring if not any(overlap(span, other) for other in used_spans([proposal]))]
    lacking = [p.name for p in parameters if p.is_required and p.name not in (*proposal.arguments, *proposal.rejected)]
    cues = request.surroundings.cues
    # "In there" is worth an optional parameter too.
    if has_phrase(request.text, book.places) and not has_phrase(request.text, f"{cues.denials},{cues.exceptions}"):
        keys = {referent.key for referent in referents} - {*proposal.arguments, *proposal.rejected}
        lacking += [p.name for p in parameters if p.names and p.name in keys]
    for key in dict.fromkeys([*slots, *(lacking if free else ())]):
        if found := _referent_for(field_of(parameters, key), proposal, referents, functions):
            proposal = proposal.with_argument(key, Argument(found.value, 1.0, found.source, slots.get(key) or free[-1]))
    return proposal


def _referent_for(
    parameter: Parameter, proposal: Proposal, referents: Sequence[Referent], functions: Functions
) -> Referent | None:
    """The value under the same key, or else the one that is among its choices, or the thing's name or number."""
    kind, lists = kind_of(parameter), functions.lists.get(proposal.name, {})
    if parameter.types == {"boolean"} or (kind and kind.sort not in ("number", "digits")):
        return None
    names, words = lists.get(parameter.name) or parameter.names, set(spaced(parameter.name).lower().split())
    is_identifier = not words.isdisjoint(_NUMBERING) or (
        parameter.is_numeric and parameter == next(iter(functions.signatures[proposal.name].parameters))
    )

    def is_meant(referent: Referent) -> bool:
        if names:
            return all(value in names for value in _items(referent.value))
        return not set(_NUMBERING).isdisjoint(referent.key.split()) if is_identifier else referent.is_name

    same = [referent for referent in referents if spaced(referent.key).lower() == spaced(parameter.name).lower()]
    for referent in [*same, *filter(is_meant, referents)]:
        items = _items(referent.value)
        value = items if parameter.items else items[0] if len(items) == 1 else None
        is_valid = all(item in names for item in items if names) and functions.accepts(
            proposal.name, {parameter.name: value}
        )
        if value and is_valid and value not in proposal.values.values():
            return referent._replace(value=value)
    return None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
