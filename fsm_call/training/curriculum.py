"""What the network is shown: varied examples, requests made from the schema, and ones that are no command."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from fsm_call.encoder.examples import off_topic_requests
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.spans import Span
from fsm_call.encoder.tagger.words import split_words
from fsm_call.signature import Signature
from fsm_call.training.alignment import SEVERAL, Tagged
from fsm_call.training.compounds import Compounds
from fsm_call.training.inventions import Inventions
from fsm_call.training.phrases import Phrases
from fsm_call.training.replies import Replies
from fsm_call.training.speech.sentences import Sentences
from fsm_call.training.variation import Variations
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import parameter_at
from fsm_call.values.lexicon import language_of, lexicon_of
from fsm_call.values.words import tokens_of

# Of the draws: no command, two commands, a reply, a command in a frame, one that corrects itself, and a plain one.
_SHARES = 9, 3, 17, 16, 3, 52
_POOL = 150  # drawn sentences for each function, whose values the variations take
_TOO_NEAR = 0.45  # the cosine from which a stock request might be one of this user's commands
_HALFWAY = 100  # examples, with which the templates have lost half of the share that they can lose
_JOINTS = (["and", "then"], [",", "then"], ["."], [","])


def from_schema(function: Signature, slots: Sequence[Slot]) -> list[Tagged]:
    """Requests made of a function's name, of its description, and of what each value of an enum means."""
    unknown, found = [-1] * len(slots), []
    texts = [(spaced(function.name), unknown), (function.description[:200], unknown)]
    meanings = {(parameter.name,): parameter.meanings for parameter in function.parameters}
    for place, slot in enumerate(slots):
        for index, choice in enumerate(slot.constants if slot.kind == "choice" else ()):
            if isinstance(choice, str) and (meaning := meanings.get(slot.path, {}).get(choice)):  # type: ignore[arg-type]
                texts.append((meaning[:200], [*unknown[:place], slot.constant_option(index), *unknown[place + 1 :]]))
    for text, options in texts:
        found += [Tagged(words, function.name, (), tuple(options))] if (words := split_words(text)[0]) else []
    return found


def stock_declines(commands: Sequence[str], similarity: Similarity) -> list[Tagged]:
    """Off-topic requests that are unlike every command, so that declining is learned even without examples of it."""
    vectors = similarity.embed(commands)
    similarity.embed(stock := off_topic_requests())
    return [Tagged(split_words(text)[0], None) for text in stock if similarity.cosines(vectors, text).max() < _TOO_NEAR]


def share_of_templates(examples: int) -> float:
    """Of the commands that a network is shown, beside so many examples."""
    return 0.97 - 0.7 * examples / (examples + _HALFWAY)


class Fresh(NamedTuple):
    """Sentences that templates give anew for each draw."""

    command: Callable[[], Tagged]
    near_miss: Callable[[], Tagged] | None
    share: float  # of the commands


class Curriculum:
    """An endless supply of training sentences of every kind."""

    def __init__(
        self,
        examples: Sequence[Tagged],
        functions: Mapping[str, Signature],
        slots: Mapping[str, Sequence[Slot]],
        acting: Collection[str],
        lexicon: Sequence[str],
        rng: random.Random,
        fresh: Fresh | None = None,
    ) -> None:
        """`acting` has the functions that change something, which a mere mention must not call."""
        commands = [example for example in examples if example.function is not None]
        drawn = [fresh.command() for _ in range(_POOL * len(functions))] if fresh else []
        languages = Counter(language_of(tokens_of(" ".join(e.words)), None) for e in [*drawn, *commands][:200])
        language = max(languages, key=languages.__getitem__)
        parameters = {
            name: [parameter_at(functions[name].parameters, slot.path) for slot in slots[name]] for name in slots
        }
        self._rng, self._lexicon, self._acting, self._sentences = rng, lexicon, acting, Sentences(language, rng)
        self._joint = split_words(lexicon_of(language).language.links["and"])[0]
        self._variations = Variations(
            [*examples, *drawn],
            slots,
            parameters,
            lexicon,
            Phrases(language, rng),
            Inventions(lexicon, language, rng),
            rng,
        )
        self._compounds = Compounds(functions, slots, language, rng)
        self._replies = Replies(slots, self._sentences, rng)
        self._commands = self._cycle(commands)
        self._declined = self._cycle([example for example in examples if example.function is None])
        if fresh:
            self._commands = self._mixed(self._commands, fresh.command, fresh.share)
            self._declined = self._mixed(self._declined, fresh.near_miss, 0.4) if fresh.near_miss else self._declined

    def _varied(self, example: Tagged) -> Tagged:
        return self._compounds.vary(self._variations.vary(example))

    def _mixed(self, given: Iterator[Tagged], draw: Callable[[], Tagged], share: float) -> Iterator[Tagged]:
        while True:
            yield self._varied(draw()) if self._rng.random() < share else next(given, None) or draw()

    def _cycle(self, examples: list[Tagged]) -> Iterator[Tagged]:
        while examples:
            yield from map(self._varied, self._rng.sample(examples, len(examples)))

    def draw(self) -> Tagged:
        (draw,) = self._rng.choices(
            [self._no_command, self._several, self._reply, self._framed, self._corrected, self._commands.__next__],
            _SHARES,
        )
        return draw()

    def _no_command(self) -> Tagged:
        noise = Tagged(self._rng.choices(self._lexicon, k=self._rng.randint(1, 6)), None)
        return noise if self._rng.random() < 0.05 else next(self._declined, noise)

    def _several(self) -> Tagged:
        first, (start, *rest) = next(self._commands).words, next(self._commands).words
        first = first if first[-1].isalnum() else first[:-1]
        joint = self._rng.choice([self._joint, self._joint, [",", *self._joint], *_JOINTS])
        return Tagged([*first, *joint, start.lower(), *rest], SEVERAL)

    def _reply(self) -> Tagged:
        return self._replies.draw(self._commands.__next__, self._no_command)

    def _corrected(self) -> Tagged:
        example, apology = next(self._commands), [",", *split_words(self._sentences.of_reply("apology"))[0]]
        return self._variations.corrected(example, apology) if example.spans else example

    def _framed(self) -> Tagged:
        """A command that is forbidden, asked about or reported, or else asked for in other words."""
        example, act = (
            next(self._commands),
            self._rng.choice(["action", "action", "action", "negation", "question", "remark"]),
        )
        is_mention = act != "action"
        if (is_mention and example.function not in self._acting) or not (
            text := self._sentences.around(" ".join(example.words), act)
        ):
            return example
        words = split_words(text)[0]
        if is_mention:
            return Tagged(words, None)
        body = example.words[1 : max((span.last + 1 for span in example.spans), default=1)]
        shifts = [place - 1 for place in range(1, len(words) + 1) if words[place : place + len(body)] == body]
        if not shifts or any(span.first == 0 for span in example.spans):
            return example
        return example._replace(
            words=words, spans=tuple(Span(s.first + shifts[0], s.last + shifts[0], s.slot) for s in example.spans)
        )
