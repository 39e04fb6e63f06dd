"""An encoder's matrices in 8 bits, in a form that suits any CPU. A bundle stores them so."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.kernels.linear import BLOCK
from fsm_call.models.kernels.matrices import restored_blocks, rounded_blocks

SCALES = ".scales"


def compacted(weights: Mapping[str, NDArray[Any]]) -> Iterator[tuple[str, NDArray[Any]]]:
    """A matrix becomes its blocks, and their scales under a name of their own."""
    for name, weight in weights.items():
        if weight.ndim == 2 and weight.dtype.kind == "f" and len(weight) > 2 and not weight.shape[1] % BLOCK:
            yield from zip(
                (name, name + SCALES),
                rounded_blocks(weight.astype(np.float32).reshape(len(weight), -1, BLOCK)),
                strict=True,
            )
        else:
            yield name, np.array(weight)


class Restored(Mapping[str, NDArray[Any]]):
    """The weights whose names have a prefix, without it, whether they were compacted or not."""

    def __init__(self, stored: Mapping[str, NDArray[Any]], prefix: str = "") -> None:
        self._stored, self._prefix = stored, prefix
        self._names = {name.removeprefix(prefix): None for name in stored if name.startswith(prefix)}

    def __getitem__(self, name: str) -> NDArray[Any]:
        weight = self._stored[self._prefix + name]
        if name + SCALES not in self._names:
            return weight
        return restored_blocks(weight, self._stored[self._prefix + name + SCALES]).reshape(len(weight), -1)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if not name.endswith(SCALES))

    def __len__(self) -> int:
        return sum(1 for _ in self)
