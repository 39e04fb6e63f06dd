"""A text as words, without their case and accents."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

_TOKEN = regex.compile(r"\d{1,60}|[\p{Latin}--[ºª]][[\p{Latin}\p{M}]--[ºª]]*|\S", regex.V1)
_APOSTROPHES = str.maketrans('’"', "''")  # a slip of the shift key gives the second
_QUOTED = regex.compile(r"""(?<![0-9])["“„«]([^"“”«»]+)["”“»]|(?<!\S)['‘](\w[^'‘’]*)['’](?!\w)""")


class Token(NamedTuple):
    key: str  # without case and accents
    start: int
    end: int
    is_capitalised: bool = False


@lru_cache(maxsize=20_000)
def _key(word: str) -> str:
    if word.isdecimal() or len(word) == 1 and not word.isalpha() or word in "ºª":
        return word.translate(_APOSTROPHES)
    return "".join(char for char in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(char))


def tokens_of(text: str) -> list[Token]:
    return [Token(_key(found[0]), *found.span(), found[0].istitle()) for found in _TOKEN.finditer(text)]


def keys_of(text: str) -> tuple[str, ...]:
    return tuple(map(_key, _TOKEN.findall(text)))


def quotations(text: str) -> list[tuple[int, int]]:
    """The places of the words between quotation marks. An apostrophe within a word is none, nor is an inch mark."""
    return [found.span(found.lastindex or 0) for found in _QUOTED.finditer(text)]
