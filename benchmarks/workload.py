"""The fixed job of the model benchmarks: ten functions, and prompts filled in from templates."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from fsm_call import Decoder
from fsm_call.decode.pipeline import Pipeline

_DATA = json.loads((Path(__file__).parent / "data" / "assistant.json").read_text())
FUNCTIONS: list[dict[str, Any]] = _DATA["functions"]
SMALL, MEDIUM, LARGE = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B"))


def prompts(count: int) -> list[str]:
    """Each run of ten prompts is about all ten functions. The first 200 all differ."""
    rng, found = random.Random(0), list[str]()
    templates = _DATA["templates"][::2] + _DATA["templates"][1::2]
    while len(found) < count:
        words = {name: rng.sample(options, len(options)) for name, options in _DATA["words"].items()}
        text = re.sub(r"\{(\w+)\}", lambda slot: words[slot[1]].pop(), templates[len(found) % len(templates)])  # noqa: B023
        found += [] if text in found[:200] and len(found) < 200 else [text]
    return found


def retune(decoder: Decoder, **changes: Any) -> Decoder:
    """Another decoder on the same loaded model, with other constants. It starts with the prefixes known so far."""
    other, old = object.__new__(Decoder), decoder._pipeline
    other.__dict__.update(decoder.__dict__)
    other._pipeline = Pipeline(old.model, replace(old.tuning, **changes), old.calibration)
    other._pipeline.prefixes, other._pipeline.fitter = old.prefixes, old.fitter
    return other


def short(model: str) -> str:
    return model.rpartition("/")[2].removesuffix("-Instruct")
