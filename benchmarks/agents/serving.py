"""Many clients, long conversations and bad neighbours, on a server that runs on loopback."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx

from benchmarks.report import Table, target, targets
from benchmarks.servers import Server, our_server
from benchmarks.workload import FUNCTIONS, REFERENCE, assistant_cases, prompts, short

MODELS = (REFERENCE,)
_CLIENTS, _REQUESTS = 16, 96
_TOOLS = [{"type": "function", "function": function} for function in FUNCTIONS]
_WORDS = 24  # tokens of each reply in text, so that turns can be compared
_STORY = "The committee met again on the next morning and could not agree on the matter. "  # 16 tokens
_LONG_STRING = {"name": "note", "parameters": {"text": {"type": "string", "minLength": 200_000}}}


def _ask(client: httpx.Client, messages: list[dict[str, Any]] | str, **body: Any) -> tuple[float, Any]:
    messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    began = time.perf_counter()
    reply = client.post("/chat/completions", json={"messages": messages, "tools": _TOOLS} | body).json()
    return time.perf_counter() - began, reply


def _agent_turn(client: httpx.Client, prompt: str) -> None:
    """A call, its result, and the answer."""
    messages = [{"role": "user", "content": prompt}]
    messages.append(said := _ask(client, messages)[1]["choices"][0]["message"])
    if results := [{"role": "tool", "tool_call_id": c["id"], "content": "Done."} for c in said.get("tool_calls", ())]:
        _ask(client, messages + results, max_tokens=64)


def _rates(server: Server, client: httpx.Client) -> list[list[Any]]:
    def seconds(work: Callable[[str], Any], clients: int, given: list[str]) -> float:
        with ThreadPoolExecutor(clients) as threads:
            began = time.perf_counter()
            list(threads.map(work, given))
        return (time.perf_counter() - began) / len(given)

    (wanted, alone), (found, together) = (server.answers(assistant_cases(_REQUESTS), n) for n in (1, _CLIENTS))
    rows = [target(f"16 clients / one: bare calls ({_REQUESTS / together:.1f}/s)", alone / together, 3)]
    rows.append(
        target("calls that differ", sum(a.calls != b.calls for a, b in zip(wanted, found, strict=True)), 0, False)
    )
    works = {
        "a call, its result and the answer": lambda prompt: _agent_turn(client, prompt),
        "replies in text": lambda prompt: _ask(client, f"Write about this request: {prompt}", tools=[], max_tokens=64),
    }
    for label, work in works.items():
        alone, together = seconds(work, 1, prompts(20)), seconds(work, _CLIENTS, prompts(80)[20:])
        rows.append(target(f"the same: {label} ({1 / together:.1f}/s)", alone / together, 3))
    return rows


def _turns(client: httpx.Client) -> list[Any]:
    seconds: list[list[float]] = []
    for topic in ("rivers", "bread", "comets"):
        messages, _ = list[dict[str, Any]](), seconds.append([])
        for number in range(5):
            messages.append({"role": "user", "content": f"Write long paragraph {number + 1} of an essay on {topic}."})
            taken, reply = _ask(client, messages, max_tokens=_WORDS, tool_choice="none")
            messages.append(reply["choices"][0]["message"])
            seconds[-1].append(taken)
    second, fifth = (statistics.median(own[turn] for own in seconds) for turn in (1, 4))
    return target(f"a conversation's fifth turn / its second ({second:.2f} s)", fifth / second, 1.5, False)


def _beside(client: httpx.Client, messages: str, **body: Any) -> tuple[float, float]:
    """The seconds of one request, and of the slowest short one meanwhile."""
    waits, given = list[float](), prompts(200)
    with ThreadPoolExecutor(1) as threads:
        other = threads.submit(_ask, client, messages, **body)
        while not (waits and other.done()):
            waits.append(_ask(client, given[len(waits)], tool_choice="required", parallel_tool_calls=False)[0])
            time.sleep(0 if other.done() else min(len(waits) / 10, 2))
    return other.result()[0], max(waits)


def measure(model: str) -> list[Table]:
    with our_server(model) as server, httpx.Client(base_url=server.url, timeout=900) as client:
        server.answers(assistant_cases(1))
        rows = [*_rates(server, client), _turns(client)]
        long, wait = _beside(client, _STORY * 469, max_tokens=1, tools=[])
        rows.append(
            target(f"slowest short request / a 7,500-token prompt beside it ({long:.0f} s)", wait / long, 0.1, False)
        )
        rows.append(["slowest short request beside a 3.8 MB message, s", _beside(client, _STORY * 48_000)[1], "", ""])
        wait = _beside(client, "Take a note", tools=[_LONG_STRING], tool_choice="required")[1]
        rows.append(["and beside a `minLength` of 200,000, s", wait, "", ""])
    return [targets(f"Serving: {short(model)}", rows)]
