"""Messages and progress, on standard error. Users' text never reaches the terminal as control codes."""

import logging
import sys
import time
import unicodedata


def printable(text: str) -> str:
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in text)


def say(text: str) -> None:
    print(("\r\x1b[K" if sys.stderr.isatty() else "") + printable(text), file=sys.stderr, flush=True)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size_text(size: int) -> str:
    return f"{size / 2**20:.1f} MiB" if size >= 2**20 else f"{size / 2**10:.1f} KiB"


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage() if getattr(record, "is_notice", False) else f"warning: {record.getMessage()}")


class StatusLine:
    """One line that is redrawn on a terminal, and a new line now and then elsewhere."""

    def __init__(self) -> None:
        self._shown = time.monotonic()
        self._is_terminal = sys.stderr.isatty()

    def show(self, text: str, at_once: bool = False) -> None:
        if at_once or time.monotonic() - self._shown > (0.1 if self._is_terminal else 5):
            self._shown = time.monotonic()
            print(f"\r\x1b[K{text}" if self._is_terminal else f"{text}\n", end="", file=sys.stderr, flush=True)


class Progress:
    """The pace counts from the first result, since loading a model says nothing of the time left."""

    def __init__(self, total: int, done: int = 0) -> None:
        self._total, self._first, self._done = total, done + 1, done
        self._started, self._line = 0.0, StatusLine()

    def tick(self) -> None:
        self._done += 1
        now = time.monotonic()
        if self._done == self._first:
            self._started = now
        if self._total > 1:
            left = (now - self._started) / max(self._done - self._first, 1) * (self._total - self._done)
            estimate = f", about {left:.0f} s left" if left else ""
            self._line.show(f"{self._done:,}/{self._total:,} prompts{estimate}", at_once=self._done == self._total)
