"""What the checker is shown: labelled requests, varied, and the mistakes that a proposer makes with right ones."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from fsm_call.encoder.checker.inputs import LONGEST, Words, checking_input, pointing_input
from fsm_call.encoder.checker.network import CHECK, FIT
from fsm_call.encoder.examples import off_topic_requests
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.words import split_words
from fsm_call.proposal import Argument, Proposal, Span, extent, overlap
from fsm_call.signature import Parameter, Signature
from fsm_call.training.checker.corpus import SETTING, App, Labelled
from fsm_call.training.phrases import Phrases
from fsm_call.training.speech.sentences import Sentences, mistyped
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of, kind_of
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.linking import is_free_text

_TASKS = 59, 41  # the shares of checking and of pointing
_SPOILED = 0.42  # the share of the right requests that get a wrong call; about half of all calls are then wrong


class Lesson(NamedTuple):
    tokens: list[int]
    features: list[tuple[int, int, int]]
    head: int  # `CHECK` or `FIT`
    target: int
    # For pointing at a right request's values:
    words: Sequence[int] = ()
    keys: Sequence[int] = ()
    choices: Sequence[Sequence[int]] = ()
    spans: Sequence[tuple[int, int, int]] = ()  # the first word, the last word and the slot
    options: Sequence[int] = ()  # for each slot, 0 or one more than the index of its choice


@lru_cache(maxsize=100_000)
def _evidence(text: str, language: str) -> Evidence:
    return Evidence(text, SETTING, language=language)


def rewritten(item: Labelled, span: Span, words: str) -> Labelled:
    """With other words in one place, and every span moved to fit."""
    shift = len(words) - (span[1] - span[0])

    def moved(own: Span) -> Span:
        return own[0] + shift * (own[0] >= span[1]), own[1] + shift * (own[1] >= span[1] and own[1] > span[0])

    arguments = {
        key: argument._replace(
            span=argument.span and moved(argument.span),
            items=tuple((moved(at), value) for at, value in argument.items),
            borrows=tuple(map(moved, argument.borrows)),
        )
        for key, argument in item.proposal.arguments.items()
    }
    text = item.text[: span[0]] + words + item.text[span[1] :]
    return item._replace(text=text, proposal=replace(item.proposal, arguments=arguments))


def _family(parameter: Parameter) -> str:
    """Parameters of one family can take each other's words."""
    kind = kind_of(parameter)
    return (
        "name"
        if parameter.names
        else "flag"
        if parameter.choices
        else "moment"
        if kind and kind.is_moment
        else kind.sort
        if kind
        else "text"
    )


class Lessons:
    def __init__(self, apps: Sequence[App], pieces: Pieces, rng: random.Random) -> None:
        self._apps, self._pieces, self._rng = apps, pieces, rng
        self._weights = [min(len(app.requests), 600) for app in apps]  # a large set counts as a few apps
        self._phrases = {code: Phrases(code, rng) for code in {app.language for app in apps}}
        self._frames = {code: Sentences(code, rng) for code in self._phrases}
        self._stray, self._texts = off_topic_requests(), defaultdict[tuple[str, str], list[str]](list)
        for language, item in ((app.language, item) for app in apps for item in app.requests if item.is_right):
            for key, (start, end) in self._free_texts(item):
                for pool in (key, ""):
                    self._texts[language, pool].append(item.text[start:end])

    def draw(self) -> Lesson:
        while True:
            (app,), rng = self._rng.choices(self._apps, self._weights), self._rng
            (task,) = rng.choices([self._checking, self._pointing], _TASKS)
            if (lesson := task(app, self._varied(app, rng.choice(app.requests)))) and len(lesson.tokens) <= LONGEST:
                return lesson

    def _free_texts(self, item: Labelled) -> list[tuple[str, Span]]:
        return [
            (key, argument.span)
            for key, argument in item.proposal.arguments.items()
            if argument.span and argument.source == "tagger" and not (argument.items or argument.borrows)
            if is_free_text(field_of(item.function.parameters, key))
        ]

    def _varied(self, app: App, item: Labelled) -> Labelled:
        """The same request with other values, letter case or typos, which leave its label as it is."""
        rng, function = self._rng, item.function
        for key in [key for key, _ in self._free_texts(item) if item.is_right and item.has_all_spans]:
            if rng.random() < 0.3 and (pool := self._texts[app.language, key if rng.random() < 0.85 else ""]):
                item = rewritten(item, dict(self._free_texts(item))[key], rng.choice(pool))
        for key in list(item.proposal.arguments) if item.is_right else ():
            argument, kind = item.proposal.arguments[key], kind_of(field_of(function.parameters, key))
            is_alone = sum(other.span == argument.span for other in item.proposal.arguments.values()) == 1
            if (
                kind
                and (kind.is_moment or kind.sort == "duration")
                and argument.span
                and is_alone
                and rng.random() < 0.12
            ):
                item = rewritten(item, argument.span, self._phrases[app.language].text_of(kind.sort))
        words, places = split_words(item.text)
        if rng.random() < 0.08 and len(words[place := rng.randrange(len(words))]) > 4 and words[place].isalpha():
            item = rewritten(item, places[place], mistyped(words[place], rng))
        if rng.random() < 0.2 and item.text.isascii():
            item = item._replace(text=rng.choice([item.text.lower(), item.text[0].upper() + item.text[1:]]))
        if rng.random() < 0.12 and item.text[-1].isalnum():
            item = item._replace(text=item.text + rng.choice(".!."))
        return item

    def _undescribed(self, function: Signature) -> Signature:
        """As some developers leave it: without a description, or without those of its parameters."""
        if self._rng.random() < 0.25:
            parameters = [
                p if kind_of(p) and not p.patterns else p._replace(description="") for p in function.parameters
            ]
            function = function._replace(parameters=tuple(parameters))
        return function._replace(description="") if self._rng.random() < 0.05 else function

    def _checking(self, app: App, item: Labelled) -> Lesson | None:
        rng = self._rng
        if item.is_right and item.turn == "request" and rng.random() < 0.06:
            item = self._as_a_reply(app, item)
        elif item.is_right and rng.random() < _SPOILED:
            mistakes: dict[Callable[[App, Labelled], Labelled | None], int] = {
                self._other_function: 30,
                self._dropped_value: 14,
                self._other_choice: 18,
                self._unasked_value: 8,
                self._shifted_edge: 18,
                self._moved_value: 8,
                self._second_request: 4,
                self._delayed: 4,
                self._other_turn: 4,
            }
            tried = (mistake(app, item) for mistake in rng.choices(list(mistakes), list(mistakes.values()), k=4))
            if not (spoiled := next(filter(None, tried), None)):
                return None
            item = spoiled._replace(is_right=False)
        function = self._undescribed(item.function)
        words = Words.of(_evidence(item.text, app.language), function)
        built = checking_input(self._pieces, words, function, item.proposal, item.turn, item.asked)
        return Lesson(built.tokens, built.features, CHECK, item.is_right)

    def _pointing(self, app: App, item: Labelled) -> Lesson | None:
        rng = self._rng
        if (not item.is_right and rng.random() < 0.6) or not (item.has_all_spans or rng.random() < 0.2):
            return None
        if item.is_right and rng.random() < 0.25:
            item = (self._other_function(app, item) or item)._replace(is_right=False) if app.functions[1:] else item
        elif item.is_right and item.turn == "request" and rng.random() < 0.06:
            item = self._as_a_reply(app, item)
        function = self._undescribed(item.function)
        function = function._replace(parameters=tuple(rng.sample(function.parameters, len(function.parameters))))
        words = Words.of(_evidence(item.text, app.language), function)
        found = pointing_input(self._pieces, words, function, item.turn, item.asked)
        lesson = Lesson(found.input.tokens, found.input.features, FIT, item.is_right)
        if not (item.is_right and item.has_all_spans and found.slots):
            return lesson
        spans, options, places = list[tuple[int, int, int]](), [0] * len(found.slots), list(enumerate(found.slots))
        for key, argument in item.proposal.arguments.items():  # a phrase for two parameters goes to the first
            for place, slot in [(place, slot) for place, slot in places if slot.parameter == key][:1]:
                if argument.value in slot.constants and argument.source == "tagger":
                    options[place] = 1 + slot.constants.index(argument.value)
                for span in argument.spans:
                    inside = [index for index, at in enumerate(words.places) if overlap(span, at)]
                    if inside and all(inside[-1] < first or last < inside[0] for first, last, _ in spans):
                        spans.append((inside[0], inside[-1], place))
        return lesson._replace(words=found.words, keys=found.keys, choices=found.choices, spans=spans, options=options)

    def _as_a_reply(self, app: App, item: Labelled) -> Labelled:
        """One of its values, as the answer to a question or as a correction."""
        spoken = [(key, a) for key, a in item.proposal.arguments.items() if a.span and a.source == "tagger"]
        if not spoken:
            return item
        key, argument = self._rng.choice(spoken)
        assert argument.span
        item = item._replace(proposal=Proposal(item.function.name, {key: argument._replace(borrows=())}))
        is_answer, frames = self._rng.random() < 0.6, self._frames[app.language]
        opening = (
            "" if self._rng.random() < 0.6 * is_answer else frames.of_reply("opening" if is_answer else "correction")
        )
        item = rewritten(item, (argument.span[1], len(item.text)), "") if argument.span[1] < len(item.text) else item
        item = rewritten(item, (0, argument.span[0]), f"{opening} " if opening else "")
        return item._replace(turn="answer" if is_answer else "amendment", asked=(key,) * is_answer)

    def _with(self, item: Labelled, arguments: dict[str, Argument]) -> Labelled:
        return item._replace(proposal=Proposal(item.function.name, arguments))

    def _other_function(self, app: App, item: Labelled) -> Labelled | None:
        """Another function of the app, or now and then of any app, with the values that it can take."""
        rng = self._rng
        if rng.random() < 0.04 and app.language == "en":
            return self._with(item._replace(text=rng.choice(self._stray)), {})
        home = app if rng.random() < 0.92 else rng.choice(self._apps)
        if item.turn != "request" or not (others := [f for f in home.functions if f.name != item.function.name]):
            return None
        keys = item.proposal.arguments.keys()
        (function,) = rng.choices(others, [1 + 2 * len(keys & {p.name for p in f.parameters}) for f in others])
        arguments: dict[str, Argument] = {}
        for key, argument in item.proposal.arguments.items():
            family = _family(field_of(item.function.parameters, key))
            fitting = [p for p in function.parameters if p.name not in arguments and _family(p) == family]
            fitting = [p for p in fitting if not p.names or p.name == key or argument.value in p.names]
            if fitting:
                arguments[min(fitting, key=lambda parameter: parameter.name != key).name] = argument
        for parameter in function.parameters:
            if parameter.is_required and parameter.choices and parameter.name not in arguments and rng.random() < 0.5:
                arguments[parameter.name] = Argument(rng.choice(parameter.choices), 1.0, "tagger")
        return self._with(item._replace(function=function), arguments)

    def _dropped_value(self, _: App, item: Labelled) -> Labelled | None:
        arguments, spans = dict(item.proposal.arguments), [a.span for a in item.proposal.arguments.values()]
        optional = {parameter.name for parameter in item.function.parameters if not parameter.is_required}
        keys = [
            k
            for k, a in arguments.items()
            if a.source == "tagger" and (spans.count(a.span) == 1 if a.span else k in optional)
        ]
        if not keys:
            return None
        argument = arguments.pop(key := self._rng.choice(keys))
        if len(argument.items) > 1:
            items = tuple(sorted(self._rng.sample(argument.items, len(argument.items) - 1)))
            arguments[key] = argument._replace(items=items, span=extent([span for span, _ in items]))
        return self._with(item, arguments)

    def _other_choice(self, _: App, item: Labelled) -> Labelled | None:
        options: list[tuple[str, Any]] = [
            (key, choice)
            for key, argument in item.proposal.arguments.items()
            for choice in field_of(item.function.parameters, key).choices
            if choice != argument.value and argument.source == "tagger" and not isinstance(choice, float)
        ]
        if not options:
            return None
        key = self._rng.choice(sorted({key for key, _ in options}))
        argument = item.proposal.arguments[key]._replace(value=self._rng.choice([c for k, c in options if k == key]))
        return self._with(
            item,
            item.proposal.arguments | {key: argument._replace(span=None) if self._rng.random() < 0.5 else argument},
        )

    def _unasked_value(self, app: App, item: Labelled) -> Labelled | None:
        """A choice that nothing asked for, a date or a number from an aside, or some words of the command as a text."""
        absent = [p for p in item.function.parameters if p.name not in item.proposal.arguments]
        if not (absent and item.has_all_spans):
            return None
        parameter, taken = (
            self._rng.choice(absent),
            [s for a in item.proposal.arguments.values() for s in (*a.spans, *a.borrows)],
        )
        if choices := parameter.choices or parameter.names:
            value = self._rng.choice(choices)
            return self._with(item, item.proposal.arguments | {parameter.name: Argument(value, 1.0, "tagger")})
        places = split_words(item.text)[1]
        first = self._rng.randrange(len(places))
        spans = [extent(places[first : first + self._rng.randint(1, 4)])]
        spans = [s.span for s in _evidence(item.text, app.language).sources(parameter)] if kind_of(parameter) else spans
        if not (free := [span for span in spans if not any(overlap(span, other) for other in taken)]):
            return None
        return self._with(
            item, item.proposal.arguments | {parameter.name: Argument("", 1.0, "tagger", self._rng.choice(free))}
        )

    def _shifted_edge(self, _: App, item: Labelled) -> Labelled | None:
        """A free text that is cut short, or that runs on over other words and values."""
        if not (texts := self._free_texts(item)):
            return None
        (key, span), rng = self._rng.choice(texts), self._rng
        places = [place for word, place in zip(*split_words(item.text), strict=True) if word[0].isalnum()]
        if not (inside := [index for index, place in enumerate(places) if overlap(span, place)]):
            return None
        edges = [inside[0], inside[-1]]
        edges[rng.randrange(2)] += rng.choice([-1, 1]) * rng.choice([1, 1, 1, 2, 2, 3, 5])
        first, last = max(edges[0], 0), min(edges[1], len(places) - 1)
        if first > last or [first, last] == [inside[0], inside[-1]]:
            return None
        shifted = places[first][0], places[last][1]
        kept = {k: a for k, a in item.proposal.arguments.items() if not (a.span and overlap(a.span, shifted))}
        return self._with(item, kept | {key: item.proposal.arguments[key]._replace(span=shifted)})

    def _moved_value(self, _: App, item: Labelled) -> Labelled | None:
        """A value under another parameter of its family, whose own value, if any, it trades with."""
        arguments, parameters = dict(item.proposal.arguments), item.function.parameters
        pairs = [
            (own.name, other.name)
            for own in parameters
            for other in parameters
            if own.name in arguments
            and arguments[own.name].span
            and own.name != other.name
            and own.names == other.names
            if _family(own) == _family(other) != "flag"
            and arguments[own.name].span != getattr(arguments.get(other.name), "span", None)
        ]
        if not pairs:
            return None
        key, other = self._rng.choice(pairs)
        traded = arguments.pop(other, None)
        arguments[other] = arguments.pop(key)
        return self._with(item, arguments | ({key: traded} if traded else {}))

    def _second_request(self, app: App, item: Labelled) -> Labelled | None:
        other, rng = self._rng.choice(app.requests), self._rng
        if not (other.is_right and item.turn == other.turn == "request" and other.function.name != item.function.name):
            return None
        links = lexicon_of(app.language).language.links
        joint = rng.choice([f" {links['and']} ", f" {links['and']} ", f", {links['then'].split(',')[0]} ", ". "])
        if rng.random() < 0.5:
            return item._replace(text=item.text.rstrip(".!?") + joint + other.text)
        return rewritten(item, (0, 0), other.text.rstrip(".!?") + joint)

    def _delayed(self, app: App, item: Labelled) -> Labelled | None:
        """A short command with a time or a repeat after it, which the call lacks."""
        if app.effects.get(item.function.name) in (None, "reads") or len(item.text) > 45 or not item.text[-1].isalnum():
            return None
        phrases, links = self._phrases[app.language], lexicon_of(app.language).language.links
        delays = [phrases.text_of("datetime"), phrases.text_of("recurrence")]
        delays += [
            f"{links['in'].split(',')[0]} {phrases.text_of('duration')}",
            f"{links['at'].split(',')[0]} {phrases.text_of('time')}",
        ]
        return item._replace(text=f"{item.text} {self._rng.choice(delays)}")

    def _other_turn(self, app: App, item: Labelled) -> Labelled | None:
        """A whole request taken for a correction, or another function's for an answer."""
        if item.turn != "request" or len(item.proposal.arguments) < sum(
            p.is_required for p in item.function.parameters
        ):
            return None
        if self._rng.random() < 0.4:
            return item._replace(turn="amendment")
        if not ((other := self._other_function(app, item)) and other.function.parameters):
            return None
        asked = self._rng.choice([*other.proposal.arguments] or [other.function.parameters[0].name])
        return (
            other._replace(turn="answer", asked=(asked,))
            if self._rng.random() < 0.5
            else other._replace(turn="amendment")
        )
