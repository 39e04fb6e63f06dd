"""The whole product beside llama.cpp's server, over HTTP on both sides."""

import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.commands import SNIPS, argument_f1, cases_in
from benchmarks.report import Table, target, targets
from benchmarks.servers import Server, gguf_file, llama_server, our_server
from benchmarks.speed.qwen_shape import NAME, padded_granite
from benchmarks.workload import FUNCTIONS, REFERENCE, assistant_cases, short
from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import DEFAULT_MODEL, resolve

MODELS = (REFERENCE, DEFAULT_MODEL)
_CLIENTS = 8
_QUANTISATIONS = ("Q8_0", "Q4_0")
_HOPELESS = 2  # times the fastest; no other setting would make up for that
_HEADER = ["first answer, s", "median prompt, s", "8 clients, prompts/s", "peak MiB", "names", "whole calls", "F1"]


class _Row(NamedTuple):
    first: float
    median: Any
    rate: Any
    memory: float
    names: str
    whole: str
    f1: Any


def _row(server: Server, sample: Sequence[Case], is_alone: bool = True, is_shared: bool = True) -> _Row:
    """The sample's first few only warm the server up, with each of its slots."""
    first, median, rate = server.answers(sample[:1])[1], "", ""
    warming, timed = sample[1 : _CLIENTS + 1], sample[_CLIENTS + 1 :]
    if is_alone:
        answers, _ = server.answers(timed)
        median = statistics.median(answer.seconds for answer in answers)
    if is_shared:
        server.answers(warming, _CLIENTS)
        answers, seconds = server.answers(timed, _CLIENTS)
        rate = len(timed) / seconds
    calls = [answer.calls for answer in answers]
    names = sum(own[0][0] == case.wanted.calls[0].name for own, case in zip(calls, timed, strict=True) if own)
    has_values = sample[0].functions is not FUNCTIONS
    whole = (str(sum(map(Case.is_met_by, timed, calls))), argument_f1(timed, calls)) if has_values else ("", "")
    return _Row(first, median, rate, server.peak_memory, str(names), *whole)


def _compare(model: str, label: str, sample: list[Case], with_gguf: bool) -> list[Table]:
    theirs, ours = {}, {}

    def time_theirs(quantisation: str, slots: int, has_drafts: bool) -> None:
        with llama_server(gguf_file(model, quantisation), slots, has_drafts) as server:
            theirs[quantisation, slots, has_drafts] = _row(server, sample, slots == 1, slots > 1)

    for quantisation in _QUANTISATIONS:
        time_theirs(quantisation, 1, False)
    with our_server(model):
        pass  # the first start packs the weights, as llama.cpp's conversion did
    with our_server(model) as server:
        ours["fsm-call"] = found = _row(server, sample)
    fastest = min(row.median for row in theirs.values())
    for quantisation in _QUANTISATIONS:
        if (plain := theirs[quantisation, 1, False].median) < _HOPELESS * fastest:
            time_theirs(quantisation, 1, True)
            time_theirs(quantisation, _CLIENTS, False)
            if theirs[quantisation, 1, True].median < plain:  # drafts that don't pay for one client pay less for eight
                time_theirs(quantisation, _CLIENTS, True)
    alone = {setting: row.median for setting, row in theirs.items() if row.median}
    goals = [
        target("a prompt: llama.cpp's best / ours", min(alone.values()) / found.median, 4),
        target(
            "8 clients: ours / its best", found.rate / max(row.rate or 1 / row.median for row in theirs.values()), 6
        ),
        target("memory: ours / its Q8_0 with one slot", found.memory / theirs["Q8_0", 1, False].memory, 1.25, False),
        target("first answer: ours / its best", found.first / min(row.first for row in theirs.values()), 0.5, False),
    ]
    for quantisation in _QUANTISATIONS * with_gguf:
        with our_server(gguf_file(model, quantisation)) as server:
            ours[f"fsm-call on the {quantisation} file"] = row = _row(server, sample, is_shared=False)
        best = min(median for setting, median in alone.items() if setting[0] == quantisation)
        goals.append(target(f"a prompt on the {quantisation} file: its server / ours", best / row.median, 2))
    rows = [
        [f"llama.cpp {quantisation}, {slots} slot{'s' * (slots > 1)}{', drafts' * has_drafts}", *row]
        for (quantisation, slots, has_drafts), row in theirs.items()
    ]
    header = [f"{label}, {len(sample) - _CLIENTS - 1} prompts", *_HEADER]
    table = Table(f"llama.cpp: {label}", header, rows + [[name, *row] for name, row in ours.items()])
    return [table, targets(f"llama.cpp targets: {label}", goals)]


def measure(model: str) -> list[Table]:
    snips = cases_in(SNIPS)
    if model != REFERENCE:
        try:
            resolve(model, Part.ALL)
        except ModelError:
            if model != DEFAULT_MODEL:
                raise
            return _compare(padded_granite(), f"{NAME}, Snips", snips[:25], False)
        return _compare(model, f"{short(model)}, Snips", snips[:25], False)
    tables = _compare(model, f"{short(model)}, Snips", snips[:41], True)
    return tables + _compare(model, f"{short(model)}, assistant", assistant_cases(33), True)
