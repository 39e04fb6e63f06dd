"""Large arrays in a file that is written piece by piece and then memory-mapped, so that processes share it.

Each array starts on a cache line, which safetensors can't promise. After the last come an index in JSON, the index's
length, and a checksum of all that; those two have 8 bytes each.
"""

import json
import mmap
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import xxhash
from numpy.typing import NDArray

from fsm_call.store.files import Arrays, Damaged

Named = Iterable[tuple[str, NDArray[Any]]]
_LINE, _PIECE = 64, 2**18  # bytes


def write_arrays(file: BinaryIO, key: str, arrays: Named) -> None:
    digest, index = xxhash.xxh3_64(), {}

    def put(data: Any) -> None:
        digest.update(data)
        file.write(data)

    for name, array in arrays:
        index[name] = file.tell(), array.dtype.str, array.shape
        put(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        put(bytes(-file.tell() % _LINE))
    put(text := json.dumps({"key": key, "arrays": index}).encode())
    put(len(text).to_bytes(8, "little"))
    file.write(digest.digest())


def map_arrays(path: Path, key: str) -> Arrays:
    """They are read-only."""
    with path.open("rb") as file:
        if path.stat().st_size < 16:
            raise Damaged("it is truncated")
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        # Pages that were read through the mapping would count as this process's memory, used or not.
        digest, piece = xxhash.xxh3_64(), memoryview(bytearray(_PIECE))
        for left in range(len(data) - 8, 0, -_PIECE):
            digest.update(piece[: file.readinto(piece[:left])])
    if digest.digest() != data[-8:]:
        raise Damaged("its checksum is wrong")
    index = json.loads(bytes(data[-16 - int.from_bytes(data[-16:-8], "little") : -16]))
    if index["key"] != key:
        raise Damaged("it holds another entry")
    return {name: np.ndarray(shape, dtype, data, start) for name, (start, dtype, shape) in index["arrays"].items()}
