"""How well each function fits a request, by a small sentence encoder. It picks listings and detects non-commands."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.encoder.candidates import WordIndex
from fsm_call.encoder.profiles import Profile, profile
from fsm_call.encoder.scale import fit_scale
from fsm_call.errors import ModelError
from fsm_call.values.figures import count_figures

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
_CLOSEST, _RIVALS = 3, 8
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
        self.name, self._is_scaled = encoder, is_scaled
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._word_index = lru_cache(maxsize=4)(self._make_word_index)
        self._is_prepared: WeakSet[CompiledSet] = WeakSet()
        self._catalogue = lru_cache(maxsize=32)(self._make_catalogue)

    @cached_property
    def encoder(self) -> Any:
        from fsm_call.encoder.sentences import Encoder

        try:
            return Encoder(self.name)
        except Exception as error:  # transformers and the hub's client raise many kinds
            raise ModelError.loading(self.name, "encoder", error) from error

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
        given, length = count_figures(request), np.log(max(len(request.split()), 1) / 10)
        nearest, rows = np.argsort(-cosines, kind="stable")[:_RIVALS], []
        leads = cosines - np.median(cosines[nearest])
        for index in nearest[:_CLOSEST]:
            is_closed, needed = profiles[index].is_closed, profiles[index].numbers
            lacking = max(needed - given, 0) / max(needed, 1)
            fit, lead = summary[index], leads[index]
            rows.append([1, fit, details[index], is_closed, is_closed * fit, lacking, length, lead, opening[index]])
        return Match(np.array(rows, np.float64), cosines)
