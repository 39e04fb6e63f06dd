"""Some models spell "ü" as \\u00fc, though an automaton only takes the character itself.

So an escape is held back until it is whole, and its character then goes to the automaton.
"""

import json
import re
from functools import lru_cache

from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.words import spelled

_UNICODE = rb"\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|\\u(?i:(?!d[89a-f])[0-9a-f]{4})"
_SETTLED = re.compile(rb"(?:[^\\]|\\[^u]|%b)*+" % _UNICODE)
_WHOLE = re.compile(rb"(%b)|\\." % _UNICODE)
_ENDINGS = rb"\u0000", rb"\ud800\udc00"
_PART = re.compile(rb"\\|(\\?u)?[0-9a-fA-F]{1,4}[a-z]{0,3}|\\?u")  # letters may follow the digits in one token


def split_escape(text: bytes) -> tuple[bytes, bytes] | None:
    """The text as the automaton spells it, and an escape that is still open at its end. None for a broken one."""
    end = _SETTLED.match(text).end()  # type: ignore[union-attr]
    if (rest := text[end:]) and not any(re.fullmatch(_UNICODE, rest + ending[len(rest) :]) for ending in _ENDINGS):
        return None
    return _WHOLE.sub(_respelled, text[:end]), rest


def _respelled(escape: re.Match[bytes]) -> bytes:
    return spelled(json.loads(b'"%b"' % escape[0])) if escape[1] else escape[0]


@lru_cache(maxsize=4)
def parts_of_escapes(vocabulary: Vocabulary) -> list[int]:
    return [token for token, text in enumerate(vocabulary.tokens) if _PART.fullmatch(text)]


@lru_cache(maxsize=4)
def openers_of_escapes(vocabulary: Vocabulary) -> list[int]:
    """Tokens such as \\ud, which no automaton allows."""
    starts = vocabulary.arrays.data.take(vocabulary.arrays.offsets[:-1], mode="clip")
    alike = [(token, vocabulary.tokens[token]) for token in (starts == ord("\\")).nonzero()[0].tolist()]
    return [token for token, text in alike if re.fullmatch(rb"\\u[a-f]{1,3}", text) and split_escape(text)]
