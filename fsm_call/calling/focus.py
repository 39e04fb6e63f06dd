"""On all but a short list, the model is shown one function whole, and its neighbours by name and description.

There is one such listing for each function, so its KV cache serves every request that the encoder sends there. The
model still chooses the name. If it takes another, it goes on under that function's own listing.
"""

import heapq
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from fsm_call.calling.request import Request, called_in
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.decoding.affinity import Affinity
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.encoder.profiles import profile
from fsm_call.encoder.similarity import EMBEDDED, Similarity
from fsm_call.errors import ModelError
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Pause, Work
from fsm_call.notices import notice
from fsm_call.values.lexicon import clauses_of

COSINE = 16.0  # a cosine of 1 counts as this many words of a request that a function explains
_VOTE = 2.0  # and so does the examples' whole vote
_NEAR, _FAR = 1.0, 8.0  # words behind the best: a function that is nearly as likely, and one that is out of reach
_RIVALS, _RIVALS_IN_A_LOOP = 2, 5
_CLAUSES, _CLAUSE_WORDS, _CLAUSE_COSINE = 4, 3, 0.25
_LONGEST_TOKEN = 10  # characters, on average; a longer list isn't worth tokenising


@dataclass(frozen=True)
class ListingSize:
    short_tokens: int = 1000  # up to this, every function is shown whole
    conversation_tokens: int = 3000  # the same once the model has spoken: another listing would feed all turns again
    neighbours: int = 8  # with the function itself


class Focus(NamedTuple):
    name: str | None  # None if every function is shown whole
    fits: dict[str, float]  # how well each function explains the request, in words
    rivals: tuple[str, ...] = ()  # that the model must see too


class Focuser:
    def __init__(self, similarity: Similarity, size: ListingSize, codec: Codec, model: Model) -> None:
        self._similarity, self._size, self._codec, self._model = similarity, size, codec, model
        self.neighbours = lru_cache(maxsize=1024)(self._neighbours)
        self._affinity = lru_cache(maxsize=32)(self._new_affinity)

    def focus(
        self,
        request: Request,
        whole_tokens: Callable[[], int],
        votes: Mapping[str, float],
    ) -> Work[Focus]:
        """Choose the function to show whole, and its rivals. `votes` has each one's share of the nearest examples."""
        compiled = request.offered.compiled
        has_spoken = any(message["role"] == "assistant" for message in request.messages)

        is_whole = self.shows_all(compiled, whole_tokens, has_spoken)
        try:
            for _ in () if is_whole else self._similarity.prepare(compiled):
                yield Pause()
        except ModelError as error:
            if not (is_whole := self.shows_all(compiled, whole_tokens, True)):
                raise
            notice(f"{error}; so every function is shown whole, which is slower")
        fits = self._fits(compiled, request.prompt, not is_whole)
        is_bare = max(fits.values()) - min(fits.values()) < 1 or not is_whole and request.earlier_prompts
        if is_bare and len(request.messages) > 2 and request.messages[-3]["role"] == "user":  # a reply to a question
            fits = self._fits(compiled, f"{request.earlier_prompts} {request.prompt}", not is_whole)
        fits = {name: fit + _VOTE * votes.get(name, 0.0) for name, fit in fits.items()}
        if is_whole:
            return Focus(None, dict.fromkeys(fits, 0.0) if request.follows_result else fits)
        if has_spoken:  # the next step of a task may be any function that is near, or that was just called
            recent = [call["name"] for message in request.messages[-6:] for call in called_in(message)]
            rivals = [*_best(fits, _RIVALS_IN_A_LOOP, _FAR), *filter(fits.__contains__, recent)]
        else:
            tied = _best(fits, 1 + _RIVALS, _NEAR)  # a listing that names them all is in the cache as it is
            rivals = [next((name for name in tied if set(tied) <= set(self.neighbours(compiled, name))), tied[0])]
        wishes = self._wishes(request) if request.options.max_calls > 1 else []
        fits = dict.fromkeys(fits, 0.0) if request.follows_result else fits | dict.fromkeys(wishes, fits[rivals[0]])
        return Focus(rivals[0], fits, tuple(dict.fromkeys([*rivals, *wishes])))

    def shows_all(self, compiled: CompiledSet, whole_tokens: Callable[[], int], has_spoken: bool = False) -> bool:
        most = self._size.conversation_tokens if has_spoken else self._size.short_tokens
        most = min(most, self._model.runtime.context // 2)
        is_short = len(compiled.functions.text) < _LONGEST_TOKEN * most
        return len(compiled.signatures) <= 2 or (is_short and whole_tokens() <= most)

    def _fits(self, compiled: CompiledSet, text: str, has_encoder: bool) -> dict[str, float]:
        names = compiled.signatures
        words = self._affinity(compiled).of(text) if len(names) <= EMBEDDED else dict.fromkeys(names, 0.0)
        cosines = self._similarity.match(compiled, text).cosines.tolist() if has_encoder else [0.0] * len(names)
        return {name: fit + COSINE * cosine for (name, fit), cosine in zip(words.items(), cosines, strict=True)}

    def _wishes(self, request: Request) -> list[str]:
        """The best function for each clause, where a request may ask for several things."""
        text, compiled = request.prompt, request.offered.compiled
        clauses = [text[slice(*span)] for span in clauses_of(text, request.setting.conventions.language)]
        clauses = [clause for clause in clauses if len(clause.split()) >= _CLAUSE_WORDS][:_CLAUSES]
        asking = [
            c
            for c in clauses
            if len(clauses) > 1 and self._similarity.match(compiled, c).cosines.max() >= _CLAUSE_COSINE
        ]
        return [_best(self._fits(compiled, clause, True), 1, 0)[0] for clause in asking]

    def _neighbours(self, compiled: CompiledSet, name: str) -> tuple[str, ...]:
        """The functions that it is likeliest to be taken for, and itself, in the list's order."""
        cosines = self._similarity.match(compiled, profile(compiled.signatures[name]).summaries[0]).cosines
        nearest = _best(
            dict(zip(compiled.signatures, cosines.tolist(), strict=True)) | {name: 2.0}, self._size.neighbours, 4
        )
        return tuple(other for other in compiled.signatures if other in nearest)

    def _new_affinity(self, compiled: CompiledSet) -> Affinity:
        profiles = {name: profile(signature) for name, signature in compiled.signatures.items()}
        texts = {name: (known.summaries[0], known.details) for name, known in profiles.items()}
        return Affinity(self._codec.encode, self._model.embed, texts)


def _best(fits: Mapping[str, float], count: int, behind: float) -> list[str]:
    best = heapq.nlargest(count, fits, key=fits.__getitem__)
    return [name for name in best if fits[name] >= fits[best[0]] - behind]
