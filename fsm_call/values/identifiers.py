"""The names that programs use, as people would write them."""

import re


def spaced(name: str) -> str:
    """An identifier as words."""
    return re.sub(r"[_.\-]+|(?<=[a-z])(?=[A-Z])", " ", name)
