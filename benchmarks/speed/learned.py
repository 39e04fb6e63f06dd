"""A learned folder beside llama.cpp's server with Granite, one client at a time, over HTTP on loopback."""

import statistics
from typing import Any

from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.learning import on_snips
from benchmarks.report import Table, share, target, targets
from benchmarks.servers import Server, gguf_file, llama_server, our_server
from benchmarks.workload import REFERENCE

_CASES = 35


def _row(label: str, server: Server) -> list[Any]:
    """The first request, which fills the caches, isn't timed."""
    first, *sample = cases_in(SNIPS)[: _CASES + 1]
    _, *answers = server.answers([first, *sample])[0]
    right = sum(map(Case.is_met_by, sample, [answer.calls for answer in answers]))
    return [label, 1000 * statistics.median(answer.seconds for answer in answers), share(right, _CASES)]


def measure() -> list[Table]:
    with llama_server(gguf_file(REFERENCE, "Q8_0")) as server:  # its fastest setting; see llama_cpp.py
        theirs = _row("llama.cpp, Q8_0", server)
    with our_server(on_snips(2065)[0]) as server:
        ours = _row("fsm-call, learned from 2,065 examples", server)
    goal = target("llama.cpp / fsm-call", theirs[1] / ours[1], 100)
    return [
        Table("A learned command", [f"{_CASES} Snips commands", "median ms", "whole calls"], [theirs, ours]),
        targets("Learned speed target", [goal]),
    ]
