"""Qwen3: a Llama that normalises each head's queries and keys."""

from dataclasses import replace

from llm_sdk.families import llama
from llm_sdk.families.architecture import Architecture, Config, LayerNames


def describe(config: Config) -> Architecture:
    names = LayerNames(qk_norms=("self_attn.q_norm", "self_attn.k_norm"))
    return replace(llama.describe({"head_dim": 128} | config), names=names)
