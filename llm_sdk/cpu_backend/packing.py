"""A checkpoint's weights in the kernels' layout. They are packed once, and mapped from the cache after that."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.kernels.matrices import pack, padded
from fsm_call.models.kernels.target import Target
from fsm_call.notices import notice
from fsm_call.store import cache
from fsm_call.store.files import Arrays
from llm_sdk.families.architecture import Architecture
from llm_sdk.families.tensors import tensors

_DISK_BYTES = 8 * 2**30


def packed_weights(checkpoint: Checkpoint, shape: Architecture, target: Target, is_int8: bool, key: str) -> Arrays:
    """Under the names of `families.tensors`, padded with zeros to whole blocks."""

    def make() -> Iterator[tuple[str, NDArray[Any]]]:
        from fsm_call.models.checkpoint.weights import Weights

        notice(f"packing the weights of {checkpoint.name} for this CPU, once, into {cache.folder()}")
        for name, array in tensors(shape, Weights(checkpoint)):
            array = np.concatenate([padded(half) for half in np.split(array, 2)]) if "gate_up" in name else array
            yield name, padded(array) if array.ndim == 1 else pack(array, target, is_int8)

    return cache.mapped("weights", key, make, _DISK_BYTES)
