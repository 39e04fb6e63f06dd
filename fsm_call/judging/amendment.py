"""Join the values of a reply to the call that it answers or amends."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from fsm_call.judging.languages import phrasebook_of
from fsm_call.judging.replies import ends_with_phrase, has_phrase, is_bare, is_correcting, says_to_add
from fsm_call.judging.state import Doubt, Draft
from fsm_call.proposal import Argument, Proposal, Span, label
from fsm_call.signature import Parameter, Signature
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of, kind_of, parse_moment, spell_moment
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.linking import after_start
from fsm_call.values.recurrences import DAY_CODES
from fsm_call.values.roles import role_of

_WEEKDAYS = re.compile(r"(?<=BYDAY=)[A-Z,]+(?=;|$)")


def amended(draft: Draft, answer: Proposal, function: Signature, reply: Evidence) -> tuple[Proposal, dict[str, Doubt]]:
    """The whole call after a reply, and the earlier doubts that the reply leaves standing."""
    arguments = {key: Argument(value, 1.0, "previous") for key, value in draft.values.items()}
    doubts, given = dict(draft.doubts), dict[str, Argument]()
    keeping = phrasebook_of(reply.language).keeping  # "same end" is no value, and no bad one either
    rejected = {key: span for key, span in answer.rejected.items() if not has_phrase(reply.text[slice(*span)], keeping)}
    answer = _with_day_at_start(replace(answer, rejected=rejected), draft, function, reply)
    for key, argument in answer.arguments.items():
        parameter, old, doubt = field_of(function.parameters, key), draft.values.get(key), draft.doubts.get(key)
        if isinstance(argument.value, list) and argument.items:
            argument = _with_items(argument, old or [], doubt, reply)
        elif joined := _with_weekdays(argument, old, reply):
            argument = joined
        elif argument.span and _is_denied(argument.span, reply):
            continue
        else:
            argument = _with_other_half(argument, old, doubt, parameter, reply)
        given[key] = argument
        doubts.pop(key, None)
    for parameter in function.parameters:
        if (role := role_of(parameter)).edge == "end" and role.partner in (arguments | given):
            given |= _with_end(draft, given, field_of(function.parameters, role.partner), parameter, reply)
    arguments = {key: a for key, a in (arguments | given).items() if a.value != [] and key not in answer.rejected}
    doubts = {key: doubt for key, doubt in doubts.items() if key not in answer.rejected and key not in given}
    return Proposal(draft.name, arguments, rejected=answer.rejected, source=answer.source), doubts


def _with_day_at_start(answer: Proposal, draft: Draft, function: Signature, reply: Evidence) -> Proposal:
    """A bare day moves something that has a start and an end. It only is the end with a word that says so."""
    for key, argument in answer.arguments.items():
        role = role_of(field_of(function.parameters, key))
        if role.edge == "end" and argument.half == "day" and key in draft.values and len(answer.arguments) == 1:
            links = lexicon_of(reply.language).language.links
            is_named = has_phrase(reply.text, f"{links['ending']}, {phrasebook_of(reply.language).ending}")
            starts = [s for s in reply.sources(field_of(function.parameters, role.partner)) if s.span == argument.span]
            if starts and not is_named and key not in draft.doubts:
                return answer.without(key).with_argument(role.partner, starts[0].argument(1.0, argument.source))
    return answer


def _is_denied(span: Span, reply: Evidence) -> bool:
    """Whether words such as "not" or "without the" stand before a value."""
    around, links = reply.surroundings, lexicon_of(reply.language).language.links
    start = around.places(span)[0]
    for link in ("the", "in", "on", "at", "for"):
        start -= around.ending(start, links[link])
    return bool(around.ending(start, phrasebook_of(reply.language).removing))


def _with_items(argument: Argument, old: list[Any], doubt: Doubt | None, reply: Evidence) -> Argument:
    """ "Also Ann" adds an item, "without Bob" takes one off, and a bare name stands for the whole list."""
    removed, added, is_removing = list[Any](), list[Any](), False
    for span, value in argument.items:
        # "Without Ann and Bob" takes both off, and "not Ann, Bob" trades one for the other.
        is_joined = ends_with_phrase(reply.text[: span[0]], lexicon_of(reply.language).language.links["and"])
        is_removing = _is_denied(span, reply) or (is_removing and is_joined)
        (removed if is_removing else added).append(value)
    if doubt and doubt.kind == "which":  # it settles one item, and leaves the others
        removed += doubt.rivals
    elif not (removed or says_to_add(reply, argument.spans)):
        # An unknown word before some of the old items may keep just those, or take them off.
        around = reply.surroundings
        follows_no = around.ending(around.places(argument.spans[0])[0], phrasebook_of(reply.language).no)
        is_unclear = {*map(label, added)} < {*map(label, old)} and (
            bool(follows_no) or not is_bare(reply, argument.spans)
        )
        argument, old = argument._replace(is_ambiguous=argument.is_ambiguous or is_unclear), []
    return argument._replace(value=list(dict.fromkeys([*(item for item in old if item not in removed), *added])))


def _with_weekdays(argument: Argument, old: Any, reply: Evidence) -> Argument | None:
    """The old RRULE with the weekdays that "Fridays too" adds, or without those that "not Mondays" takes off."""
    before, said = (_WEEKDAYS.search(value) if isinstance(value, str) else None for value in (old, argument.value))
    if not (before and said and argument.span):
        return None
    is_removing, days, named = _is_denied(argument.span, reply), set(before[0].split(",")), set(said[0].split(","))
    kept = ",".join(day for day in DAY_CODES if day in (days - named if is_removing else days | named))
    if not (
        kept and (is_removing or (says_to_add(reply, argument.spans) and not is_correcting(reply, argument.spans)))
    ):
        return None
    # One rule can't hold an interval or an end for only some of its days.
    repeats = [mention for mention in reply.mentions if mention.sort == "recurrence"]
    is_plain = len(repeats) == 1 and argument.value.endswith(f"FREQ=WEEKLY;BYDAY={said[0]}")
    return argument._replace(value=_WEEKDAYS.sub(kept, old), is_ambiguous=argument.is_ambiguous or not is_plain)


def _with_other_half(
    argument: Argument, old: Any, doubt: Doubt | None, parameter: Parameter, reply: Evidence
) -> Argument:
    """A new time keeps the old day, a new day the old time, and a new amount the old direction."""
    kind, now, role = kind_of(parameter), reply.setting.now, role_of(parameter)
    if role.measure == "signed change" and old and argument.is_ambiguous and not argument.rivals:
        return argument._replace(value=abs(argument.value) * (1 if old > 0 else -1), is_ambiguous=False)
    if not (kind and (before := parse_moment(old, kind, now))) or (role.edge == "end" and argument.half == "time"):
        return argument
    lacked_time = bool(doubt and doubt.kind == "time")
    if argument.half == "day" and (lacked_time or argument.borrows):
        return argument
    moments = [moment for value in argument.rivals or [argument.value] if (moment := parse_moment(value, kind, now))]
    moments = list(dict.fromkeys(_with_half(moment, before, argument) for moment in moments))
    if argument.half != "day" and not (lacked_time or doubt) and (argument.half or kind.sort == "time"):
        moments = [min(moments, key=lambda moment: abs(moment - before))]  # after 3 pm, "make it 4" is 4 pm
    values = tuple(spell_moment(moment, kind.template, now) for moment in moments)
    if not values or not (argument.half or kind.sort == "time"):
        return argument
    is_vague = argument.is_ambiguous and not argument.rivals and _is_vague(argument, reply)
    rivals = values if values[1:] else ()
    return argument._replace(value=values[0], half=None, is_ambiguous=bool(rivals) or is_vague, rivals=rivals)


def _is_vague(argument: Argument, reply: Evidence) -> bool:
    """Whether a value's words are approximate, or name a period."""
    own = [mention for mention in reply.mentions if mention.span == argument.span]
    return any(mention.modifier or mention.is_vague or mention.is_period for mention in own)


def _with_half(new: datetime, old: datetime, argument: Argument) -> datetime:
    """What was said of a new moment, with the rest from the old one."""
    if argument.half is None:
        return new
    return (
        datetime.combine(new.date(), old.timetz())
        if argument.half == "day"
        else datetime.combine(old.date(), new.timetz())
    )


def _with_end(
    draft: Draft, given: dict[str, Argument], start: Parameter, end: Parameter, reply: Evidence
) -> dict[str, Argument]:
    """An end that was only given as a time is on its start's day. One that wasn't given moves with its start."""
    now, kind = reply.setting.now, kind_of(end)
    first = given.get(start.name) or Argument(draft.values[start.name], 1.0, "previous")
    if end.name in given:
        return {end.name: after_start(first, given[end.name], start, end, reply)}
    was, began = (
        parse_moment(draft.values.get(end.name), kind, now),
        parse_moment(draft.values.get(start.name), kind_of(start), now),
    )
    begins = parse_moment(first.value, kind_of(start), now)
    # An end whose doubt is just its start's, as in one phrase, is settled with it.
    has_own_doubt = end.name in draft.doubts and not (
        draft.doubts[end.name] == draft.doubts.get(start.name) == Doubt(kind="proposed")
    )
    if not (kind and was and began and begins) or begins == began or has_own_doubt:
        return {}
    # A search that starts elsewhere ends where it did, and so do daily hours.
    is_kept = (
        (end.owner.only_reads and was != began)
        or kind.sort == "time"
        or has_phrase(reply.text, phrasebook_of(reply.language).keeping)
        and begins.date() == began.date()
    )
    if is_kept:
        return (
            {}
            if was >= begins or kind.sort == "time"
            else {end.name: Argument(draft.values[end.name], 1.0, "previous", is_ambiguous=True)}
        )
    return {end.name: Argument(spell_moment(begins + (was - began), kind.template, now), 1.0, "previous")}


def with_halves_of(
    last: Draft, earlier: Signature, proposal: Proposal, function: Signature, request: Evidence
) -> Proposal:
    """ "Move it to Friday" keeps the time of the call that "it" refers to."""
    kinds = [(last.values.get(parameter.name), kind_of(parameter)) for parameter in earlier.parameters]
    moments = [
        parse_moment(value, kind, request.setting.now) for value, kind in kinds if kind and kind.sort == "datetime"
    ]
    if not (before := next(filter(None, moments), None)) or all(
        a.source != "previous" for a in proposal.arguments.values()
    ):
        return proposal
    for key, argument in proposal.arguments.items():
        parameter = field_of(function.parameters, key)
        if argument.half and (kind := kind_of(parameter)) and role_of(parameter).edge != "end":
            old = spell_moment(before, kind.template, request.setting.now)
            proposal = proposal.with_argument(key, _with_other_half(argument, old, None, parameter, request))
    return proposal
