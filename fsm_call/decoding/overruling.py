"""Tell when the mask changed a value, and not only its spelling.

"35" under a maximum of 30 becomes 30, and that is a change. "Living Room" as the enum's "living_room" is none.
"""

import re

from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.constraint import Move
from fsm_call.decoding.dfa_constraint import DfaChoice
from fsm_call.decoding.loop import Output, Wish
from fsm_call.decoding.scanner import Scalar, punctuation, scalars
from fsm_call.decoding.scoring import Favourites, Path
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced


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
    return re.sub(r"[ _-]", "", text) if scalar.kind == "string" and not re.search(r"\d", text) else text


def forced_ending(output: Output, move: Move, vocabulary: Vocabulary, request: Evidence) -> int:
    """How many bytes of a move reach the end of a value or list that its forced run closes; 0 if there is none.

    The model may have wanted to go on there, and the loop never sees the logits inside a forced run.
    """
    if not output.picks:
        return 0
    choice, offset, _, pick = output.picks[-1]
    text, start = output.text + move.text, offset + len(vocabulary.text([pick.token]))
    if not re.search(rb'[",\]}]', text[start:]):
        return 0
    if b"]" in punctuation(text)[len(punctuation(text[:start])) :]:
        return text.rindex(b"]") + 1 - offset
    for value in scalars(text)[::-1]:
        if not value.closed or len(value.path) < 2 or value.end < start + (value.kind == "string"):
            continue
        if value.kind == "number":
            return value.end + 1 - offset
        # A listed value that the request spells is the one that was meant.
        is_listed = isinstance(choice, DfaChoice) and not choice.wide
        if value.kind == "string" and not (is_listed and request.find(spaced(value.text.decode(errors="ignore")))):
            return value.end - offset
    return 0


def wishes_along(tokens: Path, favourites: Favourites, offset: int, vocabulary: Vocabulary) -> list[Wish]:
    """Where the model would have left a move's forced run, which starts after its first token."""
    return [
        Wish(offset + len(vocabulary.text(tokens[:count])), vocabulary.text([favourite]))
        for count in range(1, len(tokens))
        if (favourite := favourites[tokens[:count]]) not in (None, tokens[count])
    ]
