"""The cache folder. Losing it, or any entry, only costs time."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from fsm_call.store.files import Damaged, replacing
from fsm_call.versions import source_digest

KINDS = ("compiled", "vocabularies", "prefixes")
_SUFFIX = ".safetensors"
_COMPILER = ("functions", "regex", "schema", "dfa", "tokens")
_log = logging.getLogger(__name__)
Entry = TypeVar("Entry")


def folder() -> Path:
    if named := os.environ.get("FSM_CALL_CACHE"):
        return Path(named)
    import platformdirs

    return platformdirs.user_cache_path("fsm-call")


def compiler_version() -> str:
    package = Path(__file__).parent.parent
    return source_digest(package / "limits.py", *(package / stage for stage in _COMPILER))


def entry_path(kind: str, *key: object) -> Path:
    return folder() / kind / (hashlib.sha256(repr(key).encode()).hexdigest()[:32] + _SUFFIX)


def read(path: Path, parse: Callable[[bytes], Entry]) -> Entry | None:
    try:
        return parse(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (Damaged, OSError) as error:
        _log.warning("%s: rebuilding this cache entry: %s", path, error)
        return None


def write(path: Path, data: bytes) -> bool:
    try:
        with replacing(path) as file:
            file.write(data)
    except OSError as error:
        _warn_once(f"{folder()}: can't write to the cache, so this work will be repeated: {error.strerror}")
        return False
    return True


@cache
def _warn_once(message: str) -> None:
    _log.warning(message)


def entries(kind: str) -> list[tuple[Path, os.stat_result]]:
    """Oldest first. Only files named as ours count, since the folder may hold others."""
    found = []
    for pattern in ("?" * 32 + _SUFFIX, f".*{_SUFFIX}.*.partial"):
        for path in (folder() / kind).glob(pattern):
            with suppress(FileNotFoundError):  # another process may have removed it
                found.append((path, path.stat()))
    return sorted(found, key=lambda entry: entry[1].st_mtime)


def shrink(kind: str, size: int) -> None:
    """Remove the entries that were used longest ago, until the rest fit in `size` bytes."""
    found = entries(kind)
    excess = sum(stat.st_size for _, stat in found) - size
    for path, stat in found:
        if excess > 0 or size == 0:
            path.unlink(missing_ok=True)
            excess -= stat.st_size
