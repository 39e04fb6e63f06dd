"""A checkpoint's tensors by name, mapped and in their stored type."""

import safetensors.torch
import torch
from torch import Tensor

from fsm_call.checkpoint.files import Checkpoint


def read_weights(checkpoint: Checkpoint) -> dict[str, Tensor]:
    weights: dict[str, Tensor] = {}
    for path in (checkpoint.folder / file for file in checkpoint.weight_files):
        is_safetensors = path.suffix == ".safetensors"
        weights |= safetensors.torch.load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True)
    return weights
