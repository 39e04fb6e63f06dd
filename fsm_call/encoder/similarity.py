"""How well each function fits a request, by a small sentence encoder. It picks listings and detects non-commands."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.schema.parameters import Signature
from fsm_call.encoder.candidates import WordIndex
from fsm_call.encoder.profiles import Profile, call_in_words, flattened, profile
from fsm_call.encoder.scale import fit_scale
from fsm_call.errors import ModelError

Table = NDArray[np.float64]
FEATURES = (
    "bias",
    "summary",  # cosine with the name and description, or with those and one value of an enum
    "details",  # cosine with all of the function's text
    "closed",  # it takes no free value; a command bar's requests are short and indirect, so their cosines are lower
    "closed x summary",
    "lacking",  # the share of its required numbers that the request can't supply
    "length",  # the log of the request's words, over ten
    "lead",  # its cosine over the median of the nearest; a terse command is low with all, but has a clear best
    "opening",  # the summary's cosine with the first words, which say what is wanted; the rest may only share the topic
)
CALL_FEATURES = (
    "described call",  # cosine with the description and the decoded arguments
    "named call",  # cosine with the name and the decoded values
    "weakest",  # the lowest log probability of a required value
)
_CLOSEST, _RIVALS = 3, 8
_SENTENCES = 3
_SPLIT_WORDS = 24  # a longer request isn't searched for a second one
_APART = 0.2  # how much nearer each part must be to its own function than to the other's
_OPENING = 6  # words
EMBEDDED, _CANDIDATES = (
    256,
    64,
)  # functions: up to the first, all get vectors; beyond, those that a request's words find
_FEW = 16
_REMEMBERED = 30_000  # vectors


class Match(NamedTuple):
    features: Table  # [the closest few functions, FEATURES]
    cosines: Table  # [functions]

    def best(self, weights: Sequence[float]) -> Table:
        row: Table = self.features[np.argmax(self.features @ weights)]
        return row


class _Catalogue(NamedTuple):
    profiles: list[Profile]
    vectors: NDArray[np.float32]  # each function's details, then its summaries
    starts: NDArray[np.intp]


def _texts(profiles: list[Profile]) -> list[str]:
    return [text for known in profiles for text in (known.details, *known.summaries)]


class Similarity:
    def __init__(self, encoder: str, is_scaled: bool = False) -> None:
        """`is_scaled` is for an encoder that the calibration's weights weren't fitted on."""
        self._name, self._is_scaled = encoder, is_scaled
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._word_index = lru_cache(maxsize=4)(self._make_word_index)
        self._is_prepared: WeakSet[CompiledSet] = WeakSet()
        self._catalogue = lru_cache(maxsize=32)(self._make_catalogue)

    @cached_property
    def encoder(self) -> Any:
        from fsm_call.encoder.sentences import Encoder

        try:
            return Encoder(self._name)
        except Exception as error:  # transformers and the hub's client raise many kinds
            raise ModelError.loading(self._name, "encoder", error) from error

    @cached_property
    def _scale(self) -> tuple[float, float]:
        return fit_scale(self.embed, self.embed_descriptions) if self._is_scaled else (1.0, 0.0)

    def _scaled(self, cosines: NDArray[np.float32]) -> Table:
        return cosines.astype(np.float64) * self._scale[0] + self._scale[1]

    def embed(self, requests: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self.encoder.request_prefix + text for text in requests])

    def embed_descriptions(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self.encoder.document_prefix + text for text in texts])

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if len(self._vectors) > _REMEMBERED:
            self._vectors.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, self.encoder.embed(new), strict=True))
        return np.stack([self._vectors[text] for text in texts])

    def _make_catalogue(self, functions: CompiledSet, chosen: tuple[int, ...] | None = None) -> _Catalogue:
        names = list(functions.signatures)
        profiles = [profile(functions.signatures[names[place]]) for place in chosen or range(len(names))]
        starts = np.cumsum([0, *(1 + len(known.summaries) for known in profiles[:-1])])
        return _Catalogue(profiles, self.embed_descriptions(_texts(profiles)), starts)

    def _make_word_index(self, functions: CompiledSet) -> WordIndex:
        return WordIndex(functions.functions.functions, self.encoder.ids, self.encoder.tokens.words)

    def prepare(self, functions: CompiledSet) -> Iterator[None]:
        """Embed a set's texts a few at a time, for a caller that has others waiting."""
        prefix = self.encoder.document_prefix
        if functions in self._is_prepared or len(functions.signatures) > EMBEDDED:
            return
        texts = (prefix + text for text in _texts(list(map(profile, functions.signatures.values()))))
        new = [text for text in texts if text not in self._vectors][:_REMEMBERED]
        for start in range(0, len(new), _FEW):
            self._embed(new[start : start + _FEW])
            yield
        self._is_prepared.add(functions)

    def cosines(self, vectors: NDArray[np.float32], request: str) -> Table:
        # BLAS's threads would fight the kernels', so this is no matrix product.
        return self._scaled(np.einsum("ij,j", vectors, self.embed([request])[0]))

    def match(self, functions: CompiledSet, request: str) -> Match:
        if (count := len(functions.signatures)) <= EMBEDDED:
            return self._match(self._catalogue(functions), request)
        chosen = self._word_index(functions).nearest(request, _CANDIDATES)
        features, found = self._match(self._catalogue(functions, tuple(chosen.tolist())), request)
        (cosines := np.full(count, found.min()))[chosen] = found
        return Match(features, cosines)

    def _match(self, catalogue: _Catalogue, request: str) -> Match:
        profiles, vectors, starts = catalogue
        first_words = " ".join(request.split()[:_OPENING])
        every = self._scaled(np.einsum("ij,kj->ki", vectors, self.embed([request, first_words])))
        details = every[0, starts]
        every[:, starts] = -np.inf
        summary, opening = np.maximum.reduceat(every, starts, axis=1)
        cosines = (summary + details) / 2
        given, length = len(re.findall(r"\d+(?:[.,]\d+)*", request)), np.log(max(len(request.split()), 1) / 10)
        nearest, rows = np.argsort(-cosines, kind="stable")[:_RIVALS], []
        leads = cosines - np.median(cosines[nearest])
        for index in nearest[:_CLOSEST]:
            is_closed, needed = profiles[index].is_closed, profiles[index].numbers
            lacking = max(needed - given, 0) / max(needed, 1)
            fit, lead = summary[index], leads[index]
            rows.append([1, fit, details[index], is_closed, is_closed * fit, lacking, length, lead, opening[index]])
        return Match(np.array(rows, np.float64), cosines)

    def by_sentence(self, functions: CompiledSet, request: str) -> list[Match]:
        """Nothing for one sentence, or for so many that most are background."""
        sentences = re.split(r"(?<=[\w)]{2}[.?!;])\s+", request.strip())
        is_worth_it = 1 < len(sentences) <= _SENTENCES and len(functions.signatures) > 1
        return [self.match(functions, sentence) for sentence in sentences] if is_worth_it else []

    def left_over(
        self, functions: CompiledSet, request: str, name: str, arguments: dict[str, Any], weights: Sequence[float]
    ) -> str | None:
        """Another function that the request's first or last words ask for, if no value of the call is among them."""
        words, names = request.split(), list(functions.signatures)
        values = set(re.findall(r"\w+", flattened(arguments).lower()))
        used = [place for place, word in enumerate(words) if values.intersection(re.findall(r"\w+", word.lower()))]
        cuts = range(2, len(words) - 1) if len(words) <= _SPLIT_WORDS and len(names) > 1 else ()
        pairs = [(words[cut:], words[:cut]) for cut in cuts if cut > max(used, default=0)]
        pairs += [(words[:cut], words[cut:]) for cut in cuts if cut <= min(used, default=len(words))]
        texts = [(" ".join(spare), " ".join(rest)) for spare, rest in pairs]
        if texts:
            self.embed([text for pair in texts for text in pair])  # in one batch
        for spare, rest in texts:
            part, other = self.match(functions, spare), self.match(functions, rest).cosines
            second, called = int(part.cosines.argmax()), names.index(name)
            is_apart = min(part.cosines[second] - part.cosines[called], other[called] - other[second]) >= _APART
            if is_apart and part.best(weights) @ weights > 0:
                return names[second]
        return None

    def echoes(self, request: str, function: Signature, arguments: dict[str, Any]) -> Table:
        """The request's cosines with a call. Where no function fits, the values are made up or out of place."""
        return self.cosines(self.embed_descriptions(call_in_words(function, arguments)), request)
