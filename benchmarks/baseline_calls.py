"""The baseline's calls for BFCL cases. They take long, so they are kept in .downloads/."""

import json
from functools import cache
from typing import Any

import torch

from benchmarks.baseline import Baseline
from benchmarks.cases import Case
from benchmarks.outside import DOWNLOADS
from benchmarks.peers import call_schema, closed
from benchmarks.workload import short
from fsm_call.decode.prompt import system_message
from fsm_call.functions.read import read_functions
from llm_sdk.loading import pick_dtype

_BATCH = 8
_TOKENS = 192  # for one call; a list gets twice as many


def baseline_calls(model: str, cases: list[Case], several: bool) -> list[list[tuple[str, Any]]]:
    """Each case's calls, as names and arguments. Text that ran past the budget has none."""
    dtype = pick_dtype(None, torch.device("cpu"))
    path = DOWNLOADS / f"baseline-{short(model)}-{str(dtype).removeprefix('torch.')}.jsonl"
    texts = dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}
    missing = sorted((case for case in cases if case.id not in texts), key=lambda c: len(c.prompt + str(c.functions)))
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        found = dict(zip((case.id for case in batch), _generate(_loaded(model, dtype), batch, several), strict=True))
        with path.open("a") as file:
            file.writelines(json.dumps(entry) + "\n" for entry in found.items())
        texts |= found
    return [_parsed(texts[case.id], several) for case in cases]


@cache
def _loaded(model: str, dtype: torch.dtype) -> Baseline:
    return Baseline(model, dtype=dtype)


def _tools(case: Case) -> list[dict[str, Any]]:
    return [function.as_tool() for function in read_functions(case.functions).functions]


def prompt_tokens(tokenizer: Any, case: Case) -> list[int]:
    messages, options, tools = [{"role": "user", "content": case.prompt}], {}, _tools(case)
    if "<tool_call>" in tokenizer.chat_template:
        options = {"tools": [{"type": "function", "function": tool} for tool in tools], "enable_thinking": False}
    else:
        messages.insert(0, {"role": "system", "content": system_message(tools)})
    text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True, **options)
    return list(tokenizer.encode(text + "<tool_call>\n", add_special_tokens=False))


def _generate(baseline: Baseline, batch: list[Case], several: bool) -> list[str]:
    grammars = []
    for case in batch:
        schema = call_schema([{**tool, "parameters": closed(tool["parameters"])} for tool in _tools(case)])
        grammars.append(baseline.grammar({"type": "array", "items": schema, "minItems": 1} if several else schema))
    prompts = [prompt_tokens(baseline.tokenizer, case) for case in batch]
    return baseline.generate(prompts, grammars, _TOKENS * (2 if several else 1))


def _parsed(text: str, several: bool) -> list[tuple[str, Any]]:
    try:
        value = json.loads(text)
    except ValueError:
        return []
    return [(call["name"], call["arguments"]) for call in (value if several else [value])]
