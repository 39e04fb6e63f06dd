"""How often a model that writes freely departs from the automaton's key order or spacing."""

import json
from collections import Counter

from benchmarks.accuracy.baseline_calls import prompt_tokens
from benchmarks.accuracy.cases import Case, cases
from benchmarks.baseline import Baseline
from benchmarks.outside import spread
from benchmarks.report import Table
from benchmarks.workload import REFERENCE, short
from llm_sdk.loading import default_device

MODELS = (REFERENCE,)
_CASES, _BATCH, _TOKENS = 40, 8, 80
_KINDS = _SAME, _ORDER, _SPACING, _NO_CALL = "the same layout", "another key order", "other spacing", "not a call"


def _kind(case: Case, text: str) -> str:
    try:
        call, end = json.JSONDecoder().raw_decode(text := text.lstrip())
        keys = list(call["arguments"].keys())
    except (ValueError, LookupError, TypeError, AttributeError):
        return _NO_CALL
    declared = list(case.functions[0]["parameters"]["properties"])
    if [key for key in keys if key in declared] != [key for key in declared if key in keys]:
        return _ORDER
    # Only blanks are compared, since Python respells numbers and escapes.
    blanks = [[char for char in spelt if char.isspace()] for spelt in (text[:end], json.dumps(call))]
    return _SAME if blanks[0] == blanks[1] else _SPACING


def measure(model: str) -> list[Table]:
    baseline, sample, kinds = Baseline(model, default_device()), spread(cases("simple_python"), _CASES), Counter[str]()
    for start in range(0, len(sample), _BATCH):
        batch = sample[start : start + _BATCH]
        texts = baseline.generate([prompt_tokens(baseline.tokenizer, case) for case in batch], [], _TOKENS)
        kinds.update(map(_kind, batch, texts))
    return [Table(f"Layout: {short(model)}", ["cases", *_KINDS], [[len(sample), *(kinds[kind] for kind in _KINDS)]])]
