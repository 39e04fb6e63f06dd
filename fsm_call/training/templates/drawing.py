"""Check templates against the functions, and draw sentences from them. Each value's place is known as it is written."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from hassil import Alternative, Expression, Group, ListReference, Permutation, RuleReference, Sentence, TextChunk
from hassil.intents import RangeSlotList, SlotList, TextSlotList, TextSlotValue
from hassil.sample import sample_expression

from fsm_call.call import Call
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import call_text
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.narrowing import without_required
from fsm_call.encoder.tagger.slots import Slot, Unreadable, assemble, slots_by_schema
from fsm_call.errors import InputError
from fsm_call.jsontext import spell
from fsm_call.proposal import Argument, Proposal, extent, overlap
from fsm_call.signature import Parameter
from fsm_call.training.templates.files import AS_WORDED, Template
from fsm_call.training.templates.wording import NOW, Wording
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import kind_of, parameter_at
from fsm_call.values.linking import free_text_spans, linked
from fsm_call.values.roles import role_of

_DEEPEST = 30  # rules within rules
_SPELLINGS = 40  # of one value of a list
_TRIES = 20
# What a template may name beside a start and an end: the one that it is tagged as, and its sort of phrase.
_PAIRED = {"period": ("start", "period"), "length": ("end", "duration")}
_HELD_SENTENCES, _HELD_VALUES = 8, 6  # one in so many


class Fill(NamedTuple):
    slot: int
    value: Any
    span: tuple[int, int] | None = None  # None for a fixed value, which is the whole parameter's
    scale: float = 1
    is_read: bool = False  # its value is what its words mean, and no list gave it


class Drawn(NamedTuple):
    template: Template
    text: str
    fills: list[Fill]


class Drawer:
    def __init__(
        self, templates: Sequence[Template], compiled: CompiledSet, wording: Wording, rng: random.Random
    ) -> None:
        self.templates, self.wording, self._compiled, self._rng = templates, wording, compiled, rng
        self._slots = {name: slots_by_schema(function) for name, function in compiled.signatures.items()}
        self._by_function: dict[str | None, list[Template]] = defaultdict(list)
        for template in templates:
            self._by_function[template.function].append(template)
        self.functions = [name for name in self._by_function if name]
        self.takes_value = lambda _values, _index: True
        self._meanings: dict[tuple[Any, ...], Any] = {}
        self._checked: set[tuple[Any, ...]] = set()
        # What `check` finds, by function and slot.
        self.synonyms: dict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
        self.fixed: dict[tuple[str, int], list[Any]] = defaultdict(list)
        self.scales: dict[tuple[str, int], list[float]] = defaultdict(list)

    def halves(self) -> tuple["Drawer", "Drawer"]:
        """Two drawers: one to train on, and one with whole templates and values that the first lacks."""
        groups = (group for group in self._by_function.values() if len(group) > _HELD_SENTENCES // 2)
        held = [t for group in groups for t in self._rng.sample(group, max(len(group) // _HELD_SENTENCES, 1))]
        kept = [template for template in self.templates if not any(template is other for other in held)]
        first, second = (Drawer(part, self._compiled, self.wording, self._rng) for part in (kept, held))
        first.takes_value = lambda values, index: len(values) < 4 * _HELD_VALUES or bool((index + 1) % _HELD_VALUES)
        second.takes_value = lambda values, index: len(values) < 4 * _HELD_VALUES or not (index + 1) % _HELD_VALUES
        return first, second

    @property
    def has_near_misses(self) -> bool:
        return None in self._by_function

    def draw(self, function: str | None) -> Drawn:
        return self._sentence(self._rng.choice(self._by_function[function]))

    def example(self, drawn: Drawn) -> Example:
        if not (name := drawn.template.function):
            return Example(drawn.template.place, drawn.text, ())
        return Example(
            drawn.template.place, drawn.text, (Call(name, self.proposal(drawn).values),), NOW, "drawn from a template"
        )

    def proposal(self, drawn: Drawn) -> Proposal:
        """The call that a drawn command means. Its dates and changes are read in the whole sentence, and linked."""
        name = str(drawn.template.function)
        slots, function = self._slots[name], self._compiled.signatures[name]
        values = {slots[fill.slot].parameter: fill.value for fill in drawn.fills if not fill.span}
        values |= assemble((slots[fill.slot], fill.value) for fill in drawn.fills if fill.span)
        proposal, said = Proposal(name, {}, source="tagger"), Evidence(drawn.text, self.wording.setting)
        for key, value in values.items():
            own = tuple(
                (fill.span, fill.value) for fill in drawn.fills if fill.span and slots[fill.slot].parameter == key
            )
            span, items = extent([at for at, _ in own]) if own else None, own if isinstance(value, list | dict) else ()
            proposal = proposal.with_argument(key, Argument(value, 1.0, "tagger", span, items=items))
        plain = said.without(free_text_spans(function, proposal, {}))
        for fill in (fill for fill in drawn.fills if fill.span and fill.is_read and _is_flat(slots[fill.slot])):
            sources = plain.sources(self._parameter(drawn.template, fill.slot))
            if best := max(sources, key=lambda source: overlap(source.span, fill.span or (0, 0)), default=None):
                is_own = overlap(best.span, fill.span or (0, 0))
                proposal = (
                    proposal.with_argument(slots[fill.slot].parameter, best.argument(1.0, "tagger"))
                    if is_own
                    else proposal
                )
        return linked(function, proposal, said, {})

    def check(self, template: Template) -> set[str]:
        """The parameters that a template can fill. A bad one raises an error that names its line."""
        references, name = list(self._references(template.expression, template)), template.function
        if not name:
            return set()
        filled = set(template.fixed)
        for key, value in template.fixed.items():
            places = [place for place, slot in enumerate(self._slots[name]) if slot.parameter == key]
            self._check_call(template, {key: value}, f'"slots" gives {key}')
            self.fixed[name, places[0] if places else self._slot(template, key)].append(value)
        for reference in (reference for reference in references if not reference.is_capture):
            place, listed = self._slot(template, reference.slot_name), _list_of(reference, template)
            filled.add(self._slots[name][place].parameter)
            if reference.slot_name == "period" and (partner := role_of(self._parameter(template, place)).partner):
                filled.add(partner)
            if (use := (name, place, id(listed))) not in self._checked or reference.is_inline_range:
                self._check_values(template, reference, place, listed)
                self._checked.add(use)
        self._sentence(template)
        return filled

    def _references(self, expression: Expression, template: Template, depth: int = 0) -> Iterator[ListReference]:
        if isinstance(expression, ListReference):
            yield expression
        elif isinstance(expression, Group):
            yield from (found for item in expression.items for found in self._references(item, template, depth))
        elif isinstance(expression, RuleReference):
            if expression.rule_name not in template.rules or depth > _DEEPEST:
                cause = "refers to itself" if depth > _DEEPEST else 'is not under "expansion_rules"'
                raise InputError(f"{template.place}: the rule <{expression.rule_name}> {cause}")
            yield from self._references(template.rules[expression.rule_name], template, depth + 1)

    def _slot(self, template: Template, name: str) -> int:
        """The index of a slot. A field goes by its path, as "address.city", and a pair of dates by `_PAIRED`."""
        names = [".".join(filter(None, slot.path)) for slot in self._slots[str(template.function)]]
        if name not in names and name in _PAIRED:
            parameters = (self._parameter(template, place) for place in range(len(names)))
            pairs = (p for p in parameters if role_of(p).partner and (kind := kind_of(p)) and kind.is_moment)
            name = next((parameter.name for parameter in pairs if role_of(parameter).edge == _PAIRED[name][0]), name)
        if name not in names:
            raise InputError(f"{template.place}: has no parameter {spell(name)}; it has {', '.join(names) or 'none'}")
        return names.index(name)

    def _parameter(self, template: Template, place: int) -> Parameter:
        name = str(template.function)
        return parameter_at(self._compiled.signatures[name].parameters, self._slots[name][place].path)

    def _check_values(self, template: Template, reference: ListReference, place: int, listed: SlotList | None) -> None:
        name, parameter = str(template.function), self._parameter(template, place)
        slot, what, values = self._slots[name][place], f"{{{reference.list_name}}}", list[Any]()
        if isinstance(listed, TextSlotList):
            for entry in listed.values:
                if list(self._references(entry.text_in, template)):
                    raise InputError(f"{template.place}: a value of {what} refers to a list")
                for text in _spellings(entry, template):
                    values.append(value := self._meaning(text, entry, template, place))
                    if not _spells(self.wording, text, parameter, value):
                        self.synonyms[name, place][text] = value
        elif isinstance(listed, RangeSlotList):
            values = [
                _scaled(number, listed) for number in (listed.start, *islice(listed.get_numbers(), 12), listed.stop)
            ]
            self.scales[name, place] += [listed.multiplier] if listed.multiplier not in (None, 1) else []
        elif not listed and reference.list_name != reference.slot_name:
            raise InputError(f'{template.place}: the list {what} is not under "lists"')
        else:
            try:
                self.wording.draw(parameter)
            except Unreadable:
                cure = 'give it a list of words with "in" and "out", or a fixed value under "slots"'
                raise InputError(f"{template.place}: the schema has no words for {what}; {cure}") from None
        for value in {spell(value): value for value in values}.values():
            if _is_flat(slot):
                self._check_call(template, assemble([(slot, value)]), f"{what} gives {slot.parameter}")
            elif not isinstance(value, str | int | float) or not parameter.may_take(value):
                raise InputError(f"{template.place}: {what} gives {spell(value)}, which {parameter.name} doesn't take")

    def _check_call(self, template: Template, values: dict[str, Any], what: str) -> None:
        loose = without_required(self._compiled)
        if not loose.accepts(call_text(loose, str(template.function), values)):
            (value,) = values.values()
            raise InputError(f"{template.place}: {what} the value {spell(value)}, which the function doesn't take")

    def _meaning(self, text: str, entry: TextSlotValue, template: Template, place: int) -> Any:
        """The value of a list's entry. With no "out" of its own, it means what its words do."""
        if (key := (text, id(entry), template.function, place)) not in self._meanings:
            parameter, out = self._parameter(template, place), entry.value_out
            words = text if out == AS_WORDED else out
            try:
                is_worded = isinstance(words, str | int | float) and not isinstance(words, bool)
                self._meanings[key] = self.wording.value_of(str(words), parameter) if is_worded else out
            except Unreadable:
                cure = 'give its value under "out"' if str(words) == text else "it is not one of its values"
                raise InputError(f"{template.place}: {parameter.name} can't be {spell(words)}; {cure}") from None
        return self._meanings[key]

    def _sentence(self, template: Template) -> Drawn:
        slots = self._slots.get(str(template.function), [])
        for _ in range(_TRIES):
            text, fills = "", list[Fill]()
            for words, fill in self._pieces(template.expression, template):
                words = words.lstrip() if not text or text[-1].isspace() else words
                fills += [fill._replace(span=(len(text), len(text + words.rstrip())))] if fill and words.strip() else []
                text += words
            single = [fill.slot for fill in fills if not slots[fill.slot].is_list]
            if text.strip() and len(set(single)) == len(single):
                spoken = {slots[fill.slot].parameter for fill in fills}
                firsts = {slot.parameter: place for place, slot in reversed(list(enumerate(slots)))}
                fills += [Fill(firsts[key], value) for key, value in template.fixed.items() if key not in spoken]
                return Drawn(template, text.rstrip(), fills)
        raise InputError(f"{template.place}: its sentences are empty, or give one parameter twice")

    def _pieces(self, expression: Expression, template: Template) -> Iterator[tuple[str, Fill | None]]:
        if isinstance(expression, TextChunk):
            yield expression.original_text, None
        elif isinstance(expression, Alternative):
            items = expression.items  # an optional part is left out half of the time, however many forms it has
            worded = [item for item in items if not (isinstance(item, TextChunk) and item.is_empty)]
            if worded and (len(worded) == len(items) or self._rng.random() < 0.5):
                yield from self._pieces(self._rng.choice(worded), template)
        elif isinstance(expression, Group):
            is_shuffled = isinstance(expression, Permutation)
            for item in self._rng.sample(expression.items, len(expression.items)) if is_shuffled else expression.items:
                yield from [*self._pieces(item, template), *[(" ", None)] * is_shuffled]
        elif isinstance(expression, RuleReference):
            yield from self._pieces(template.rules[expression.rule_name], template)
        elif isinstance(expression, ListReference):
            yield self._value(expression, template)

    def _value(self, reference: ListReference, template: Template) -> tuple[str, Fill | None]:
        listed, rng = _list_of(reference, template), self._rng
        place = self._slot(template, reference.slot_name) if template.function and not reference.is_capture else None
        if isinstance(listed, TextSlotList):
            entry = rng.choice([e for index, e in enumerate(listed.values) if self.takes_value(listed.values, index)])
            text = rng.choice(_spellings(entry, template))
            return text, None if place is None else Fill(place, self._meaning(text, entry, template, place))
        if isinstance(listed, RangeSlotList):
            numbers = range(listed.start, listed.stop + 1, listed.step)
            number = rng.choice(numbers) + 0.5 * bool(listed.fraction_type and rng.random() < 0.2)
            number = min(int(number) if number == int(number) else number, listed.stop)
            has_words = (template.language or self.wording.language).startswith(self.wording.language)
            text = (
                " ".join(self.wording.phrases.number(number)) if has_words and isinstance(number, int) else str(number)
            )
            return text, None if place is None else Fill(place, _scaled(number, listed), scale=listed.multiplier or 1)
        with suppress(Unreadable):
            known = {
                parameter.name: parameter for f in self._compiled.signatures.values() for parameter in f.parameters
            }
            parameter = known.get(reference.slot_name) if place is None else self._parameter(template, place)
            if reference.slot_name in _PAIRED and (not parameter or parameter.name != reference.slot_name):
                text = self.wording.phrases.text_of(_PAIRED[reference.slot_name][1])
                value = self.wording.draw(parameter)[1] if parameter else None
                return text, None if place is None else Fill(place, value, is_read=True)
            if parameter:
                text, value = self.wording.draw(parameter)
                return text, None if place is None else Fill(place, value, is_read=bool(kind_of(parameter)))
        return rng.choice(self.wording.lexicon), None


def _list_of(reference: ListReference, template: Template) -> SlotList | None:
    if bounds := reference.get_inline_range():
        return RangeSlotList(None, min(bounds[:2]), max(bounds[:2]), max(bounds[2], 1))
    return template.lists.get(reference.list_name)


def _spellings(entry: TextSlotValue, template: Template) -> list[str]:
    if isinstance(entry.text_in, TextChunk):
        return [entry.text_in.original_text.strip()]
    rules: Any = {name: Sentence(expression) for name, expression in template.rules.items()}
    texts = islice(sample_expression(entry.text_in, expansion_rules=rules), _SPELLINGS)
    return [text.strip() for text in texts if text.strip()] or [str(entry.value_out).strip(AS_WORDED)]


def _spells(wording: Wording, text: str, parameter: Parameter, value: Any) -> bool:
    with suppress(Unreadable):
        return bool(wording.value_of(text, parameter) == value)
    return False


def _scaled(number: float, listed: RangeSlotList) -> float:
    value = float(f"{number * (listed.multiplier or 1):.12g}")
    return int(value) if value == int(value) else value


def _is_flat(slot: Slot) -> bool:
    """Whether a slot is a whole parameter. A field or an item alone may make no valid value."""
    return len(slot.path) == 1
