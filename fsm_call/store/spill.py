"""Arrays that wait in a file with no name, which ends with the process."""

import logging
import mmap
import os
import tempfile
from collections.abc import Hashable
from typing import IO, Any

import numpy as np

from fsm_call.store import cache
from fsm_call.store.files import Arrays
from fsm_call.store.mapped import Named


class Spill:
    def __init__(self, most_bytes: int) -> None:
        """When it is full, it starts over."""
        self._most_bytes, self._process = most_bytes, os.getpid()
        self._file: IO[bytes] | None = None
        self._entries: dict[
            Hashable, tuple[int, int, list[tuple[Any, ...]]]
        ] = {}  # start, size, and each array's place

    def add(self, key: Hashable, arrays: Named) -> None:
        if key in self._entries or not self._most_bytes:
            return
        try:
            # A forked child shares the file's position with its parent.
            if not self._file or self._process != os.getpid() or self._file.tell() > self._most_bytes:
                cache.folder().mkdir(parents=True, exist_ok=True)
                self._file, self._process, self._entries = tempfile.TemporaryFile(dir=cache.folder()), os.getpid(), {}  # noqa: SIM115
            start, places = self._file.tell(), []
            for name, array in arrays:
                places.append((name, array.shape, array.dtype, self._file.tell() - start))
                self._file.write(np.ascontiguousarray(array).data)
            size = self._file.tell() - start
            self._file.write(bytes(-size % mmap.ALLOCATIONGRANULARITY))
            self._file.flush()
            self._entries[key] = start, size, places
        except OSError as error:
            self._most_bytes = 0
            logging.getLogger(__name__).warning(
                "%s: can't hold listings, so they will be read again: %s", cache.folder(), error.strerror
            )

    def get(self, key: Hashable) -> Arrays | None:
        if not self._file or key not in self._entries:
            return None
        start, size, places = self._entries[key]
        data = mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ, offset=start)
        return {name: np.ndarray(shape, dtype, data, place) for name, shape, dtype, place in places}
