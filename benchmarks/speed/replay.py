"""Where Qwen3-0.6B's weights can't be had: its real shape, steered along calls that another model made.

Every logit is still computed. Only the choice among them is replaced.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

import fsm_call
from benchmarks import qwen
from benchmarks.outside import DOWNLOADS
from benchmarks.workload import FUNCTIONS, REFERENCE
from fsm_call.engine.assembly import Engine
from fsm_call.generate.picking import Pick, Picker
from fsm_call.jsontext import spell

_RECORDED = DOWNLOADS / "recorded-calls.json"


def record(requests: list[str], calls: list[fsm_call.Call]) -> None:
    def as_written(value: Any) -> Any:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    texts = [spell({"name": c.name, "arguments": {k: as_written(v) for k, v in c.parameters.items()}}) for c in calls]
    _RECORDED.parent.mkdir(exist_ok=True)
    _RECORDED.write_text(json.dumps(dict(zip(requests, texts, strict=True))))


def recorded_calls(requests: list[str]) -> dict[str, str]:
    if not _RECORDED.exists() or list(json.loads(_RECORDED.read_text())) != requests:
        record(requests, fsm_call.Decoder(REFERENCE).decode_many(FUNCTIONS, requests))
    return dict(json.loads(_RECORDED.read_text()))


def random_model(folder: str, tokenizer: Path) -> str:
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(AutoConfig.for_model(**qwen.SHAPE), dtype=torch.bfloat16).save_pretrained(folder)
    AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return folder


class Script:
    def __init__(self, calls: dict[str, str]) -> None:
        self._calls = calls
        self._next_tokens: dict[str, list[int]] = {}  # for each request, the token at each byte of its call

    def steer(self, engine: Engine) -> Engine:
        begin = engine.caller.begin
        if not self._next_tokens:  # ahead of the timing: steering is not the product's work
            for request, call in self._calls.items():
                text, exact = call.encode() + b"\n", engine.codec.exact.__wrapped__
                self._next_tokens[request] = [exact(text[place:])[0] for place in range(len(text))]

        def steered(request: Any) -> Any:
            turn = yield from begin(request)
            turn.generator.picker = _Steered(turn.generator.picker, self._next_tokens[request.prompt])
            return turn

        engine.caller.begin = steered
        return engine

    def processor(self, requests: list[str], tokenizer: Any) -> Any:
        paths, step = [tokenizer.encode(self._calls[request]) + [tokenizer.eos_token_id] for request in requests], [0]

        def steer(_: Any, scores: Any) -> Any:
            scores[np.arange(len(paths)), [path[min(step[0], len(path) - 1)] for path in paths]] = 1e4
            step[0] += 1
            return scores

        return steer


class _Steered:
    def __init__(self, picker: Picker, next_tokens: list[int]) -> None:
        self._picker, self._next_tokens = picker, next_tokens

    def pick(self, choice: Any, scores: Any, written: bytes) -> Pick:
        self._picker.pick(choice, scores, written)  # for its cost
        return Pick(self._next_tokens[len(written)], 1.0)
