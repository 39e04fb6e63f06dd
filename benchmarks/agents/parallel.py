"""Whole answers on BFCL's `parallel`, beside llama.cpp's server, with the same requests over HTTP."""

import json
import os
from pathlib import Path

from benchmarks.accuracy.cases import Case, sample_of
from benchmarks.kept import Kept
from benchmarks.report import Table, share, target, targets
from benchmarks.servers import Server, gguf_file, llama_server, our_server
from benchmarks.workload import REFERENCE, short
from fsm_call.compiler.functions.read import read_functions

MODELS = (REFERENCE,)
_CLIENTS = 4
_CHOICES = ("auto", "required")


def _calls(server: Server, sample: list[Case], choice: str) -> list[list[tuple[str, object]]]:
    answers, _ = server.answers(sample, _CLIENTS, tool_choice=choice, parallel_tool_calls=True, max_tokens=512)
    return [answer.calls for answer in answers]


def measure(model: str) -> list[Table]:
    # BFCL's own type names are no JSON Schema, so both get them respelled.
    sample = [
        case._replace(functions=[own.as_tool() for own in read_functions(case.functions).functions])
        for case in sample_of("parallel")
    ]
    built = Path(os.environ["LLAMA_SERVER"]).stat().st_mtime
    kept = Kept("llama.cpp", json.dumps([model, built, [(case.prompt, case.functions) for case in sample]]))
    for choice in (choice for choice in _CHOICES if choice not in kept):
        with llama_server(gguf_file(model, "Q8_0"), _CLIENTS) as server:
            kept[choice] = _calls(server, sample, choice)
    with our_server(model) as server:
        ours = [sum(map(Case.is_met_by, sample, _calls(server, sample, choice))) for choice in _CHOICES]
    theirs = [sum(map(Case.is_met_by, sample, kept[choice])) for choice in _CHOICES]
    rows = [
        [f"`{c}`", share(a, len(sample)), share(b, len(sample))] for c, a, b in zip(_CHOICES, theirs, ours, strict=True)
    ]
    goal = target("points ahead, each at its better `tool_choice`", 100 * (max(ours) - max(theirs)) / len(sample), 10)
    table = Table(f"Parallel: {short(model)}", [short(model), "llama.cpp, Q8_0", "fsm-call"], rows)
    return [table, targets(f"Parallel target: {short(model)}", [goal])]
