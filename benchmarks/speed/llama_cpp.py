"""The whole product beside llama.cpp's server, over HTTP on both sides."""

import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.requests import REQUESTS
from benchmarks.agents.github import github_cases
from benchmarks.report import Table, target, targets
from benchmarks.servers import LLAMA_OPTIONS, Server, gguf_file, llama_server, our_server
from benchmarks.speed.qwen_shape import NAME, padded_granite
from benchmarks.workload import REFERENCE, short
from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import DEFAULT_MODEL, resolve

MODELS = (REFERENCE, DEFAULT_MODEL)
_CLIENTS, _TIMED = 8, 16
_QUANTISATIONS = ("Q8_0",) if "--no-repack" in LLAMA_OPTIONS else ("Q8_0", "Q4_0")  # Q4_0 is only fast when repacked
_HEADER = ["first answer, s", "median prompt, s", "peak MiB", "8 clients, prompts/s", "names", "whole calls"]


class _Job(NamedTuple):
    label: str
    sample: list[Case]
    slot_tokens: int  # the listing and a reply; more would only add to llama.cpp's memory
    is_shared: bool = True  # by eight clients too


class _Row(NamedTuple):
    first: float
    median: Any
    memory: float
    rate: Any
    names: int
    whole: int


def _row(server: Server, job: _Job, warming: Sequence[Case], is_alone: bool, is_shared: bool) -> _Row:
    """No prompt comes twice. The peak is one client's, where there is one."""
    first, timed, median, rate = server.answers(job.sample[:1])[1], job.sample[1 : _TIMED + 1], "", ""
    server.answers(warming, 1 if is_alone else _CLIENTS)
    memory = server.peak_memory
    if is_alone:
        answers = server.answers(timed)[0]
        median, memory = statistics.median(answer.seconds for answer in answers), server.peak_memory
    if is_shared:
        shared, seconds = server.answers(job.sample[_TIMED + 1 :][:_TIMED], _CLIENTS)
        rate = _TIMED / seconds
    timed, answers = (timed, answers) if is_alone else (job.sample[_TIMED + 1 :][:_TIMED], shared)
    calls = [answer.calls for answer in answers]
    assert any(calls), "the server refused every request"
    names = sum(own[0][0] == case.wanted.calls[0].name for own, case in zip(calls, timed, strict=True) if own)
    return _Row(first, median, memory, rate, names, sum(map(Case.is_met_by, timed, calls)))


def _warming(job: _Job) -> list[Case]:
    """Each wanted function's description, as a request. llama.cpp has its one listing after the first prompt."""
    wanted = {case.wanted.calls[0].name for case in job.sample[: 2 * _TIMED + 1]}
    return [
        job.sample[0]._replace(prompt=f["description"][:200]) for f in job.sample[0].functions if f["name"] in wanted
    ]


def compare(model: str, job: _Job) -> list[Table]:
    theirs = {}
    for quantisation in _QUANTISATIONS:
        for slots, has_drafts in [(1, False), *[(1, True), (_CLIENTS, False)] * job.is_shared]:
            with llama_server(gguf_file(model, quantisation), slots, has_drafts, job.slot_tokens) as server:
                label = f"llama.cpp {quantisation}, {slots} slot{'s' * (slots > 1)}{', drafts' * has_drafts}"
                theirs[label] = _row(server, job, job.sample[-_CLIENTS:] * (slots > 1), slots == 1, slots > 1)
    with our_server(model):
        pass  # the first start packs the weights, as llama.cpp's conversion did
    with our_server(model) as server:
        ours = _row(server, job, _warming(job), True, job.is_shared)
    rows = list(theirs.values())
    goals = [
        target("a prompt: llama.cpp's best / ours", min(row.median for row in rows if row.median) / ours.median, 10),
        target("memory: ours / its Q8_0 with one slot", ours.memory / rows[0].memory, 1.2, False),
    ]
    if job.is_shared:
        goals.append(target("8 clients: ours / its best", ours.rate / max(r.rate or 1 / r.median for r in rows), 10))
    cells = [[name, *row] for name, row in (theirs | {"fsm-call": ours}).items()]
    table = Table(f"llama.cpp: {job.label}", [f"{job.label}, {_TIMED} prompts", *_HEADER], cells)
    return [table, targets(f"llama.cpp targets: {job.label}", goals)]


def jobs(name: str) -> list[_Job]:
    return [
        _Job(f"{name}, Snips", cases_in(SNIPS), 2304),
        _Job(f"{name}, requests", cases_in(REQUESTS), 4608),
        _Job(f"{name}, GitHub", github_cases(), 30_720, False),
    ]


def measure(model: str) -> list[Table]:
    try:
        resolve(model, Part.ALL)
    except ModelError:
        if model != DEFAULT_MODEL:
            raise
        return compare(padded_granite(), jobs(NAME)[0])
    return [table for job in jobs(short(model)) for table in compare(model, job)]
