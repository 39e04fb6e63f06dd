"""Checksummed safetensors files, and replacing a file all at once."""

import filecmp
import hashlib
import json
import mmap
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from fsm_call.errors import InputError

Arrays = dict[str, NDArray[Any]]


class Damaged(Exception):
    """A stored file is not what was written."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file so that a reader, or a crash, finds the whole old one or the whole new one."""
    path = path.resolve()  # keep a symbolic link
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def updating_folder(path: Path, own: Collection[str], index: str) -> Iterator[Path]:
    """A scratch folder whose files, once all are written, take the place of the `own` ones in `path`.

    Every other file there stays. The `index` moves last, since it says what the folder holds.
    """
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=f".{path.name[:100]}.", suffix=".partial", dir=path.parent) as scratch:
        yield Path(scratch)
        names = files_in(Path(scratch))
        for name in set(names) - set(own):
            # An equal file is what an interrupted update left.
            if os.path.lexists(path / name) and not filecmp.cmp(path / name, Path(scratch, name), shallow=False):
                raise InputError(f"{path / name}: would be replaced, and fsm-call didn't write it; move it away")
        for name in sorted(names, key=index.__eq__):
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(scratch, name), path / name)
    for name in set(own) - set(names):
        (path / name).unlink(missing_ok=True)


def files_in(folder: Path) -> list[str]:
    """The relative paths of all files under a folder."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def check_writable(target: str, inputs: Iterable[str | None]) -> None:
    """Refuse now what would otherwise fail, or destroy an input, after the work is done."""
    path = Path(target)
    try:
        if path.is_dir() or target.endswith(("/", os.sep)):
            raise InputError(f"{target}: is a folder; name a file")
        if path.exists() and any(source and os.path.exists(source) and path.samefile(source) for source in inputs):
            raise InputError(f"{target}: is one of the inputs; name another output")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"{target}: can't be written: it is read-only, or no regular file")
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise InputError(f"{target}: can't be written: {error.strerror}") from None


class StoredArrays(Mapping[str, NDArray[Any]]):
    """Those of a file that `pack` wrote. Each is mapped when it is asked for, so that few are in memory at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with safetensors.safe_open(path, "numpy") as file:  # it checks the offsets and the sizes
                metadata = dict(file.metadata())
            with path.open("rb") as raw:
                self._index = json.loads(raw.read(int.from_bytes(raw.read(8), "little")))
                self._start = raw.tell()
            del self._index["__metadata__"]
            is_whole = metadata.pop("checksum") == checksum(self, metadata)
        except (safetensors.SafetensorError, ValueError, KeyError, TypeError):
            raise Damaged("it is truncated, or its header is broken") from None
        if not is_whole:
            raise Damaged("its checksum is wrong")

    def __getitem__(self, name: str) -> NDArray[Any]:
        entry = self._index[name]
        with self._path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        dtype = f"{entry['dtype'][0].lower()}{int(entry['dtype'][1:]) // 8}"
        return np.ndarray(entry["shape"], dtype, data, self._start + entry["data_offsets"][0])

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)


def checksum(arrays: Mapping[str, NDArray[Any]], metadata: Mapping[str, str]) -> str:
    names = sorted(arrays)
    layout = [[name, (array := arrays[name]).dtype.str, array.shape] for name in names]
    digest = hashlib.sha256(json.dumps([metadata, layout], sort_keys=True).encode())
    for name in names:
        digest.update(arrays[name].reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def pack(arrays: Arrays, metadata: Mapping[str, str]) -> bytes:
    arrays = {name: np.require(array, requirements="C") for name, array in arrays.items()}  # or it saves raw memory
    return safetensors.numpy.save(arrays, {**metadata, "checksum": checksum(arrays, metadata)})


def unpack(data: bytes) -> tuple[Arrays, dict[str, str]]:
    try:
        arrays = safetensors.numpy.load(data)
        metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
        stated = metadata.pop("checksum")
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, AttributeError):
        raise Damaged("it is truncated, or its header is broken") from None
    if stated != checksum(arrays, metadata):
        raise Damaged("its checksum is wrong")
    return {name: np.require(array, requirements=["C", "A", "W"]) for name, array in arrays.items()}, metadata


def is_packed(start: bytes) -> bool:
    """Whether the first bytes of a file are safetensors' and not text's: a 64-bit length has zeros."""
    return start[5:8] == b"\0\0\0" or (start[8:10] == b'{"' and b"\0\0\0" in start[:8])
