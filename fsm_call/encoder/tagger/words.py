"""Cut a request into the words that a span starts and ends at."""

from zlib import crc32

import regex

# Scripts without spaces go by character, and digits part from letters, so that "5min" has a number.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\W\d_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|\d+|\S"
)
CASINGS = 5


def split_words(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The words, and where each starts and ends."""
    found = list(_WORD.finditer(text))
    return [word[0] for word in found], [word.span() for word in found]


def casing(word: str) -> int:
    """Most small encoders fold letter case, though it marks where a name ends."""
    if word.islower():
        return 1
    return 2 if word.istitle() else 3 if word.isupper() else 4 if word.isalpha() else 0


def key_of(text: str) -> int:
    """Words are stored as checksums, since a bundle must not spell out the examples."""
    return crc32(text.encode(errors="replace"))
