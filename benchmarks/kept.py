"""Slow results, kept in .downloads/ under a digest of all that they depend on."""

import hashlib
import json
from typing import Any

from benchmarks.outside import DOWNLOADS


class Kept:
    """`setting` is what all the results share, such as the weights and the libraries' versions."""

    def __init__(self, name: str, *setting: Any) -> None:
        self._path = DOWNLOADS / "kept" / f"{name}-{_digest(setting)}.jsonl"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        lines = self._path.read_text().split("\n")[:-1] if self._path.exists() else []
        self._results = dict(map(json.loads, lines))

    def __contains__(self, key: Any) -> bool:
        return _digest(key) in self._results

    def __getitem__(self, key: Any) -> Any:
        return self._results[_digest(key)]

    def __setitem__(self, key: Any, result: Any) -> None:
        self._results[_digest(key)] = result
        with self._path.open("a") as file:
            file.write(json.dumps([_digest(key), result]) + "\n")


def _digest(key: Any) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:24]
