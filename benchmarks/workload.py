"""The fixed job of the model benchmarks: ten functions, and prompts filled in from templates."""

import json
import random
import re
from dataclasses import asdict, replace
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.accuracy.cases import Case
from fsm_call.batch.evaluate.cases import from_own
from fsm_call.calling.engine import Engine, Tuning
from fsm_call.calling.request import Options, Request
from fsm_call.decoding.penalties import Weights
from fsm_call.models.checkpoint.names import FALLBACK_MODEL

_DATA = json.loads((Path(__file__).parent / "data" / "assistant.json").read_text())
FUNCTIONS: list[dict[str, Any]] = _DATA["functions"]
SMALL, MEDIUM = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M"))
REFERENCE = FALLBACK_MODEL
GREEDY = dict.fromkeys(asdict(Weights()), 0.0)


def prompts(count: int) -> list[str]:
    """Each run of ten prompts is about all ten functions. The first 200 all differ."""
    rng, found = random.Random(0), list[str]()
    templates = _DATA["templates"][::2] + _DATA["templates"][1::2]
    while len(found) < count:
        words = {name: rng.sample(options, len(options)) for name, options in _DATA["words"].items()}
        text = re.sub(r"\{(\w+)\}", lambda slot: words[slot[1]].pop(), templates[len(found) % len(templates)])  # noqa: B023
        found += [] if text in found[:200] and len(found) < 200 else [text]
    return found


def assistant_cases(count: int) -> list[Case]:
    """They say which function is right, and not which values."""
    names = cycle(function["name"] for function in FUNCTIONS)
    return [Case("", prompt, FUNCTIONS, from_own({"name": next(names)})) for prompt in prompts(count)]


def retuned(engine: Engine, **changes: Any) -> Engine:
    """Another engine on the same loaded model, with other constants. It starts with the prefixes known so far."""
    groups = [
        replace(own, **{k: v for k, v in changes.items() if hasattr(own, k)}) for own in vars(engine.tuning).values()
    ]
    assert all(any(hasattr(own, name) for own in groups) for name in changes)
    other = Engine(engine.model, engine.calibration, Tuning(*groups))
    other.scheduler.prefixes = engine.scheduler.prefixes
    return other


def calls_for(engine: Engine, functions: Any, requests: list[str], **options: Any) -> list[Any]:
    """As `Decoder.decode_many`, on an engine."""
    tools = engine.tools(functions)
    found = dict(engine.run(enumerate(engine.reply(Request.of_prompt(p, tools, Options(**options))) for p in requests)))
    return [found[number].calls[0] for number in range(len(requests))]


def short(model: str) -> str:
    return model.rpartition("/")[2].removesuffix("-Instruct")
