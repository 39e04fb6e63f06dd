"""Llama, and with the same weights Mistral and Qwen2. The other families start from it."""

from llm_sdk.families.architecture import Architecture, Config, Unsupported
from llm_sdk.families.rotary import rotary_of


def describe(config: Config) -> Architecture:
    if config.get("hidden_act", "silu") != "silu":
        raise Unsupported(f"the activation {config['hidden_act']}")
    if config.get("sliding_window") and config.get("use_sliding_window", config["model_type"] == "mistral"):
        raise Unsupported("a sliding window")
    if config.get("quantization_config"):
        raise Unsupported("quantised weights")
    heads = config["num_attention_heads"]
    head_dim = config.get("head_dim") or config["hidden_size"] // heads
    return Architecture(
        layers=config["num_hidden_layers"],
        width=config["hidden_size"],
        inner=config["intermediate_size"],
        logits=config["vocab_size"],
        heads=heads,
        kv_heads=config.get("num_key_value_heads") or heads,
        head_dim=head_dim,
        epsilon=config["rms_norm_eps"],
        rotary=rotary_of(config, head_dim),
        is_tied=config.get("tie_word_embeddings", False),
        attention_scale=head_dim**-0.5,
    )
