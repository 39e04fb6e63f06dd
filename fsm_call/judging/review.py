"""Review one proposal's values: which are guesses, and which are in doubt. The rules hold for every proposer."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fsm_call.call import Call
from fsm_call.judging import policy
from fsm_call.judging.account import used_spans
from fsm_call.judging.findings import Functions
from fsm_call.judging.state import Doubt
from fsm_call.proposal import Argument, Proposal, Span, overlap
from fsm_call.signature import Parameter
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of, is_today, kind_of, leaves, parse_moment
from fsm_call.values.lexicon import language_name
from fsm_call.values.linking import dates_in_place_of, is_free_text
from fsm_call.values.lists import excepted
from fsm_call.values.names import contrasts, names_of
from fsm_call.values.roles import role_of
from fsm_call.values.words import quotations

_NOTHING: tuple[Any, ...] = (None, [])
_LOCALE, _FIGURES = re.compile(r"[a-z]{2}([-_][A-Z]{2})?"), re.compile(r"\d{2,}")
_GIVEN = ("previous", "context", "example")  # values that need no words in the request


class Review(NamedTuple):
    functions: Functions
    texts: Sequence[Evidence]  # the request, and then the other messages
    background: Evidence  # the instructions and the context
    certain: float  # the probability from which a value needs no question
    is_extraction: bool = False  # the function stands for a schema, whose values a text may lack

    def call(self, proposal: Proposal) -> Call:
        """The call of a plain run, which has no checker and can't ask. A required guess stays, and is `missing` too."""
        missing = [key for key in self.guesses(proposal) if self._parameter(proposal, key).is_required]
        proposal = self.without_guesses(proposal, keeps_required=True)
        missing = [key for key in missing if key in proposal.arguments and key not in proposal.left_out]
        doubts, arguments = self.doubts(proposal), proposal.arguments
        lacking = [key for key in doubts if key not in arguments and self._parameter(proposal, key).is_required]
        unsure = [
            key
            for key, argument in arguments.items()
            if key not in proposal.left_out and (key in (*doubts, *missing) or argument.probability < self.certain)
        ]
        unsure += [key for key, chance in proposal.absences.items() if chance < self.certain and key not in lacking]
        unsure += [key for key in proposal.rejected if key not in (*unsure, *lacking)]
        return Call(
            proposal.name, proposal.values, proposal.is_truncated, unsure, [*proposal.left_out], lacking + missing
        )

    def guesses(self, proposal: Proposal) -> list[str]:
        """The parameters whose values nobody stated, and that their proposer wasn't sure of either."""
        return [key for key in proposal.arguments if not proposal.is_truncated and self._is_guess(proposal, key)]

    def without_guesses(self, proposal: Proposal, keeps_required: bool = False) -> Proposal:
        """Where the request has words for a guessed parameter, those count as rejected, and not as left out."""
        for key in self.guesses(proposal):
            argument, parameter = proposal.arguments[key], self._parameter(proposal, key)
            # A schema of values may ask for every key, and allow an empty one for what the text lacks.
            emptied = [proposal.with_argument(key, argument._replace(value=empty)) for empty in _NOTHING]
            shorter = [proposal.without(key)] * (
                not (parameter.is_required and keeps_required)
            ) + emptied * self.is_extraction
            if not (kept := next((p for p in shorter if self.functions.accepts(p.name, p.values)), None)):
                continue
            used = used_spans([proposal])
            said = [s.span for s in self.texts[0].sources(parameter) if not (s.is_incidental or s.is_derived)]
            if words := next((span for span in said if not any(overlap(span, other) for other in used)), None):
                proposal = replace(kept, rejected=kept.rejected | {key: words})
            elif argument.is_overruled:
                proposal = replace(kept, absences=kept.absences | {key: 0.0})
            else:
                is_gone = parameter.is_required and key not in kept.arguments
                proposal = kept if is_gone else replace(kept, left_out=(*kept.left_out, key))
        return proposal

    def doubts(self, proposal: Proposal, vouched: Collection[str] | None = None) -> dict[str, Doubt]:
        """What has to be asked, however sure the models are. Given `vouched`, only those choices need no words."""
        found = dict.fromkeys(proposal.rejected, Doubt(kind="invalid"))
        for parameter in self.functions.signatures[proposal.name].parameters:
            if parameter.is_required and parameter.name not in (*proposal.arguments, *found):
                found[parameter.name] = Doubt(kind="missing")
        for key, argument in proposal.arguments.items():
            if argument.rivals:
                found[key] = Doubt(kind="which", rivals=argument.rivals)
            elif argument.is_ambiguous and argument.half == "day":
                found[key] = Doubt(kind="time")
            elif proposal.is_truncated or (
                argument.value not in _NOTHING and self._is_doubtful(proposal, key, vouched is None or key in vouched)
            ):
                found[key] = Doubt(kind="proposed")
        return found

    def is_stated(self, proposal: Proposal, key: str) -> bool:
        """Whether the conversation has some of an argument's value."""
        argument = proposal.arguments[key]
        if argument.source in _GIVEN or argument.span:
            return True
        if isinstance(argument.value, bool):  # "only a dry run" states `dry_run`
            return any(self._has(word, field_of((), key)) for word in spaced(key).split() if len(word) > 2)
        return any(self._has(*part) for part in self._parts(proposal, key))

    def unstated_names(self, proposal: Proposal) -> list[str]:
        """The required enums whose values the conversation lacks."""
        parameters = (self._parameter(proposal, key) for key in proposal.arguments)
        return [p.name for p in parameters if p.is_required and p.names and not self.is_stated(proposal, p.name)]

    def admits(self, proposal: Proposal, made: Sequence[Call], has_tool_format: bool) -> bool:
        """Whether a call may follow those that were `made`. A doubtful one must add a stated value."""
        if not made or proposal.opening >= (policy.EVEN if has_tool_format else policy.SURE_IN_A_LIST):
            return True
        stated = {key: value for key, value in proposal.values.items() if self.is_stated(proposal, key)}
        if proposal.is_truncated or (proposal.arguments and not stated):
            return False
        alike = [call.parameters for call in made if call.name == proposal.name]
        return all(any(other.get(key) != value for key, value in stated.items()) for other in alike)

    def _is_guess(self, proposal: Proposal, key: str) -> bool:
        argument, parameter = proposal.arguments[key], self._parameter(proposal, key)
        if argument.value in _NOTHING or self.is_stated(proposal, key):
            return False
        if parameter.is_required and argument.options:  # a choice may rest on any words, as "it's too dark" does
            return argument.probability < min(self.certain, policy.GUESS[argument.source]) or self._names_people(
                parameter
            )
        # However sure a model is of these, they only stand for "none", or come from what it was shown.
        setting = self.texts[0].setting
        is_filler = any(is_today(value, kind_of(inner), setting) for value, inner in self._parts(proposal, key))
        is_filler |= argument.value == "null" and self.is_extraction
        is_filler |= argument.value == "" and (parameter.is_required or self.is_extraction)
        if parameter.is_required and parameter.is_numeric and not parameter.choices and argument.source != "tagger":
            is_filler |= not any(mention.sort == "amount" for text in self.texts for mention in text.mentions)
        least = policy.EVEN if self._is_reworded(argument.value, parameter) else policy.GUESS[argument.source]
        is_unlikely = argument.probability * argument.presence < least
        return is_filler or is_unlikely or argument.is_from_example or self._names_people(parameter)

    def _is_reworded(self, value: Any, parameter: Parameter) -> bool:
        """Whether a value may be the request's own in other words: "24h" for "24 hour", "es-ES" for "Spanish"."""
        request = self.texts[0]
        if value is True:  # "detailed" for `detail`
            words = request.surroundings.keys
            return all(any(word.startswith(stem) for word in words) for stem in spaced(parameter.name).lower().split())
        if not isinstance(value, str) or kind_of(parameter):
            return False
        language = _LOCALE.fullmatch(value) and language_name(value[:2], request.language)
        figures = set(_FIGURES.findall(value))
        return bool(language and request.find(language)) or not figures.isdisjoint(_FIGURES.findall(request.text))

    def _names_people(self, parameter: Parameter) -> bool:
        """Whether its values are people, whom no request picks without naming them."""
        return len(parameter.names) > 1 and names_of(parameter.names).are_people

    def _is_doubtful(self, proposal: Proposal, key: str, is_vouched: bool) -> bool:
        argument, parameter = proposal.arguments[key], self._parameter(proposal, key)
        if argument.is_overruled or argument.is_ambiguous:
            return True
        if argument.source in _GIVEN:
            return False
        if parameter.names or parameter.choices:
            return (
                self._is_belied(argument, parameter)
                or self._is_quoted(argument)
                or not (is_vouched or self.is_stated(proposal, key))
            )
        if argument.span:
            is_cut = is_free_text(parameter) and not argument.items and self._is_cut(argument.span, proposal)
            return is_cut or self._clashes(proposal, key) or self._is_only_a_date(proposal, key)
        # Small models invent strings as surely as they copy them. A number may be worked out, as 10 from "ten each".
        unstated = [
            value for value, inner in self._parts(proposal, key) if not (inner.choices or self._has(value, inner))
        ]
        return any(isinstance(value, str) or self._skips_a_number(proposal) for value in unstated)

    def _is_belied(self, argument: Argument, parameter: Parameter) -> bool:
        """Whether the request excepts a chosen name, or only has a look-alike of it."""
        request = self.texts[0]
        chosen = [value for value, _ in leaves(argument.value, parameter) if isinstance(value, str)]
        if (rest := excepted(request, parameter.names) if chosen else None) and (
            rest.is_quantified or not argument.items[1:]
        ):
            return not set(chosen) <= set(rest.names) or (rest.is_quantified and set(chosen) != set(rest.names))
        is_quantified = bool(argument.span and parameter.items and not argument.items)
        is_spelled = bool(argument.span) and not self._names_people(parameter)
        return not (is_quantified or is_spelled) and any(contrasts(request.text, name) for name in chosen)

    def _is_quoted(self, argument: Argument) -> bool:
        """Whether a name is only a part of a quotation, and so of some text."""
        quoted = quotations(self.texts[0].text)
        return any(
            a <= start and end <= b and b - a > end - start + 1 for start, end in argument.spans for a, b in quoted
        )

    def _is_only_a_date(self, proposal: Proposal, key: str) -> bool:
        """Whether a text is nothing but a date that the call lacks."""
        dates = dates_in_place_of(key, self.functions.signatures[proposal.name], proposal, self.texts[0])
        return any(name not in proposal.arguments or proposal.arguments[name].half for name in dates)

    def _is_cut(self, span: Span, proposal: Proposal) -> bool:
        """Whether a text ends inside a name: "api" of "orders-api", or a first name before its surname.

        So it does if it has only one of a quotation's two marks.
        """
        request, (start, end) = self.texts[0], span
        if any((start < first <= end) != (start <= last < end) for first, last in quotations(request.text)):
            return True
        if re.search(r"[A-Za-z0-9][-_]$", request.text[max(start - 2, 0) : start]):
            rest: Span | None = (start - 2, start)
        elif following := re.match(r"[-_][A-Za-z0-9]| [A-Z][a-z]+", request.text[end : end + 30]):
            is_name = following[0][0] != " " or re.search(r"\b[A-Z][a-z]+$", request.text[start:end])
            rest = (end, end + following.end()) if is_name else None
        else:
            return False
        taken = [*used_spans([proposal]), *(mention.span for mention in request.mentions if mention.sort != "amount")]
        return rest is not None and not any(overlap(rest, other) for other in taken)

    def is_inside_a_text(self, proposal: Proposal, key: str) -> bool:
        """Whether a date's only words are in a title or another text of the call."""
        argument, parameter = proposal.arguments[key], self._parameter(proposal, key)
        if not (argument.span and (kind := kind_of(parameter)) and kind.is_moment and not kind.is_loose):
            return False
        texts = [a.span for k, a in proposal.arguments.items() if a.span and is_free_text(self._parameter(proposal, k))]
        is_inside = any(overlap(argument.span, span) for span in texts)
        return is_inside and not self.texts[0].without(texts).find(argument.value, parameter)

    def _clashes(self, proposal: Proposal, key: str) -> bool:
        """Whether a date has the words of a title or of the other end, or is an end before its start."""
        argument, parameter = proposal.arguments[key], self._parameter(proposal, key)
        kind, role, request = kind_of(parameter), role_of(parameter), self.texts[0]
        if not (kind and kind.is_moment and not kind.is_loose and argument.span):
            return False
        if self.is_inside_a_text(proposal, key):
            return True
        start = proposal.arguments.get(role.partner) if role.edge == "end" else None
        if not start or kind.sort == "time":  # a time may be past midnight
            return bool(start and start.span == argument.span and start.value == argument.value)
        now = request.setting.now
        first = parse_moment(start.value, kind_of(self._parameter(proposal, role.partner)), now)
        last = parse_moment(argument.value, kind, now)
        return bool(first and last and (last < first or (last == first and kind.sort == "datetime")))

    def _skips_a_number(self, proposal: Proposal) -> bool:
        """Whether the request has a number that went into no argument."""
        request = self.texts[0]
        sources = [request.find(*part) for key in proposal.arguments for part in self._parts(proposal, key)]
        used = [*used_spans([proposal]), *(source.span for source in sources if source)]
        amounts = [m for m in request.mentions if m.sort == "amount" and not m.is_derived]
        return any(
            not any(overlap(mention.span, span) for span in used)
            for mention in amounts
            if not mention.is_incidental or mention.readings[0].unit
        )

    def _has(self, value: Any, parameter: Parameter) -> bool:
        """Whether the conversation states this value. Today's date in the background doesn't count."""
        is_date_of_context = is_today(value, kind_of(parameter), self.texts[0].setting)
        return any(
            text.find(value, parameter) for text in [*self.texts, *([] if is_date_of_context else [self.background])]
        )

    def _parameter(self, proposal: Proposal, key: str) -> Parameter:
        return field_of(self.functions.signatures[proposal.name].parameters, key)

    def _parts(self, proposal: Proposal, key: str) -> Iterator[tuple[Any, Parameter]]:
        return leaves(proposal.arguments[key].value, self._parameter(proposal, key))
