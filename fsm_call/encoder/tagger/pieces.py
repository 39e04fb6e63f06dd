"""A request's words as the encoder's tokens."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from fsm_call.encoder.sentences import LONGEST
from fsm_call.encoder.tagger.words import casing


class Inputs(NamedTuple):
    tokens: list[int]
    casings: list[int]  # of each token's word
    firsts: list[int]  # each word's first token


class Pieces:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        marks = tokenizer.encode("", add_special_tokens=True).ids
        self.opening, self.closing = marks[:-1], marks[-1:]
        self.of = lru_cache(maxsize=50_000)(self._cut)

    def _cut(self, word: str) -> list[int]:
        pieces: list[int] = self.tokenizer.encode(word, add_special_tokens=False).ids[:12]
        return pieces or self.closing

    def is_word(self, word: str) -> bool:
        """Whether the encoder has it as one token, as it has common words and names."""
        return len(self.of(word)) == 1

    def count(self, words: Sequence[str]) -> int:
        return sum(len(self.of(word)) for word in words) + len(self.opening) + 1

    def fits(self, words: Sequence[str]) -> bool:
        return 0 < len(words) < LONGEST and self.count(words) <= LONGEST

    def inputs(self, words: Sequence[str]) -> Inputs:
        tokens, casings, firsts = list(self.opening), [0] * len(self.opening), []
        for word in words:
            firsts.append(len(tokens))
            tokens += self.of(word)
            casings += [casing(word)] * (len(tokens) - firsts[-1])
        return Inputs(tokens + self.closing, [*casings, 0], firsts)
