"""The whole product beside llama.cpp's server, over HTTP on both sides."""

import statistics
import time
from typing import Any, NamedTuple

from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.requests import REQUESTS
from benchmarks.agents.github import github_cases
from benchmarks.report import Table, target, targets
from benchmarks.servers import Server, gguf_file, llama_server, our_server
from benchmarks.speed.qwen_shape import NAME, padded_granite
from benchmarks.workload import REFERENCE, short
from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import DEFAULT_MODEL, resolve
from fsm_call.store import cache

MODELS = (REFERENCE, DEFAULT_MODEL)
_CLIENTS, _TIMED, _SHARED = 8, 100, 32  # prompts one by one, and then from all the clients
_PAUSE = 60  # seconds
_HEADER = ["first answer, s", "mean, s", "median, s", "ninth decile, s", "peak MiB", "8 clients, prompts/s"]


class _Job(NamedTuple):
    label: str
    sample: list[Case]
    slot_tokens: int  # the listing and a reply; more would only add to llama.cpp's memory
    is_shared: bool = True  # by eight clients too


class _Row(NamedTuple):
    first: float
    mean: Any = ""
    median: Any = ""
    decile: Any = ""
    memory: Any = ""
    rate: Any = ""
    names: Any = ""
    whole: Any = ""


def _alone(server: Server, job: _Job, pause: float = 0) -> _Row:
    """From a server that has answered one prompt. No prompt comes twice."""
    first, timed = server.answers(job.sample[:1])[1], job.sample[1 : _TIMED + 1]
    time.sleep(pause)
    answers = server.answers(timed)[0]
    seconds, calls = [answer.seconds for answer in answers], [answer.calls for answer in answers]
    assert any(calls), "the server refused every request"
    names = sum(own[0][0] == case.wanted.calls[0].name for own, case in zip(calls, timed, strict=True) if own)
    times = statistics.mean(seconds), statistics.median(seconds), statistics.quantiles(seconds, n=10)[-1]
    return _Row(first, *times, server.peak_memory, "", names, sum(map(Case.is_met_by, timed, calls)))


def _rate(server: Server, job: _Job) -> float:
    return _SHARED / server.answers(job.sample[_TIMED + 1 :][:_SHARED], _CLIENTS)[1]


def _ours(model: str, job: _Job) -> dict[str, _Row]:
    """Neither server finds a listing on disk. The second has time to read them while it waits."""
    rows = {}
    for label, pause in (("fsm-call, with no pause", 0), ("fsm-call, after an idle minute", _PAUSE)):
        for path, _ in cache.entries("prefixes"):
            path.unlink()
        with our_server(model) as server:
            rows[label] = _alone(server, job, pause)._replace(rate=_rate(server, job) if job.is_shared else "")
    return rows


def compare(model: str, job: _Job) -> list[Table]:
    with llama_server(file := gguf_file(model, "Q8_0"), 1, job.slot_tokens) as server:
        rows = {"llama.cpp, one slot": (theirs := _alone(server, job))}
    rate = 1 / theirs.mean
    if job.is_shared:
        with llama_server(file, _CLIENTS, job.slot_tokens) as server:
            first = server.answers(job.sample[:1])[1]
            server.answers(job.sample[-_CLIENTS:], _CLIENTS)  # each slot reads the listing
            rows["llama.cpp, eight slots"] = shared = _Row(first, rate=_rate(server, job), memory=server.peak_memory)
        rate = max(rate, shared.rate)
    with our_server(model) as server:  # it packs the weights and builds the kernels, as llama.cpp's build did
        server.answers(job.sample[-1:])
    goals = []
    for label, ours in (own := _ours(model, job)).items():
        goals += [
            target(f"{label}: its median / ours", theirs.median / ours.median, 15),
            target(f"{label}: its mean / ours", theirs.mean / ours.mean, 10),
            target(f"{label}: our ninth decile / our median", ours.decile / ours.median, 2, False),
            target(f"{label}: our memory / that of its one slot", ours.memory / theirs.memory, 1.2, False),
            *([target(f"{label}: 8 clients, our rate / its best", ours.rate / rate, 12)] if job.is_shared else []),
        ]
    cells = [[name, *row] for name, row in (rows | own).items()]
    table = Table(f"llama.cpp: {job.label}", [job.label, *_HEADER, "names", "whole calls"], cells)
    return [table, targets(f"llama.cpp targets: {job.label}", goals)]


def jobs(name: str) -> list[_Job]:
    return [
        _Job(f"{name}, Snips", cases_in(SNIPS), 2304),
        _Job(f"{name}, requests", cases_in(REQUESTS), 4608),
        _Job(f"{name}, GitHub", github_cases()[:17], 30_720, False),
    ]


def measure(model: str) -> list[Table]:
    try:
        resolve(model, Part.ALL)
    except ModelError:
        if model != DEFAULT_MODEL:
            raise
        return compare(padded_granite(), jobs(NAME)[0])
    return [table for job in jobs(short(model)) for table in compare(model, job)]
