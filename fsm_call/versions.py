"""Digests of our own source, so that nothing cached outlives the code that made it."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_digest(*paths: Path) -> str:
    """Of these files, and of the Python files in these folders."""
    files = [file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
