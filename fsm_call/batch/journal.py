"""Results as they finish, so that a run that dies can go on. docs/files.md describes the format."""

import json
import os
import re
import time
import zlib
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from fsm_call import limits
from fsm_call.errors import InputError

FORMAT, VERSION = "fsm-call journal", 2
_SYNC_SECONDS = 2.0  # a power cut loses at most this much; a killed process loses nothing
Row = dict[str, Any]


def journal_path(output: Path) -> Path:
    return output.with_name(output.name + ".journal")


def may_be_journal(path: Path) -> bool:
    """Whether the file is absent, empty, or starts as a journal does, even one that was cut within its first line."""
    if not path.exists():
        return True
    with path.open("rb") as file:
        return bool(re.fullmatch(rb'[0-9a-f]{0,8}|[0-9a-f]{8} (\{"?)?', file.read(11)))


def begun_with(journal: Path, setting: str) -> str | None:
    """The model or the time that a journal was begun with."""
    with suppress(OSError, LookupError, TypeError), journal.open("rb") as file:
        return str(_value(file.readline())["origin"][setting] or "") or None
    return None


def _line(value: Any) -> bytes:
    body = json.dumps(value).encode()
    return b"%08x %b\n" % (zlib.crc32(body), body)


def _value(line: bytes) -> Any:
    """None for a line that is torn or damaged."""
    body = line[9:-1]
    return json.loads(body) if line[:9] + line[-1:] == b"%08x \n" % zlib.crc32(body) else None


def _migrated(header: Any, origin: dict[str, Any]) -> Any:
    """A version 1 header as version 2. What it left open is taken to be as in the run that resumes it."""
    if not isinstance(header, dict) or header.get("version") != 1:
        return header
    stored = dict(header["origin"])
    if stored.get("depth") == 4 and origin.get("depth") == limits.NO_DEPTH:  # it wrote 4 for the default too
        stored["depth"] = limits.NO_DEPTH
    if stored.get("execute") and not stored.get("thresholds"):  # its tools ran without a decision
        stored["thresholds"] = origin.get("thresholds")
    if stored.get("learned"):  # which now stands for its language model too
        stored["model files"] = origin.get("model files")
    stored |= {key: origin.get(key) for key in ("now", "timezone", "locale")}  # it read no dates
    return header | {"version": VERSION, "origin": stored}


def _holds(row: Row, origin: dict[str, Any]) -> bool:
    """Whether a stored row is still right. An unconfirmed destructive call of an earlier release is not."""
    is_unconfirmed = row.get("status") == "call" and row.get("is_destructive") and not row.get("is_confirmed")
    return not is_unconfirmed or bool(origin.get("yes") or origin.get("execute"))


class Journal:
    """Only each row's offset is kept in memory."""

    def __init__(self, file: BinaryIO, name: str, origin: dict[str, Any], count: int, resume: bool) -> None:
        """`origin` is everything that decides the results; a journal with another is refused."""
        self._file = file
        self._offsets = array("q", [-1]) * count
        self._synced = time.monotonic()
        self._end = self._recover(name, origin) if resume else 0
        file.truncate(self._end)
        if not self._end:
            self._append({"format": FORMAT, "version": VERSION, "origin": origin})

    def _recover(self, name: str, origin: dict[str, Any]) -> int:
        self._file.seek(0)
        first = self._file.readline()
        if not first.endswith(b"\n"):  # it died while writing the header
            return 0
        header = _migrated(_value(first), origin)
        if not isinstance(header, dict) or (header.get("format"), header.get("version")) != (FORMAT, VERSION):
            raise InputError(f"{name}: line 1: is not a journal that this version can read; run without --resume")
        if other := [key for key in {**header["origin"], **origin} if header["origin"].get(key) != origin.get(key)]:
            raise InputError(
                f"{name}: was made with other settings ({', '.join(other)}); run without --resume to start over"
            )
        place = end = len(first)
        for line in self._file:
            if (entry := _value(line)) and 0 <= entry["index"] < len(self._offsets) and _holds(entry["row"], origin):
                self._offsets[entry["index"]], end = place, place + len(line)
            place += len(line)
        return end

    def _append(self, value: Any) -> None:
        line = _line(value)
        self._file.seek(self._end)
        self._file.write(line)
        self._file.flush()
        self._end += len(line)
        if time.monotonic() > self._synced + _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def missing(self) -> list[int]:
        return [index for index, offset in enumerate(self._offsets) if offset < 0]

    def add(self, index: int, row: Row, truncated: bool, doubts: str = "") -> None:
        offset = self._end
        self._append({"index": index, "row": row, "truncated": truncated} | ({"doubts": doubts} if doubts else {}))
        self._offsets[index] = offset

    def note(self, index: int, row: Row) -> None:
        """Put a row on the disk at once. It stands, and its prompt counts as done, unless `add` replaces it."""
        self.add(index, row, False)
        os.fsync(self._file.fileno())

    def rows(self) -> Iterator[tuple[Row, bool, str]]:
        """In the order of the input: each row, whether it was cut short, and its doubts."""
        for offset in self._offsets:
            self._file.seek(offset)
            entry = _value(self._file.readline())
            yield entry["row"], entry["truncated"], entry.get("doubts", "")
