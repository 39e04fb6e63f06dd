"""The 8-bit products beside the CPU's own peak, and the model's distance from float32 beside llama.cpp's."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.accuracy.commands import SNIPS, records
from benchmarks.report import Table, target, targets
from benchmarks.servers import LLAMA_OPTIONS, gguf_file
from benchmarks.workload import REFERENCE, short
from fsm_call.calling.loading import load_engine
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.kernels.code import Code, Value, Variable
from fsm_call.models.kernels.dots import add_byte_products
from fsm_call.models.kernels.matrices import Matrix, pack
from fsm_call.models.kernels.program import Program, aligned
from fsm_call.models.kernels.target import host
from fsm_call.models.protocol import Extension, LogitsQuery, Model
from llm_sdk.families import describe
from llm_sdk.trees import chain

MODELS = (REFERENCE,)
_TOKENS, _ROUNDS = 128, 200_000
_CONTEXT, _CHUNKS = 256, 4  # as llama.cpp does, the second half of each chunk is scored


def _only_products(code: Code, numbers: Value, rounds: Value) -> None:
    """Twelve chains of the product's own instructions, with no weights to fetch and no scales."""
    exact = [[Variable(code.load(numbers + 64 * (row + n), code.ints)) for n in range(2)] for row in range(6)]
    words = [code.load(numbers + 64 * n, code.ints) for n in range(4)]
    with code.loop(rounds) as number:
        add_byte_products(code, exact, [numbers + (number & 7) * 8 + 64 * row for row in range(6)], words)
    for place, total in enumerate(total for row in exact for total in row):
        code.store(code.scratch + 64 * place, total.value)


def _seconds(fill: Callable[[Program], None]) -> float:
    fill(program := Program(host()))
    began = time.perf_counter()
    program.run()
    return time.perf_counter() - began


def share_of_peak(model: str) -> tuple[float, float]:
    """And that peak in GMAC/s. Each round takes both, and the layers' weights come from memory as in a pass."""
    shape, rng = describe(resolve(model, Part.ALL).settings("config.json")), np.random.default_rng(0)
    attended, keys = shape.heads * shape.head_dim, 2 * shape.kv_heads * shape.head_dim
    sizes = (attended + keys, shape.width), (shape.width, attended), (2 * shape.inner, shape.width)
    matrices = []
    for size in (*sizes, (shape.width, shape.inner)):
        panels = pack(rng.normal(size=size).astype(np.float32), host(), True)
        copies = [np.add(panels, 0, out=aligned(panels.shape, np.uint8)) for _ in range(shape.layers)]
        matrix = Matrix.of_layers(copies, [0] * shape.layers, host())
        matrices.append((matrix, aligned((_TOKENS, matrix.depth)), aligned((_TOKENS, matrix.outputs))))
        matrices[-1][1][:] = rng.normal(size=(_TOKENS, matrix.depth))
    spare, threads = aligned((_TOKENS, 2 * shape.inner)), Program(host()).threads

    def products(program: Program) -> None:
        with program.repeated(range(shape.layers)):
            for matrix, x, out in matrices:
                matrix.multiply(program, x, out, spare)

    work = _TOKENS * shape.layers * sum(matrix.depth * matrix.outputs for matrix, _, _ in matrices)
    most = 32 * threads * _ROUNDS * 12 * 8 * host().lanes
    rates = [
        (work / _seconds(products), most / _seconds(lambda p: p.add(_only_products, 32 * threads, spare, _ROUNDS)))
        for _ in range(15)
    ]
    return float(np.median([ours / peak for ours, peak in rates])), float(np.median([peak for _, peak in rates])) / 1e9


def _log_probabilities(model: Model, tokens: list[int]) -> np.ndarray:
    queries = [LogitsQuery(place, np.empty(0, np.int32), True) for place in range(_CONTEXT // 2, _CONTEXT - 1)]
    (scores,) = model.runtime.run(
        [Extension(sequence := model.runtime.open(None), tokens, chain(len(tokens)), queries)]
    )
    model.runtime.close(sequence)
    logits = np.stack([row for _, row in scores]).astype(np.float64)
    logits -= logits.max(1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(1, keepdims=True))


def text_for_divergence() -> str:
    return "\n".join(f"{row['prompt']} {row['expected']}" for row in records(SNIPS, "examples")[:80])


def our_divergence(model: str) -> float:
    exact, rounded = (load_engine(model, "cpu", dtype).model for dtype in ("float32", "int8"))
    tokens, found = exact.tokenizer.encode(text_for_divergence()), []
    for start in range(0, _CONTEXT * _CHUNKS, _CONTEXT):
        wanted, got = (_log_probabilities(side, tokens[start : start + _CONTEXT]) for side in (exact, rounded))
        found.append((np.exp(wanted) * (wanted - got)).sum(1))
    return float(np.mean(found))


def their_divergence(model: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (text := Path(folder, "text")).write_text(text_for_divergence())
        command = [
            Path(os.environ["LLAMA_SERVER"]).with_name("llama-perplexity"),
            "-f",
            text,
            "-c",
            _CONTEXT,
            *LLAMA_OPTIONS,
        ]
        command += ["--chunks", _CHUNKS, "--kl-divergence-base", Path(folder, "base"), "-m"]
        for options in ([gguf_file(model, "F16")], [gguf_file(model, "Q8_0"), "--kl-divergence"]):
            done = subprocess.run(list(map(str, command + options)), check=True, capture_output=True, text=True)
    return float(re.findall(r"Mean +KLD: +([\d.]+)", done.stdout + done.stderr)[0])


def measure(model: str) -> list[Table]:
    (share, peak), ours, theirs = share_of_peak(model), our_divergence(model), their_divergence(model)
    rows = [
        target(f"the products of a {_TOKENS}-token pass / the integer peak ({peak:.0f} GMAC/s)", share, 0.65),
        target(f"KL from float32 ({ours:.5f}) / that of llama.cpp's Q8_0 from its F16", ours / theirs, 1, False),
    ]
    return [targets(f"Products: {short(model)}", rows)]
