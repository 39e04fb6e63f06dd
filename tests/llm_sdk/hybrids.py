"""Small random hybrids, and transformers' logits for them. As a program, it writes both for a Python without torch."""

import sys
from pathlib import Path

import numpy as np

TEXT = list(range(7, 7000, 23))
SHARED, OTHER = TEXT[:150], TEXT[:90] + TEXT[200:240]
PARENTS = [-1, 0, 1, 2, 2, 3, 4, 4, 1, 6, 8, -1, 9, 11]
TREE = TEXT[250 : 250 + len(PARENTS)]
_DELTA = {
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
    "linear_key_head_dim": 12,
    "linear_value_head_dim": 40,
}
MODELS = {
    "qwen3_5_text": _DELTA | {"num_hidden_layers": 4, "full_attention_interval": 3, "tie_word_embeddings": True},
    "lfm2": {"num_hidden_layers": 4, "full_attn_idxs": [1, 2], "block_multiple_of": 16, "head_dim": 8},
}


def path_to(place):
    return [*path_to(PARENTS[place]), place] if place >= 0 else []


def after(start, place):
    return start + [TREE[step] for step in path_to(place)]


def write(folder, kind):
    """`wanted.npy` has the logits after each token of the tree, for each start, and after one more token."""
    import torch
    from transformers import AutoModelForCausalLM

    from tests.support import SMOL, tiny_model

    model = AutoModelForCausalLM.from_pretrained(tiny_model(folder, kind, SMOL, **MODELS[kind]), dtype=torch.float32)
    with torch.inference_mode():
        wanted = [
            [
                model(torch.tensor([tokens]), use_cache=False, logits_to_keep=1).logits[0, -1].numpy()
                for tokens in [*(after(start, place) for place in range(len(TREE))), after(start, kept) + [5]]
            ]
            for start, kept in STARTS
        ]
    np.save(Path(folder, "wanted.npy"), wanted)


STARTS = [(SHARED, 12), (OTHER, 0), (SHARED, 13), ([], 7), (TEXT[:90], -1)]  # each with the token that comes true

if __name__ == "__main__":
    for name in MODELS:
        write(Path(sys.argv[1], name), name)
