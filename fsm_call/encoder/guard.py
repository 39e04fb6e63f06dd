"""Tell a command from a mention, and a function that only reads from one that changes something.

The guard is a sentence encoder with a small low-rank update and a linear head, which `make guard` trains.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.functions.model import Effect, Function
from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.bundles import bundled_encoders
from fsm_call.notices import notice
from fsm_call.probability import softmax
from fsm_call.values.identifiers import spaced
from fsm_call.values.lexicon import language_of, lexicon_of, tokens_of

ACTS = ("action", "question", "negation", "remark", "agreement", "refusal", "correction")
EFFECTS = ("reads", "changes", "destroys")
BASES = {
    "english": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}


def weights_path(name: str) -> Path:
    return Path(__file__).with_name(f"guard-{name}.safetensors")


@cache
def _network(name: str) -> tuple[Any, Mapping[str, NDArray[Any]]]:
    from safetensors.numpy import load_file

    from fsm_call.encoder.sentences import Encoder

    head = {
        key: weight.astype(np.float32)
        for key, weight in load_file(weights_path(name)).items()
        if key.startswith("head.")
    }
    try:
        return Encoder(BASES[name], weights_path(name)), head
    except Exception as error:  # the hub's client raises many kinds
        raise ModelError.loading(BASES[name], "encoder", error) from error


def base_for(text: str, preferred: str | None) -> str:
    """The multilingual encoder also serves, less well, for languages that the guard wasn't trained on."""
    tokens, common = tokens_of(text), lexicon_of("en").common_words
    letters = [letter for letter in text if letter.isalpha()]
    is_other_script = 2 * sum(map(str.isascii, letters)) < len(letters)
    may_be_own = preferred not in (None, "en") and common.isdisjoint(token.key for token in tokens)
    base, other = list(BASES)[:: -1 if is_other_script or may_be_own or language_of(tokens, preferred) != "en" else 1]
    if BASES[base] not in (bundled := bundled_encoders()) and BASES[other] in bundled:
        notice(f"the bundle lacks the {base} encoder, so the {other} one tells commands from mentions")
        return other
    return base


@lru_cache(maxsize=4096)
def _scores(text: str, base: str) -> NDArray[np.float64]:
    encoder, head = _network(base)
    return np.asarray(np.einsum("ij,j", head["head.weight"], encoder.pooled([text])[0]) + head["head.bias"], np.float64)


def speech_acts(text: str, preferred: str | None) -> dict[str, float]:
    """The probability of each of `ACTS`. `preferred` is the user's language."""
    return dict(zip(ACTS, softmax(_scores(text, base_for(text, preferred))[: len(ACTS)]).tolist(), strict=True))


def effect_of(function: Function) -> Effect:
    """What its definition says, or else its name and description. In doubt, it is the graver one."""
    return function.effect or _effect(function.name, function.description[:200])


@lru_cache(maxsize=4096)
def _effect(name: str, description: str) -> Effect:
    """The description is also judged alone, since a name such as "get_ride" can hide what it says."""
    both = f"{spaced(name)}: {description}".strip(": ")
    chances = [softmax(_scores(text, base_for(both, None))[len(ACTS) :]) for text in (both, description or both)]
    reads, _, destroys = np.array(chances).T
    return "reads" if reads[0] >= 0.8 and reads[1] >= 0.1 else "destroys" if destroys.max() >= 0.3 else "changes"
