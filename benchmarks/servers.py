"""Our server and llama.cpp's, on loopback, and a client that times either.

LLAMA_SERVER names llama.cpp's program, which has `llama-quantize` beside it, and LLAMA_SOURCE the folder of its source.
"""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from benchmarks.accuracy.cases import Case
from benchmarks.outside import DOWNLOADS
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.kernels.program import thread_count

_SLOT_TOKENS = 2304  # Snips' listing and a reply
_TIMEOUT = 3600  # seconds; on two cores, llama.cpp reads GitHub's tools for over a quarter of an hour
LLAMA_OPTIONS = os.environ.get("LLAMA_OPTIONS", "").split()  # such as --no-repack, where its AMX code can't run
_QUIET: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Answer(NamedTuple):
    seconds: float
    calls: list[tuple[str, Any]]


class Server(NamedTuple):
    url: str
    process: int

    @property
    def peak_memory(self) -> float:
        """In MiB, mapped weights included."""
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process}/status").read_text())[0]) / 1024

    def answers(self, sample: Sequence[Case], clients: int = 1, **options: Any) -> tuple[list[Answer], float]:
        """With the seconds that all took together."""
        options = {
            "tool_choice": "required",
            "parallel_tool_calls": False,
            "temperature": 0,
            "max_tokens": 128,
        } | options

        def ask(case: Case) -> Answer:
            tools = [{"type": "function", "function": function} for function in case.functions]
            began, messages, calls = time.perf_counter(), [{"role": "user", "content": case.prompt}], []
            reply = client.post("/chat/completions", json=options | {"tools": tools, "messages": messages})
            with suppress(LookupError, ValueError, TypeError):
                for call in reply.json()["choices"][0]["message"]["tool_calls"]:
                    calls.append((call["function"]["name"], json.loads(call["function"]["arguments"])))
            return Answer(time.perf_counter() - began, calls)

        with httpx.Client(base_url=self.url, timeout=_TIMEOUT) as client, ThreadPoolExecutor(clients) as threads:
            began = time.perf_counter()
            return list(threads.map(ask, sample)), time.perf_counter() - began


@contextmanager
def _serving(command: list[Any]) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"http://127.0.0.1:{(port := probe.getsockname()[1])}"
    with subprocess.Popen(list(map(str, [*command, "--host", "127.0.0.1", "--port", port])), **_QUIET) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"{url}/health").is_success:
                        break
                time.sleep(0.2)
            assert process.poll() is None, f"{command} ended"
            yield Server(f"{url}/v1", process.pid)
        finally:
            process.terminate()


def our_server(model: Any, *options: str) -> Any:
    return _serving([sys.executable, "-m", "fsm_call", "serve", "--model", model, *options])


def llama_server(file: Path, slots: int = 1, slot_tokens: int = _SLOT_TOKENS, *options: str) -> Any:
    """With its own template, tool grammar and prompt cache."""
    command = [os.environ["LLAMA_SERVER"], "-m", file, "--jinja", "--threads", thread_count(), *LLAMA_OPTIONS]
    return _serving([*command, "--parallel", slots, "--ctx-size", slots * slot_tokens, *options])


def gguf_file(model: str, quantisation: str, *options: str) -> Path:
    """By llama.cpp's own tools, once."""
    source, path = resolve(model, Part.ALL).folder, DOWNLOADS / "gguf" / f"{Path(model).name}-{quantisation}.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        whole, partial = path.with_suffix(".whole"), path.with_suffix(".partial")
        convert = [sys.executable, Path(os.environ["LLAMA_SOURCE"], "convert_hf_to_gguf.py"), source, *options]
        subprocess.run([*convert, "--outtype", "bf16", "--outfile", whole], check=True, **_QUIET)
        quantise = Path(os.environ["LLAMA_SERVER"]).with_name("llama-quantize")
        subprocess.run([quantise, whole, partial, quantisation], check=True, **_QUIET)
        partial.rename(path)
        whole.unlink()
    return path
