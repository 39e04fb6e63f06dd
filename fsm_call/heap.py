"""The C library's heap."""

import ctypes
import sys


def trim_heap() -> None:
    """Parsing a tokenizer or reading a listing leaves tens of megabytes free, which glibc would keep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
