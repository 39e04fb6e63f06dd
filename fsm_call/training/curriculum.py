"""What the network is shown: varied examples, requests made from the schema, and ones that are no command."""

import random
from collections.abc import Iterator, Mapping, Sequence

from fsm_call.compiler.schema.parameters import Signature
from fsm_call.encoder.examples import off_topic_requests
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.words import split_words
from fsm_call.training.alignment import SEVERAL, Tagged
from fsm_call.training.variation import Variations
from fsm_call.values.identifiers import spaced

_DECLINED, _SEVERAL = 0.11, 0.03  # shares of the draws
_TOO_NEAR = 0.45  # the cosine from which a stock request might be one of this user's commands
_JOINTS = (["and"], ["and"], ["and", "then"], [",", "then"], ["."], [","])


def from_schema(function: Signature, slots: Sequence[Slot]) -> list[Tagged]:
    """Its name, its description, and what each value of an enum means, as if someone had asked for those."""
    unknown, found = [-1] * len(slots), []
    texts = [(spaced(function.name), unknown), (function.description[:200], unknown)]
    meanings = {(own.name,): own.meanings for own in function.parameters}
    for place, slot in enumerate(slots):
        for index, choice in enumerate(slot.constants if slot.kind == "choice" else ()):
            if meaning := meanings.get(slot.path, {}).get(choice):  # type: ignore[arg-type]
                texts.append((meaning[:200], [*unknown[:place], slot.constant_option(index), *unknown[place + 1 :]]))
    for text, options in texts:
        found += [Tagged(words, function.name, (), tuple(options))] if (words := split_words(text)[0]) else []
    return found


def stock_declines(commands: Sequence[str], similarity: Similarity) -> list[Tagged]:
    """Off-topic requests that are unlike every command, so that declining is learned even without examples of it."""
    vectors = similarity.embed(commands)
    similarity.embed(stock := off_topic_requests())
    return [Tagged(split_words(text)[0], None) for text in stock if similarity.cosines(vectors, text).max() < _TOO_NEAR]


class Curriculum:
    def __init__(
        self,
        examples: Sequence[Tagged],
        slots: Mapping[str, Sequence[Slot]],
        lexicon: Sequence[str],
        rng: random.Random,
    ) -> None:
        self._rng, self._lexicon = rng, lexicon
        self._variations = Variations(examples, slots, lexicon, rng)
        self._commands = self._cycle([own for own in examples if own.function is not None])
        self._declined = self._cycle([own for own in examples if own.function is None])

    def _cycle(self, examples: list[Tagged]) -> Iterator[Tagged]:
        while examples:
            yield from map(self._variations.vary, self._rng.sample(examples, len(examples)))

    def draw(self) -> Tagged:
        kind = self._rng.random()
        if kind < _DECLINED:
            noise = Tagged(self._rng.choices(self._lexicon, k=self._rng.randint(1, 6)), None)
            return noise if kind < _DECLINED / 20 else next(self._declined, noise)
        if kind < _DECLINED + _SEVERAL:
            first, (start, *rest) = next(self._commands).words, next(self._commands).words
            first = first if first[-1].isalnum() else first[:-1]
            return Tagged([*first, *self._rng.choice(_JOINTS), start.lower(), *rest], SEVERAL)
        return next(self._commands)
