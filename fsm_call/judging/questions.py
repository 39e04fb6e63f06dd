"""The question that a state asks, as a person would put it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from fsm_call.jsontext import spell
from fsm_call.judging.languages import phrasebook_of
from fsm_call.judging.state import Doubt, Draft, State
from fsm_call.signature import Parameter, Signature
from fsm_call.values.evidence import as_json
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of, kind_of, parse_moment
from fsm_call.values.linking import is_free_text
from fsm_call.values.roles import role_of
from fsm_call.values.setting import Setting

_LISTED = 8  # choices of an enum
_PREPOSITIONS = ("to", "from", "for", "by", "with", "on")  # as parameters' names
_CLAUSE = re.compile(r"(wh(ether|at|o|ere|en|ich)|how|if)\b")
_DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_DURATION_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")


def open_doubt(state: State) -> tuple[int, str, Doubt] | None:
    """The doubt that is asked about next: the index of its draft, its parameter, and the doubt itself."""
    found = ((index, key, doubt) for index, draft in enumerate(state.drafts) for key, doubt in draft.doubts.items())
    return next(found, None)


def either_or(parameter: Parameter) -> tuple[str, ...]:
    """What true and false do, where a boolean's description says. Its question names both, so a yes is no answer."""
    both = re.match(r"true to (.+?)[,;] false to ([^.]+)", parameter.description, re.I)
    return both.groups() if both else ()


class Asker:
    """Puts questions in one language."""

    def __init__(self, functions: Mapping[str, Signature], language: str, setting: Setting) -> None:
        self._functions, self._language, self._now = functions, language, setting.now
        self._say, self._has_24_hours = phrasebook_of(language).questions, setting.conventions.has_24_hours

    def question(self, state: State, names_the_function: bool = False) -> str | None:
        """None for a state that awaits nothing."""
        calls = "; ".join(map(self._call, state.drafts)) if state.stage not in ("idle", "after a call") else ""
        if state.stage == "awaiting a confirmation":
            return self._own_confirmation(state.drafts) or self._say.confirm.format(call=calls)
        if state.stage == "awaiting a choice":
            actions = self._listed([_phrase(self._functions[name]) for name in state.options], "or")
            return self._say.call.format(call=calls) if state.drafts else self._say.functions.format(actions=actions)
        if state.stage != "awaiting a value":
            return None
        if state.unused or not (asked := open_doubt(state)):
            return self._say.rest.format(unused=self._listed(list(map(self._quoted, state.unused)), "and"), call=calls)
        function = self._functions[(draft := state.drafts[asked[0]]).name]
        question = self._about(draft, field_of(function.parameters, asked[1]), asked[2])
        return f"{_capitalised(_phrase(function))}: {question}" if names_the_function else question

    def _own(self, given: Any) -> str | None:
        """A definition's own question, which is a text, or one for each language."""
        found = given.get(self._language) if isinstance(given, dict) else given
        return found if isinstance(found, str) else None

    def _own_confirmation(self, drafts: Sequence[Draft]) -> str | None:
        function = self._functions[drafts[0].name]
        if drafts[1:] or not (text := self._own(function.question)):
            return None
        values = {key: self._value(v, field_of(function.parameters, key)) for key, v in drafts[0].values.items()}
        return re.sub(r"\{(\w+)\}", lambda field: values.get(field[1], ""), text)

    def _about(self, draft: Draft, parameter: Parameter, doubt: Doubt) -> str:
        value = draft.values.get(parameter.name)
        if doubt.kind == "time" and (day := parse_moment(value, kind_of(parameter), self._now)):
            return self._say.time_on.format(day=self._moment(day, "date"))
        if doubt.kind == "which":
            shown = [self._value(rival, parameter.items or parameter) for rival in doubt.rivals[:_LISTED]]
            return self._say.did_you_mean.format(choices=self._listed(shown, "or"))
        if doubt.kind == "proposed":
            return self._say.call.format(call=self._call(draft))
        question = self._own(parameter.question) or self._for_value(draft, parameter)
        bounds = next(((shape.low, shape.high) for shape in parameter.numbers if not parameter.choices), (None, None))
        low, high = (bound and self._value(as_json(bound.value), parameter) for bound in bounds)
        if doubt.kind == "invalid" and (low or high):
            template = self._say.between if low and high else self._say.at_least if low else self._say.at_most
            return template.format(low=low, high=high, question=question)
        return question

    def _for_value(self, draft: Draft, parameter: Parameter) -> str:
        name, kind, role = spaced(parameter.name).lower(), kind_of(parameter), role_of(parameter)
        subject = re.sub(r"^(an?|the) ", "", _phrase(parameter))
        if parameter.types == {"boolean"}:
            if both := either_or(parameter):
                return _capitalised(self._listed(both, "or")) + "?"
            if re.fullmatch(r"(is )?(\w+ed|on|off|open|active|public|private|done)", name):
                return self._say.state.format(subject=name.removeprefix("is "))
            return self._say.yes_or_no.format(subject=_capitalised(subject))
        if 1 < len(parameter.names) <= _LISTED:
            choices = self._listed([spaced(choice) if choice.islower() else choice for choice in parameter.names], "or")
            return self._say.which.format(subject="one" if name in _PREPOSITIONS else name, choices=choices)
        if kind and kind.sort == "date" and role.partner in draft.doubts:
            return self._say.period
        siblings = [other for other in map(kind_of, self._functions[draft.name].parameters) if other and kind]
        is_only_one = kind and sum(other.sort == kind.sort for other in siblings) == 1
        if kind and (kind.is_moment or kind.sort == "duration") and (is_only_one or role.edge == "start"):
            return str(getattr(self._say, kind.sort))
        if parameter.is_numeric and re.fullmatch(r"\w+[^su]s", subject):
            return self._say.how_many.format(subject=subject)
        return (self._say.clause if _CLAUSE.match(subject) else self._say.value).format(subject=subject)

    def _call(self, draft: Draft) -> str:
        """A call in words, such as: Delete a task: “buy milk”."""
        function, shown = self._functions[draft.name], list[str]()
        for key, value in draft.values.items():
            parameter = field_of(function.parameters, key)
            text = self._value(value, parameter)
            text = self._quoted(text) if is_free_text(parameter) else text
            needs_name = bool(shown) or isinstance(value, bool | int | float)
            shown.append(f"{spaced(key).lower()} {text}" if needs_name else text)
        return _capitalised(_phrase(function)) + (f": {', '.join(shown)}" if shown else "")

    def _value(self, value: Any, parameter: Parameter) -> str:
        from babel.numbers import format_decimal
        from babel.units import format_unit

        kind = kind_of(parameter)
        if isinstance(value, list):
            return self._listed([self._value(item, parameter.items or parameter) for item in value], "and")
        if isinstance(value, dict):
            return ", ".join(f"{spaced(k)} {self._value(v, field_of(parameter.fields, k))}" for k, v in value.items())
        if isinstance(value, bool):
            return self._say.yes if value else self._say.no
        if kind and (moment := parse_moment(value, kind, self._now)):
            return self._moment(moment, kind.sort)
        if kind and kind.sort == "duration" and (length := _DURATION.fullmatch(str(value))):
            parts = zip(length.groups(), _DURATION_UNITS, strict=True)
            return " ".join(format_unit(int(n), f"duration-{unit}", locale=self._language) for n, unit in parts if n)
        if isinstance(value, int | float):
            with suppress(ArithmeticError):  # Babel's decimals have 28 digits
                return format_decimal(value, locale=self._language, decimal_quantization=False, group_separator=False)
        return (
            (spaced(value) if parameter.choices and value.islower() else value)
            if isinstance(value, str)
            else spell(value)
        )

    def _moment(self, moment: Any, sort: str) -> str:
        from babel.dates import format_date, format_time

        day = format_date(moment, "full", self._language)
        day = re.sub(rf"(,| de)? {self._now.year}$", "", day)
        clock = format_time(moment.time(), "HH:mm" if self._has_24_hours else "short", locale=self._language)
        return {"date": day, "time": clock}.get(sort, f"{day}, {clock}").replace("\u202f", " ")

    def _listed(self, items: Sequence[str], joint: str) -> str:
        from babel.lists import format_list

        return format_list(list(items), "or" if joint == "or" else "standard", self._language)

    def _quoted(self, text: str) -> str:
        return self._say.quotation.format(text=text)


def _phrase(described: Signature | Parameter) -> str:
    """A description's first clause, as it would stand inside a sentence; or else the name."""
    clause = re.split(
        r"[.;:]\s|\.$|\s\(|, (?:as|e\.g|such as|in the|if|right now)\b|\n", described.description.strip()
    )[0]
    if not (clause := clause.strip()) or len(clause) > 100:
        return spaced(described.name).lower()
    return clause if clause[:2].isupper() else clause[0].lower() + clause[1:]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
