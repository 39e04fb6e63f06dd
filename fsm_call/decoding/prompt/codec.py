"""Text to a model's tokens, and back. Users' text never becomes a control token."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import Any

from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.prompt.formats import turn_end
from fsm_call.models.checkpoint.template import Template
from fsm_call.models.protocol import TextTokenizer

# While a template runs, such text is held as its UTF-8 in hex, between two noncharacters.
_HELD = re.compile("\ufdd0([0-9a-f]*)\ufdd1")
SLOT = "\ufdd2"  # where the request goes
LIKE_CONTROL = r"<[^<>\s]{1,40}>|\[/?[A-Z_]{3,20}\]"
_PIECE = 4096


class Codec:
    def __init__(self, vocabulary: Vocabulary, tokenizer: TextTokenizer, template: Template) -> None:
        self.vocabulary = vocabulary
        self._encode = tokenizer.encode
        self._added = tokenizer.added or {}
        is_known = tokenizer.added is not None  # or else control tokens are told by their looks, and each ends a reply
        self._ends = tokenizer.end_tokens | self._turn_enders(template) if is_known else None
        controls = sorted((token.content for token in self._added.values() if token.content.strip()), key=len)
        listed = "|".join(map(re.escape, reversed(controls))) if is_known else LIKE_CONTROL
        self._suspect = re.compile("|".join(filter(None, ["[\ufdd0-\ufdd2]", listed])))
        # Added tokens that look like tags, apart from those that end a reply.
        self.controls = {
            token: added.content
            for token, added in self._added.items()
            if token not in (self._ends or ()) and re.fullmatch(LIKE_CONTROL, added.content)
        }
        self.exact = lru_cache(maxsize=20_000)(self._exact)

    def shield(self, value: Any) -> Any:
        """Hide whatever spells a control token, in a string or in all the strings of a JSON value."""
        if isinstance(value, str):
            return self._suspect.sub(self._hold, value)
        if isinstance(value, dict):
            return {self.shield(key): self.shield(inner) for key, inner in value.items()}
        return [self.shield(inner) for inner in value] if isinstance(value, list) else value

    def _hold(self, found: re.Match[str]) -> str:
        is_text = len(found[0]) > 1 and all(self.vocabulary.text([token]) for token in self._ids(found[0]))
        return found[0] if is_text else f"\ufdd0{found[0].encode().hex()}\ufdd1"

    def reply_text(self, token: int) -> bytes | None:
        """What a token adds to a reply in free text; None if it ends the reply."""
        text = self.vocabulary.text([token])
        if self._ends is None:
            return text or None
        if token in self._ends:
            return None
        added = self._added.get(token)
        return text if not added or added.special else str(added.content).replace("▁", " ").encode()

    def _turn_enders(self, template: Template) -> set[int]:
        """The template's own, which a checkpoint's settings may leave out."""
        added = [token for token in self._ids(turn_end(template)) if token in self._added]
        return set([token for token in added if self._added[token].content.strip()][:1])

    def encode(self, text: str) -> list[int]:
        """Tokenise rendered text, spelling what was shielded with ordinary tokens."""
        tokens = []
        for index, piece in enumerate(_HELD.split(text)):
            tokens += self.vocabulary.spell(bytes.fromhex(piece)) if index % 2 else self._ids(piece)
        return tokens

    def exceeds(self, text: str, most: int) -> bool:
        """Whether it has more tokens than that. It goes piece by piece, so that other threads get their turns."""
        counts = accumulate(len(self._ids(text[start : start + _PIECE])) - 1 for start in range(0, len(text), _PIECE))
        return len(text.encode()) > most and any(count > most for count in counts)

    def continuation(self, text: str) -> list[int]:
        """As `encode`, without the space that SentencePiece puts before the start of a text."""
        alone, lead, joined = self.encode(text), self.encode("\n"), self.encode("\n" + text)
        has_space = self.vocabulary.text(alone[:1]).startswith(b" ") and not text.startswith(" ")
        return joined[len(lead) :] if has_space and joined[: len(lead)] == lead else alone

    def _ids(self, text: str) -> list[int]:
        return self._encode(text) if text else []

    def _exact(self, data: bytes) -> tuple[int, ...]:
        """The model's own tokens for these bytes, unless its normaliser would change them."""
        text = self.shield(data.decode(errors="replace"))
        for lead in ("", "\n"):  # SentencePiece puts a space before the start of a text
            tokens = self.encode(lead + text)
            for skipped in range(3 if lead else 1):
                if self.vocabulary.text(tokens[skipped:]) == data and all(
                    self.vocabulary.text([t]) for t in tokens[skipped:]
                ):
                    return tuple(tokens[skipped:])
        return tuple(self.vocabulary.spell(data))
