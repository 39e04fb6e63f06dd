"""LFM2 and LFM2.5's dense models: most layers have a gated short convolution, and the others attention."""

from dataclasses import replace

from llm_sdk.families import llama
from llm_sdk.families.architecture import Architecture, Config, LayerNames, Recurrence, Unsupported

_NAMES = LayerNames(
    attention_norm="operator_norm",
    qk_norms=("self_attn.q_layernorm", "self_attn.k_layernorm"),
    out=("self_attn.out_proj",),
    mlp_norm="ffn_norm",
    gate_up=("feed_forward.w1", "feed_forward.w3"),
    down=("feed_forward.w2",),
)


def describe(config: Config) -> Architecture:
    if config.get("conv_bias"):
        raise Unsupported("biases in a convolution")
    renamed = {
        "intermediate_size": _inner(config),
        "rms_norm_eps": config["norm_eps"],
        "tie_word_embeddings": config.get("tie_embedding", config.get("tie_word_embeddings", True)),
    }
    base = llama.describe({"rope_theta": 1e6} | config | renamed)
    every = range(base.layers)
    kinds = config.get("layer_types") or ["conv" * (n not in (config.get("full_attn_idxs") or every)) for n in every]
    layers = tuple(layer for layer, kind in enumerate(kinds) if kind == "conv")
    recurrence = Recurrence(layers, config["conv_L_cache"], base.width, "conv", ("in_proj",), "conv")
    return replace(base, names=_NAMES, final_norm="embedding_norm", recurrence=recurrence if layers else None)


def _inner(config: Config) -> int:
    """The stated width may be that of an MLP without a gate."""
    inner: int = config.get("block_ff_dim") or config["intermediate_size"]
    if not config.get("block_auto_adjust_ff_dim", True):
        return inner
    inner, factor = 2 * inner // 3, config.get("block_ffn_dim_multiplier", 1.0)
    multiple: int = config.get("block_multiple_of", 256)
    return inner if factor is None else -(-int(factor * inner) // multiple) * multiple
