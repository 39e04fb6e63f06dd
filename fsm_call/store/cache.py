"""The cache folder. Losing it, or any entry, only costs time."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, TypeVar

from fsm_call.store.files import Arrays, Damaged, replacing
from fsm_call.store.mapped import Named, map_arrays, write_arrays
from fsm_call.versions import source_digest

KINDS = ("compiled", "vocabularies", "prefixes", "weights", "encoders", "kernels")
_SUFFIX, _MAPPED_SUFFIX = ".safetensors", ".arrays"
shipped: set[Path] = set()  # the caches inside bundles, which are only read
_log = logging.getLogger(__name__)
Entry = TypeVar("Entry")


def folder() -> Path:
    if named := os.environ.get("FSM_CALL_CACHE"):
        return Path(named)
    import platformdirs

    return platformdirs.user_cache_path("fsm-call")


def compiler_version() -> str:
    package = Path(__file__).parent.parent
    return source_digest(package / "limits.py", package / "compiler")


def entry_path(kind: str, *key: object) -> Path:
    return folder() / kind / (hashlib.sha256(repr(key).encode()).hexdigest()[:32] + _SUFFIX)


def read(path: Path, parse: Callable[[bytes], Entry]) -> Entry | None:
    places = [*(other / path.parent.name / path.name for other in shipped), path]
    found = (_opened(place, lambda: parse(place.read_bytes())) for place in places)  # noqa: B023
    return next((entry for entry in found if entry is not None), None)


def _opened(path: Path, load: Callable[[], Entry]) -> Entry | None:
    try:
        return load()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (Damaged, OSError) as error:
        _log.warning("%s: rebuilding this cache entry: %s", path, error)
        return None


def write(path: Path, data: bytes) -> bool:
    return _written(path, lambda file: file.write(data))


def _written(path: Path, fill: Callable[[BinaryIO], object]) -> bool:
    try:
        with replacing(path) as file:
            fill(file)
    except OSError as error:
        _warn_once(f"{folder()}: can't write to the cache, so this work will be repeated: {error.strerror}")
        return False
    return True


def is_mapped(kind: str, key: object) -> bool:
    return os.path.isfile(entry_path(kind, key).with_suffix(_MAPPED_SUFFIX))


def mapped(kind: str, key: object, make: Callable[[], Named], most_bytes: int) -> Arrays:
    """A memory-mapped entry, which is made if need be. Older ones of its kind then make room, down to `most_bytes`."""
    path = entry_path(kind, key).with_suffix(_MAPPED_SUFFIX)
    arrays = _opened(path, lambda: map_arrays(path, path.stem))
    if arrays is None and _written(path, lambda file: write_arrays(file, path.stem, make())):
        arrays = _opened(path, lambda: map_arrays(path, path.stem))
        with suppress(OSError):
            shrink(kind, most_bytes, spare=path)
    with suppress(OSError):  # the folder may be read-only
        os.utime(path)
    return dict(make()) if arrays is None else arrays


@cache
def _warn_once(message: str) -> None:
    _log.warning(message)


def entries(kind: str) -> list[tuple[Path, os.stat_result]]:
    """Oldest first. Only files named as ours count, since the folder may hold others."""
    found = []
    for pattern in [
        form % suffix for suffix in (_SUFFIX, _MAPPED_SUFFIX) for form in ("[0-9a-f]" * 32 + "%s", ".*%s.*.partial")
    ]:
        for path in (folder() / kind).glob(pattern):
            with suppress(FileNotFoundError):  # another process may have removed it
                found.append((path, path.stat()))
    return sorted(found, key=lambda entry: entry[1].st_mtime)


def shrink(kind: str, size: int, spare: Path | None = None) -> None:
    """Remove the entries that were used longest ago, until the rest fit in `size` bytes."""
    found = entries(kind)
    excess = sum(stat.st_size for _, stat in found) - size
    for path, stat in found:
        if (excess > 0 or size == 0) and path != spare:
            with suppress(PermissionError):  # Windows keeps a file that some process has mapped
                path.unlink(missing_ok=True)
                excess -= stat.st_size
