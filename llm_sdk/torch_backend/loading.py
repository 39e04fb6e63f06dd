"""From a checkpoint of a known family to torch's runtime."""

import torch

from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.weights import Weights
from llm_sdk.backend import Backend, identity
from llm_sdk.families.architecture import Architecture, Unsupported
from llm_sdk.families.tensors import tensors
from llm_sdk.torch_backend.devices import pick_device, pick_dtype
from llm_sdk.torch_backend.network import Network
from llm_sdk.torch_backend.runtime import PackedRuntime, PrefixArrays


def load(checkpoint: Checkpoint, shape: Architecture, device: str, dtype: str | None) -> Backend:
    if shape.recurrence or shape.has_output_gate:
        raise Unsupported("a hybrid's layers in torch")
    place = pick_device(device)
    network = Network(shape, tensors(shape, Weights(checkpoint)), place, pick_dtype(dtype, place))
    return Backend(
        PackedRuntime(network, checkpoint.context),
        lambda tokens: network.embedding[list(tokens)].float().cpu().numpy(),
        PrefixArrays(network, identity(checkpoint, __file__, place.type, network.dtype, torch.__version__)),
    )
