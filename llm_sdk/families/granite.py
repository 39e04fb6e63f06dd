"""Granite 4.0's attention-only models: a Llama with four multipliers and a fused MLP."""

from dataclasses import replace

from llm_sdk.families import llama
from llm_sdk.families.architecture import Architecture, Config, LayerNames, Unsupported


def describe(config: Config) -> Architecture:
    if config["num_local_experts"]:
        raise Unsupported("a mixture of experts")
    if not {"attention", "full_attention"}.issuperset(config["layer_types"] or ["mamba"]):
        raise Unsupported("Mamba layers")
    base, has_positions = llama.describe(config), config.get("position_embedding_type") == "rope"
    return replace(
        base,
        inner=config["shared_intermediate_size"],
        attention_scale=config["attention_multiplier"],
        embedding_scale=config["embedding_multiplier"],
        residual_scale=config["residual_multiplier"],
        logit_scale=1 / config["logits_scaling"],
        unrotated_layers=frozenset(() if has_positions else range(base.layers)),
        names=LayerNames(gate_up=("shared_mlp.input_linear",), down=("shared_mlp.output_linear",)),
    )
