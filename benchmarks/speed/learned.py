"""A learned folder beside llama.cpp's server with Granite, one client at a time, over HTTP on loopback.

LLAMA_SERVER names the peer's program, and LLAMA_MODEL its GGUF file.
"""

import json
import os
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.learning import on_snips
from benchmarks.report import Table, share, target, targets
from benchmarks.speed.serving import server

_CASES = 35


@contextmanager
def _llama_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [os.environ["LLAMA_SERVER"], "-m", os.environ["LLAMA_MODEL"], "--host", "127.0.0.1", "--port", str(port)]
    command += ["--jinja", "--parallel", "1", "--ctx-size", "4096", "--threads", str(os.cpu_count())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(120):
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _row(label: str, url: str) -> list[Any]:
    """The first request, which fills the caches, isn't timed."""
    sample, seconds, right = cases_in(SNIPS)[: _CASES + 1], [], 0
    body = {"tools": [{"type": "function", "function": function} for function in sample[0].functions]}
    body |= {"tool_choice": "required", "parallel_tool_calls": False, "temperature": 0, "max_tokens": 200}
    with httpx.Client(base_url=url, timeout=300) as client:
        for case in sample:
            began = time.perf_counter()
            reply = client.post(
                "/chat/completions", json=body | {"messages": [{"role": "user", "content": case.prompt}]}
            )
            seconds.append(time.perf_counter() - began)
            with suppress(LookupError, ValueError):
                call = reply.json()["choices"][0]["message"]["tool_calls"][0]["function"]
                right += case is not sample[0] and case.is_met_by([(call["name"], json.loads(call["arguments"]))])
    return [label, 1000 * statistics.median(seconds[1:]), share(right, _CASES)]


def measure() -> list[Table]:
    with _llama_server() as url:
        theirs = _row(f"llama.cpp, {os.path.basename(os.environ['LLAMA_MODEL'])}", url)
    with server(str(on_snips(2065)[0])) as url:
        ours = _row("fsm-call, learned from 2,065 examples", url)
    return [
        Table("A learned command", [f"{_CASES} Snips commands", "median ms", "whole calls"], [theirs, ours]),
        targets("Learned speed target", [target("llama.cpp / fsm-call", theirs[1] / ours[1], 100)]),
    ]
