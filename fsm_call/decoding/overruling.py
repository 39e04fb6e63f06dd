"""Tell when the mask changed a value, and not only its spelling.

"35" under a maximum of 30 becomes 30, and that is a change. "Living Room" as the enum's "living_room" is none.
"""

import re

from fsm_call.decoding.loop import Wish
from fsm_call.decoding.scanner import Scalar, punctuation, scalars


def changes_a_value(text: bytes, wish: Wish) -> bool:
    """Whether the model was on its way to another value than the finished `text` has."""
    wished = text[: wish.offset] + wish.text
    for wanted, written in zip(scalars(wished), scalars(text), strict=False):
        if "key" in (wanted.kind, written.kind) and wanted.end > wish.offset:
            break
        ours, theirs = _bare(written), _bare(wanted)
        if wanted.end >= wish.offset and not (ours == theirs if wanted.closed else ours.startswith(theirs)):
            return True
    marks = next((pair for pair in zip(punctuation(wished), punctuation(text), strict=False) if len(set(pair)) > 1), ())
    return set(marks) == set(b",]")  # a list was cut or drawn out


def _bare(scalar: Scalar) -> str:
    text = scalar.text.decode(errors="ignore").casefold()
    return re.sub(r"[_-]", " ", text) if scalar.kind == "string" else text
