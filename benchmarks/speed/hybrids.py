"""One pass of Qwen3.5 and of LFM2.5 beside llama.cpp's Q8_0, with random weights in their real shapes."""

import statistics
import time
from typing import Any

import httpx
import numpy as np

from benchmarks.outside import DOWNLOADS
from benchmarks.report import Table
from benchmarks.servers import gguf_file, llama_server
from benchmarks.workload import REFERENCE
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.protocol import Extension, LogitsQuery, Runtime
from llm_sdk.loading import load_model
from llm_sdk.trees import chain

_TOKENS, _STEPS, _ROUNDS = list(range(1000, 1064)), 16, 9
_QWEN = {"hidden_size": 1024, "intermediate_size": 3584, "num_hidden_layers": 24, "vocab_size": 248_320}
_QWEN |= {"num_attention_heads": 8, "num_key_value_heads": 2, "linear_num_value_heads": 16, "tie_word_embeddings": True}
_LFM = {"hidden_size": 1024, "intermediate_size": 6656, "num_hidden_layers": 16, "vocab_size": 65_536}
_LFM |= {"num_attention_heads": 16, "num_key_value_heads": 8}
# Each with a tokenizer that fits into its vocabulary.
SHAPES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "Qwen3.5-0.8B": ("qwen3_5_text", REFERENCE, _QWEN),
    "LFM2.5-350M": ("lfm2", "HuggingFaceTB/SmolLM2-135M-Instruct", _LFM | {"full_attn_idxs": [2, 5, 8, 10, 12, 14]}),
}


def random_model(name: str) -> str:
    if not ((folder := DOWNLOADS / f"{name}-shape") / "config.json").exists():
        import torch
        from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

        kind, tokenizer, settings = SHAPES[name]
        AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
        config = AutoConfig.for_model(kind, **settings)
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    return str(folder)


def _ours(runtime: Runtime) -> tuple[float, float]:
    """Milliseconds for the long pass and for a step, each with all the logits of its last token, and its state kept."""
    sequence, seconds = runtime.open(None), []
    for tokens in [_TOKENS, *[_TOKENS[:1]] * _STEPS]:
        began, query = time.perf_counter(), LogitsQuery(len(tokens) - 1, np.empty(0, np.int32), True)
        runtime.run([Extension(sequence, tokens, chain(len(tokens)), [query])])
        runtime.keep(sequence, range(len(tokens)))
        seconds.append(time.perf_counter() - began)
    runtime.close(sequence)
    return 1000 * seconds[0], 1000 * statistics.mean(seconds[1:])


def _theirs(url: str) -> tuple[float, float]:
    """By the server's own clock. Its first token comes with the long pass."""
    body = {"prompt": _TOKENS, "n_predict": _STEPS + 1, "cache_prompt": False, "top_k": 1, "ignore_eos": True}
    timings = httpx.post(url.replace("/v1", "/completion"), json=body, timeout=600).json()["timings"]
    return timings["prompt_ms"], timings["predicted_ms"] / (timings["predicted_n"] - 1)


def measure() -> list[Table]:
    rows = []
    for name in SHAPES:
        runtime = load_model(resolve(folder := random_model(name), Part.ALL), "cpu", None).runtime
        file = gguf_file(folder, "Q8_0", *["--no-mtp"] * name.startswith("Qwen"))  # it has no layer for drafts
        with llama_server(file, 1, 512, "--ctx-checkpoints", "0", "--cache-ram", "0") as server:
            theirs, ours = np.median([(_theirs(server.url), _ours(runtime)) for _ in range(_ROUNDS)], 0).tolist()
        rows += [[name, size, *pair, pair[0] / pair[1]] for size, *pair in zip((64, 1), theirs, ours, strict=True)]
    return [Table("Hybrids", ["shape", "tokens", "llama.cpp, ms", "fsm-call, ms", "its time / ours"], rows)]
