"""The baseline's calls for BFCL cases, with our prompt, our call format and our budget."""

import json
import re
from importlib.metadata import version
from typing import Any, NamedTuple

import torch
import xgrammar

from benchmarks.accuracy.cases import Case
from benchmarks.automaton.peers import call_schema, closed
from benchmarks.baseline import Baseline
from benchmarks.kept import Kept
from fsm_call.compiler.functions.read import read_functions
from fsm_call.decoding.prompt.conversation import tool_instruction
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from llm_sdk.loading import default_device

_BATCH = 16
_FIRST_TRY = 64, 192  # tokens for one call and for several; the few that need more go again, and hold up no batch
_CALL = re.compile(r'\{"name": "(?:[^"\\]|\\.)*", "arguments": ')


class _Problem(NamedTuple):
    tokens: list[int]
    grammar: str
    max_calls: int


def baseline_calls(model: str, cases: list[Case], max_calls: int, budget: int) -> list[list[tuple[str, Any]]]:
    """Each case's whole calls, as names and arguments, in float32. `budget` is the tokens of one call."""
    baseline, revision = Baseline(model, default_device()), resolve(model, Part.ALL).fingerprint
    kept = Kept("baseline", model, revision, budget, version("transformers"), version("xgrammar"))
    problems = [_problem(baseline.tokenizer, case, max_calls) for case in cases]
    for most in (_FIRST_TRY[max_calls > 1], budget * max_calls):
        missing = sorted((problem for problem in problems if problem not in kept), key=lambda p: len(p.tokens))
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            grammars = [baseline.compiler.compile_grammar(problem.grammar) for problem in batch]
            texts = baseline.generate(
                [p.tokens for p in batch], grammars, most, stop=_Budget(baseline.tokenizer, budget)
            )
            for problem, text in zip(batch, texts, strict=True):
                if most == budget * max_calls or text.endswith(baseline.tokenizer.eos_token):
                    kept[problem] = text
    return [_parsed(kept[problem]) for problem in problems]


class _Budget:
    """Stops a row whose latest call has passed the budget of one call."""

    def __init__(self, tokenizer: Any, tokens: int) -> None:
        self._tokenizer, self._tokens, self._steps = tokenizer, tokens, 0

    def __call__(self, rows: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        self._steps += 1
        if self._steps <= self._tokens:
            return rows.new_zeros(len(rows), dtype=torch.bool)
        texts = self._tokenizer.batch_decode(rows[:, -self._tokens :])
        return rows.new_tensor(['{"name"' not in text for text in texts], dtype=torch.bool)


def _tools(case: Case) -> list[dict[str, Any]]:
    return [function.as_tool() for function in read_functions(case.functions).functions]


def _is_native(tokenizer: Any) -> bool:
    return "<tool_call>" in tokenizer.chat_template


def prompt_tokens(tokenizer: Any, case: Case) -> list[int]:
    messages, options = [{"role": "user", "content": case.prompt}], {}
    tools = [{"type": "function", "function": tool} for tool in _tools(case)]
    if _is_native(tokenizer):
        options = {"tools": tools, "enable_thinking": False}
    else:
        messages.insert(0, {"role": "system", "content": tool_instruction(tools)})
    text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True, **options)
    return list(tokenizer.encode(text + "<tool_call>\n", add_special_tokens=False))


def _problem(tokenizer: Any, case: Case, max_calls: int) -> _Problem:
    """The grammar has the text after a call too, so that a token may span the call's end."""
    schema = call_schema([{**tool, "parameters": closed(tool["parameters"])} for tool in _tools(case)])
    call = xgrammar.Grammar.from_json_schema(json.dumps(schema), any_whitespace=False, separators=(", ", ": "))
    if max_calls == 1:
        root = r'call "\n</tool_call>"'
    elif _is_native(tokenizer):
        root = rf'call ("\n</tool_call>\n<tool_call>\n" call){{0,{max_calls - 1}}} "\n</tool_call>"'
    else:
        root = f'"[" call (", " call){{0,{max_calls - 1}}} "]"'
    rules = re.sub(r"^root ::=", "call ::=", str(call), flags=re.MULTILINE)
    return _Problem(prompt_tokens(tokenizer, case), f"root ::= {root}\n{rules}", max_calls)


def _parsed(text: str) -> list[tuple[str, Any]]:
    calls, place = [], 0
    while found := _CALL.search(text, place):
        try:
            call, place = json.JSONDecoder(strict=False).raw_decode(text, found.start())
        except ValueError:  # it ran past the budget
            break
        calls.append((call["name"], call["arguments"]))
    return calls
