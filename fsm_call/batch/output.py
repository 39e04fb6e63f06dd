"""Where results go: a file that is replaced all at once, or standard output."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from fsm_call.batch.journal import Row, journal_path, may_be_journal
from fsm_call.errors import InputError
from fsm_call.store.files import replacing

# JSON may hold these as they are, but terminals obey some, and editors end lines at others.
_RISKY = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def dump(row: object, indent: int | None = None) -> str:
    return _RISKY.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(row, ensure_ascii=False, indent=indent))


@contextmanager
def journal_file(target: str, warn: Callable[[str], None] | None) -> Iterator[tuple[BinaryIO, str]]:
    """The journal of an output. It is removed when the run ends well, or when it holds no result."""
    if target == "-":
        with tempfile.TemporaryFile() as scratch:
            yield scratch, "the journal"
        return
    path = journal_path(Path(target))
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{target}: another run is writing it") from None
    kept = path.with_name(path.name + ".old")
    try:
        if foreign := next((other for other in (path, kept) if not may_be_journal(other)), None):
            raise InputError(f"{foreign}: is in the way, and is no journal; move it, or name another output")
        if warn and path.exists():
            # A run that was started without --resume by mistake should not cost the old one's results.
            path.replace(kept)
            warn(f"warning: starting over; an unfinished run's journal is now {kept}")
        path.touch()
        with path.open("r+b") as file:
            yield file, str(path)
        path.unlink()
        kept.unlink(missing_ok=True)
    finally:
        with suppress(OSError):
            with path.open("rb") as file:
                is_empty = not (file.readline() and file.readline())
            if is_empty and may_be_journal(path):
                path.unlink()
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()


def write_rows(target: str, rows: Iterable[Row], single: bool = False) -> None:
    """JSON Lines if the name says so, and otherwise an array; or with `single`, the one row alone."""
    as_lines = single or Path(target).suffix.lower() in (".jsonl", ".ndjson")
    if target == "-":
        _write(sys.stdout.buffer, rows, as_lines)
        sys.stdout.buffer.flush()
        return
    with replacing(Path(target)) as file:
        _write(file, rows, as_lines)


def _write(file: BinaryIO, rows: Iterable[Row], as_lines: bool) -> None:
    if as_lines:
        file.writelines(f"{dump(row)}\n".encode() for row in rows)
        return
    file.write(b"[")
    file.writelines(f"{',' if index else ''}\n  {dump(row)}".encode() for index, row in enumerate(rows))
    file.write(b"\n]\n")
