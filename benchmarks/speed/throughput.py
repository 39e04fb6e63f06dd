"""End to end, with the same model, dtype, threads and prompt tokens on every side."""

import gc
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

import fsm_call
from benchmarks.automaton import peers
from benchmarks.automaton.compiling import memory
from benchmarks.baseline import Baseline
from benchmarks.report import Table, target, targets
from benchmarks.workload import FUNCTIONS, REFERENCE, calls_for, prompts, retuned, short
from fsm_call.calling.engine import Engine
from fsm_call.calling.loading import load_engine
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.models.runtime.prefixes import PrefixCache

MODELS = (REFERENCE,)
_FILE, _SAMPLE = prompts(200), prompts(20)
_BATCHES = (2, 8)  # a pass of (b) is compute-bound from one prompt on, so larger batches change little


def _timed(action: Callable[[], Any]) -> tuple[float, float]:
    """Seconds, and how far the process's memory peaked above where it started, in MiB."""
    gc.collect()  # or what loading left behind is charged to whichever side runs next
    Path("/proc/self/clear_refs").write_text("5")
    before, began = memory("VmRSS"), time.perf_counter()
    action()
    return time.perf_counter() - began, memory("VmHWM") - before


class _Ours:
    def __init__(self, name: str) -> None:
        self.engine = engine = load_engine(name, "cpu", "float32")
        engine.scheduler.prefixes = PrefixCache(engine.model.runtime, None)  # a cold start: nothing from disk
        self.prompter = engine.caller.listing(engine.tools(FUNCTIONS).compiled, False).prompter
        self.prefix_seconds = _timed(lambda: engine.scheduler.prefixes.get(self.prompter.prefix, False))[0]

    def _tuned(self, changes: dict[str, Any]) -> Engine:
        engine = retuned(self.engine, **changes)
        engine.caller.listing(engine.tools(FUNCTIONS).compiled, False)
        return engine

    def file(self, requests: list[str], **changes: Any) -> tuple[float, float, Any]:
        engine = self._tuned(changes)
        self.calls: list[fsm_call.Call] = []
        return *_timed(lambda: self.calls.extend(calls_for(engine, FUNCTIONS, requests))), engine.scheduler.counts

    def alone(self, requests: list[str], **changes: Any) -> tuple[list[float], list[int]]:
        engine, seconds, passes = self._tuned(changes), [], [0]
        for request in requests:
            seconds.append(_timed(lambda: calls_for(engine, FUNCTIONS, [request]))[0])  # noqa: B023
            passes.append(engine.scheduler.counts.passes)
        return seconds, np.diff(passes).tolist()


class _Theirs:
    def __init__(self, name: str, ours: _Ours) -> None:
        self._baseline = Baseline(name)
        self._prompter = ours.prompter
        self._opening = len(ours.engine.codec.exact(OPENING.encode()))
        self._grammar = self._baseline.grammar(peers.call_schema(FUNCTIONS))
        self.prefix = self._baseline.prefill(list(ours.prompter.prefix))
        self.texts: dict[str, str] = {}

    def _tokens(self, request: str) -> list[int]:
        prefix, rest = self._prompter.prompt([{"role": "user", "content": request}])
        return [*prefix, *rest[: -self._opening]]

    def batch(self, requests: list[str], prefix: Any = None) -> tuple[float, float]:
        def run() -> None:
            texts = self._baseline.generate(
                list(map(self._tokens, requests)), [self._grammar] * len(requests), 96, prefix
            )
            self.texts.update(zip(requests, texts, strict=True))

        return _timed(run)

    def steps(self, request: str) -> int:
        return len(self._baseline.tokenizer.encode(self.texts[request]))

    @torch.inference_mode()
    def uncached(self, request: str) -> float:
        """The 42 loop. Every step costs the same, so one is timed and multiplied by the call's tokens."""

        def step() -> None:
            logits = self._baseline.model(torch.tensor([self._tokens(request)]), use_cache=False).logits[0, -1].tolist()
            peers.numpy_mask(np.array(logits), list(range(100)))

        return _timed(step)[0] * self.steps(request)

    @torch.inference_mode()
    def prefill_rate(self) -> float:
        """Tokens a second, without the output head, which a prefill needs for one token only."""
        return 512 / min(_timed(lambda: self._baseline.prefill(list(self._prompter.prefix[:512])))[0] for _ in range(2))


def measure(model: str) -> list[Table]:
    label, ours = short(model), _Ours(model)
    theirs = _Theirs(model, ours)
    ours.alone(_FILE[-2:])
    prefill_rate = theirs.prefill_rate()
    seconds, peak, counts = ours.file(_FILE)
    prefill_rate = max(prefill_rate, theirs.prefill_rate())
    rate = len(_FILE) / (seconds + ours.prefix_seconds)
    alone, passes = ours.alone(_SAMPLE)
    rows = [
        [
            "fsm-call, the file of 200 with its prefix; 20 alone",
            rate,
            statistics.median(alone),
            float(statistics.median(passes)),
            peak,
        ]
    ]
    switches = {
        "all on": {},
        "no drafts": {"draft_tokens": 0},
        "no forced runs": {"forced_runs": False},
        "no sparse head": {"sparse_head": False},
    }
    for name, changes in switches.items():
        took, own_peak, _ = ours.file(_SAMPLE[:10], **changes)
        latency, own_passes = ours.alone(_SAMPLE[:3], **changes)
        rows.append(
            [
                f"{name}: a file of 10; 3 alone",
                10 / took,
                statistics.mean(latency),
                statistics.mean(own_passes),
                own_peak,
            ]
        )
    rows.append(["no batching: the 20 alone", len(alone) / sum(alone), "", "", ""])
    latency, own_passes = ours.alone(_SAMPLE[:1], shared_prefix=False)
    rows.append(["no shared prefix: 1 alone", "", latency[0], own_passes[0], ""])

    cached = [theirs.batch([request], theirs.prefix)[0] for request in _SAMPLE[:3]]
    uncached = [theirs.uncached(request) for request in _SAMPLE[:2]]
    steps = statistics.mean(map(theirs.steps, _SAMPLE[:3]))
    rows.append(["(a) the 42 loop: 2 prompts", 2 / sum(uncached), statistics.mean(uncached), steps, ""])
    rates = []
    for size in _BATCHES:
        took, own_peak = theirs.batch(_SAMPLE[:size])
        rates.append(size / took)
        rows.append([f"(b) generate with xgrammar: a batch of {size}", rates[-1], "", steps, own_peak])
    rows.append(["(c) the same with a prefix cache: 3 alone", 3 / sum(cached), statistics.mean(cached), steps, ""])
    took, own_peak = theirs.batch(_SAMPLE[:8], theirs.prefix)
    rows.append(["(c) a batch of 8", 8 / took, "", steps, own_peak])

    title = f"{label}; prefix of {len(ours.prompter.prefix):,} tokens"
    goals = [
        target("the file: fsm-call / (b)", rate / max(rates), 10),
        target("a prompt: (a) / fsm-call", sum(uncached) / sum(alone[:2]), 100),
        target("a prompt: (c) / fsm-call", sum(cached) / sum(alone[:3]), 3),
        target("passes of a call, median", float(statistics.median(passes)), 4, at_least=False),
        target("useful tokens a second / a 512-token prefill's", counts.useful / seconds / prefill_rate, 0.8),
        target("share of the time outside the model", 1 - counts.model_seconds / seconds, 0.02, at_least=False),
    ]
    header = [title, "prompts/s", "one prompt, s", "passes a call", "peak MiB over the loaded model"]
    return [Table(f"End to end: {label}", header, rows), targets(f"End-to-end targets: {label}", goals)]
