"""Sixteen clients against one, on a server that runs on loopback."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from openai import OpenAI

from benchmarks.report import Table, target, targets
from benchmarks.workload import FUNCTIONS, SMALL, prompts, short

MODELS = (SMALL,)
_REQUESTS = 160  # ten for each client, so that the start and the last stragglers weigh little


@contextmanager
def server(model: str, *options: str) -> Iterator[str]:
    """Yields its base URL."""
    command = [
        sys.executable,
        "-m",
        "fsm_call",
        "serve",
        "--model",
        model,
        "--dtype",
        "float32",
        "--port",
        "0",
        *options,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ) as process:
        try:
            assert process.stderr
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1\S+", line)))
        finally:
            process.kill()


def measure(model: str) -> list[Table]:
    tools: Any = [{"type": "function", "function": function} for function in FUNCTIONS]
    with server(model) as url:
        client = OpenAI(base_url=url, api_key="none", max_retries=0)

        def ask(prompt: str) -> Any:
            messages: Any = [{"role": "user", "content": prompt}]
            options: Any = {"tools": tools, "tool_choice": "required", "parallel_tool_calls": False, "max_tokens": 96}
            return (
                client.chat.completions.create(model=model, messages=messages, **options)
                .choices[0]
                .message.tool_calls[0]
                .function
            )

        def run(clients: int) -> tuple[float, list[Any]]:
            began = time.perf_counter()
            with ThreadPoolExecutor(clients) as threads:
                calls = list(threads.map(ask, prompts(_REQUESTS)))
            return _REQUESTS / (time.perf_counter() - began), calls

        ask("warm up")
        (one, wanted), (many, found) = run(1), run(16)
    rows = [
        target(f"16 clients ({many:.1f} requests/s) / one ({one:.1f})", many / one, 3),
        target(f"calls that differ, of {_REQUESTS}", sum(a != b for a, b in zip(wanted, found, strict=True)), 0, False),
    ]
    return [targets(f"Serving: {short(model)}", rows)]
