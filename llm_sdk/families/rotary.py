"""Rotary frequencies, for the kinds of scaling that don't vary with a sequence's length."""

import math

import numpy as np
from numpy.typing import NDArray

from llm_sdk.families.architecture import Config, Rotary, Unsupported


def rotary_of(config: Config, head_dim: int) -> Rotary:
    rope = {"rope_theta": config.get("rope_theta", 1e4)} | (
        config.get("rope_parameters") or config.get("rope_scaling") or {}
    )
    if rope.get("partial_rotary_factor", config.get("partial_rotary_factor", 1)) != 1:
        raise Unsupported("partial rotation")
    kind, scale = rope.get("rope_type", rope.get("type", "default")), 1.0
    frequencies = rope["rope_theta"] ** -(np.arange(0, head_dim, 2) / head_dim)
    trained = rope.get("original_max_position_embeddings") or config.get("max_position_embeddings", 0)
    kept: float | NDArray[np.float64]  # 1 leaves a frequency as it is, and 0 slows it by the whole factor
    if kind in ("default", "linear"):
        kept = float(kind == "default")
    elif kind == "llama3":
        turns = trained * frequencies / (2 * math.pi)
        kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    elif kind == "yarn" and rope.get("factor") and not rope.get("mscale"):
        fast, slow = (
            head_dim / 2 * math.log(trained / (2 * math.pi * turns), rope["rope_theta"])
            for turns in (rope.get("beta_fast") or 32, rope.get("beta_slow") or 1)
        )
        fast, slow = (math.floor(fast), math.ceil(slow)) if rope.get("truncate", True) else (fast, slow)
        kept = np.interp(np.arange(head_dim // 2), [max(fast, 0), min(slow, head_dim - 1)], [1, 0])
        scale = rope.get("attention_factor") or 1 + 0.1 * math.log(max(rope["factor"], 1))
    else:
        raise Unsupported(f"{kind} rotary scaling")
    return Rotary((frequencies * (kept + (1 - kept) / rope.get("factor", 1))).astype(np.float32), scale)
