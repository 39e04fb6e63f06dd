"""Where Qwen3-0.6B's weights can't be had: Granite's, padded with zeros to Qwen's sizes.

The two have the same width and depth. So this model costs what Qwen does, in any program, and makes Granite's calls.
"""

import json
import shutil

import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import pad

from benchmarks.outside import DOWNLOADS
from benchmarks.qwen import SHAPE
from benchmarks.workload import REFERENCE
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve

NAME = "Qwen3-0.6B-shape"


def padded_granite() -> str:
    """A Llama, with Granite's multipliers folded into its weights."""
    granite, folder = resolve(REFERENCE, Part.ALL), DOWNLOADS / NAME
    if (folder / "config.json").exists():
        return str(folder)
    config, stored = granite.settings("config.json"), safetensors.torch.load_file(granite.folder / "model.safetensors")
    dim, inner, residual = SHAPE["head_dim"], SHAPE["intermediate_size"], config["residual_multiplier"]

    def heads(weight: Tensor, copies: int = 1) -> Tensor:
        """Every other number of a head of twice the size turns at the same frequency."""
        wide = torch.stack([weight, torch.zeros_like(weight)], 1).view(-1, dim, weight.shape[1])
        return wide.repeat_interleave(copies, 0).flatten(0, 1)

    def rows(weight: Tensor, count: int) -> Tensor:
        return pad(weight, (0, 0, 0, count - len(weight)))

    scale, copies = config["embedding_multiplier"], SHAPE["num_key_value_heads"] // config["num_key_value_heads"]
    weights = {name: weight for name, weight in stored.items() if "layernorm" in name}
    weights["model.embed_tokens.weight"] = rows(stored["model.embed_tokens.weight"] * scale, SHAPE["vocab_size"])
    weights["model.norm.weight"] = stored["model.norm.weight"] / (scale * config["logits_scaling"])
    for start in (f"model.layers.{layer}." for layer in range(SHAPE["num_hidden_layers"])):
        query, key, value, out = (stored[f"{start}self_attn.{name}_proj.weight"] for name in "qkvo")
        gate, up = stored[f"{start}shared_mlp.input_linear.weight"].chunk(2)
        own = {
            "self_attn.q": heads(query * (config["attention_multiplier"] * dim**0.5)),
            "self_attn.k": heads(key, copies),
            "self_attn.v": heads(value, copies),
            "self_attn.o": heads(out.T * residual).T,
            "mlp.gate": rows(gate, inner),
            "mlp.up": rows(up, inner),
            "mlp.down": rows(stored[f"{start}shared_mlp.output_linear.weight"].T * residual, inner).T,
        }
        weights |= {f"{start}{name}_proj.weight": weight.contiguous() for name, weight in own.items()}
    shutil.copytree(
        granite.folder, folder, ignore=shutil.ignore_patterns("*.safetensors", "config.json"), dirs_exist_ok=True
    )
    weights["lm_head.weight"] = weights["model.embed_tokens.weight"].clone()  # as in Qwen's own file
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    kept = ("rope_theta", "rms_norm_eps", "bos_token_id", "eos_token_id", "max_position_embeddings")
    settings = (
        SHAPE | {key: config[key] for key in kept} | {"model_type": "llama", "architectures": ["LlamaForCausalLM"]}
    )
    (folder / "config.json").write_text(json.dumps(settings))
    return str(folder)
