"""Qwen3.5's dense models: most layers have a gated delta rule, and the others gated attention."""

from dataclasses import replace

import numpy as np

from llm_sdk.families import qwen3
from llm_sdk.families.architecture import Architecture, Config, DeltaRule, Recurrence, Rotary, Unsupported
from llm_sdk.families.rotary import rotary_of


def describe(config: Config) -> Architecture:
    """Of a model that also sees images, the text part. A token's three positions are then one."""
    config = config | config.get("text_config", {})
    rope = {"partial_rotary_factor": config.get("partial_rotary_factor", 0.25)} | (config.get("rope_parameters") or {})
    whole = config | {"rope_parameters": rope | {"partial_rotary_factor": 1}}
    base = qwen3.describe({"head_dim": 256} | whole)
    rotary = rotary_of(whole, turned := int(base.head_dim * rope["partial_rotary_factor"]))
    if rotary.scale != 1 or config.get("attention_bias"):
        raise Unsupported("scaled partial rotation" if rotary.scale != 1 else "biases in gated attention")
    interval = config.get("full_attention_interval", 4)
    kinds = config.get("layer_types") or ["linear_attention" * bool((n + 1) % interval) for n in range(base.layers)]
    sizes = ("num_key_heads", "num_value_heads", "key_head_dim", "value_head_dim")
    delta = DeltaRule(*(config[f"linear_{size}"] for size in sizes))
    recurrence = Recurrence(
        layers=tuple(layer for layer, kind in enumerate(kinds) if kind == "linear_attention"),
        taps=config["linear_conv_kernel_dim"],
        channels=2 * delta.key_heads * delta.key_dim + delta.value_heads * delta.value_dim,
        module="linear_attn",
        inputs=("in_proj_qkv", "in_proj_z", "in_proj_b", "in_proj_a"),
        convolution="conv1d",
        delta=delta,
    )
    return replace(
        base,
        rotary=Rotary(np.pad(rotary.frequencies, (0, (base.head_dim - turned) // 2)), turned=turned),
        norm_offset=1.0,
        has_output_gate=True,
        recurrence=recurrence if recurrence.layers else None,
    )
