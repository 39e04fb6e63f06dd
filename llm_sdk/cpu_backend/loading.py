"""From a checkpoint of a known family to the CPU's runtime."""

from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.kernels import target as targets
from fsm_call.models.kernels.attention import LARGEST_DIM
from fsm_call.models.kernels.recurrence import LARGEST_STATE
from llm_sdk.backend import Backend, identity
from llm_sdk.cpu_backend.kv_cache import Pages
from llm_sdk.cpu_backend.network import Network
from llm_sdk.cpu_backend.packing import packed_weights
from llm_sdk.cpu_backend.runtime import CpuRuntime
from llm_sdk.cpu_backend.states import States
from llm_sdk.families.architecture import Architecture, Unsupported


def load(checkpoint: Checkpoint, shape: Architecture, is_int8: bool) -> Backend:
    if shape.head_dim > LARGEST_DIM:
        raise Unsupported(f"heads of more than {LARGEST_DIM} numbers")
    if not shape.attention_layers:
        raise Unsupported("a model with no attention")
    if (delta := shape.recurrence and shape.recurrence.delta) and delta.key_dim * delta.value_dim > LARGEST_STATE:
        raise Unsupported(f"recurrent heads of more than {LARGEST_STATE} numbers")
    target = targets.host()
    key = identity(checkpoint, __file__, target.layout, is_int8)
    weights = packed_weights(checkpoint, shape, target, is_int8, key)
    states = States(shape.recurrence, target) if shape.recurrence else None
    pages = Pages(shape, is_int8, key, sum(part.nbytes for part in states.empty) if states else 0)
    network = Network(shape, weights, pages, target)
    return Backend(CpuRuntime(network, pages, states, checkpoint.context), network.embedding.rows, pages)
