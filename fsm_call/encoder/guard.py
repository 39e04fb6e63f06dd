"""Tell a command from a mention, and a function that only reads from one that changes something.

The guard is a sentence encoder with a small low-rank update and a linear head, which `make guard` trains.
"""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.functions.model import Effect, Function
from fsm_call.errors import ModelError
from fsm_call.probability import softmax
from fsm_call.values.identifiers import spaced
from fsm_call.values.lexicon import language_of, tokens_of

ACTS = ("action", "question", "negation", "remark", "agreement", "refusal", "correction")
EFFECTS = ("reads", "changes", "destroys")
BASES = {
    "english": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}


def weights_path(name: str) -> Path:
    return Path(__file__).with_name(f"guard-{name}.safetensors")


class _Updated(Mapping[str, NDArray[Any]]):
    def __init__(self, base: Mapping[str, NDArray[Any]], update: Mapping[str, NDArray[Any]]) -> None:
        self._base, self._update = base, update

    def __getitem__(self, name: str) -> NDArray[Any]:
        layer = name.removesuffix(".weight")
        if f"{layer}.up" not in self._update:
            return self._base[name]
        return np.asarray(
            self._base[name] + np.einsum("or,ri->oi", self._update[f"{layer}.up"], self._update[f"{layer}.down"])
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._base)

    def __len__(self) -> int:
        return len(self._base)


@cache
def _network(name: str) -> tuple[Any, Mapping[str, NDArray[Any]]]:
    from safetensors.numpy import load_file

    from fsm_call.encoder.sentences import Encoder

    update = {key: weight.astype(np.float32) for key, weight in load_file(weights_path(name)).items()}
    try:
        return Encoder(BASES[name], lambda base: _Updated(base, update)), update
    except Exception as error:  # the hub's client raises many kinds
        raise ModelError.loading(BASES[name], "encoder", error) from error


@lru_cache(maxsize=4096)
def _scores(text: str, language: str) -> NDArray[np.float64]:
    encoder, head = _network("english" if language == "en" else "multilingual")
    return np.asarray(np.einsum("ij,j", head["head.weight"], encoder.pooled([text])[0]) + head["head.bias"], np.float64)


def speech_acts(text: str, preferred: str | None) -> dict[str, float]:
    """The probability of each of `ACTS`. `preferred` is the user's language."""
    language = language_of(tokens_of(text), preferred)
    return dict(zip(ACTS, softmax(_scores(text, language)[: len(ACTS)]).tolist(), strict=True))


def effect_of(function: Function) -> Effect:
    """What its definition says, or else its name and description. In doubt, it is the graver one."""
    if function.effect:
        return function.effect
    description = function.description[:200]
    both = f"{spaced(function.name)}: {description}".strip(": ")
    language = language_of(tokens_of(both), None)
    # A name such as "get_ride" can hide what its description says.
    reads, _, destroys = np.array(
        [softmax(_scores(text, language)[len(ACTS) :]) for text in (both, description or both)]
    ).T
    return "reads" if reads[0] >= 0.8 and reads[1] >= 0.5 else "destroys" if destroys.max() >= 0.3 else "changes"
