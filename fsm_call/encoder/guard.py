"""The guard: it tells a command from a mention, and a function that only reads from one that changes something.

It is a sentence encoder with a small low-rank update and a linear head, which `make guard` trains. It doesn't see
the functions, so it is one signal beside the checker's.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from fsm_call.compiler.functions.model import Function
from fsm_call.encoder.bases import BASES, base_for, stand_in_for
from fsm_call.errors import ModelError
from fsm_call.judging.policy import likely_effect
from fsm_call.probability import softmax
from fsm_call.signature import Effect
from fsm_call.values.identifiers import spaced
from fsm_call.versions import source_digest

ACTS = ("action", "question", "negation", "remark", "agreement", "refusal", "correction")
EFFECTS: tuple[Effect, ...] = ("reads", "changes", "destroys")


def weights_path(base: str) -> Path:
    return Path(__file__).with_name(f"guard-{base}.safetensors")


@cache
def _network(base: str) -> tuple[Any, Mapping[str, NDArray[Any]]]:
    from fsm_call.encoder.sentences import Encoder

    update = load_file(weights_path(base))
    head = {name: update[f"head.{name}"].astype(np.float32) for name in ("weight", "bias")}
    try:
        return Encoder(BASES[base], update, source_digest(weights_path(base))), head
    except Exception as error:  # the hub's client raises many kinds
        raise ModelError.loading(BASES[base], "encoder", error) from error


@lru_cache(maxsize=4096)
def _scores(text: str, base: str) -> NDArray[np.float64]:
    encoder, head = _network(stand_in_for(base))
    return np.asarray(np.einsum("ij,j", head["weight"], encoder.pooled([text])[0]) + head["bias"], np.float64)


def speech_acts(text: str, preferred: str | None) -> dict[str, float]:
    """The probability of each of `ACTS`. `preferred` is the user's language."""
    return dict(zip(ACTS, softmax(_scores(text, base_for(text, preferred))[: len(ACTS)]).tolist(), strict=True))


def effect_of(function: Function) -> Effect:
    """What a function's definition says that it does, or else what its name and description suggest."""
    return function.effect or _effect(function.name, function.description[:200])


@lru_cache(maxsize=4096)
def _effect(name: str, description: str) -> Effect:
    """The description is also judged alone, since a name such as "get_ride" can hide what it says."""
    both = f"{spaced(name)}: {description}".strip(": ")
    scores = (_scores(text, base_for(both, None))[len(ACTS) :] for text in (both, description or both))
    return likely_effect(*(dict(zip(EFFECTS, softmax(own).tolist(), strict=True)) for own in scores))
