"""A model's tokenizer and chat template. Users' text never becomes a control token."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from fsm_call.tokens.vocabulary import Vocabulary

Message = dict[str, Any]
Renderer = Callable[[list[Message], list[dict[str, Any]] | None], str | None]

# While a template runs, such text is held as its UTF-8 in hex, between two noncharacters.
_HELD = re.compile("\ufdd0([0-9a-f]*)\ufdd1")
SLOT = "\ufdd2"  # where the request goes
_LIKE_CONTROL = r"<[^<>\s]{1,40}>|\[/?[A-Z_]{3,20}\]"


class Language:
    def __init__(
        self,
        vocabulary: Vocabulary,
        encode: Callable[[str], list[int]],
        render: Renderer | None = None,
        controls: list[str] | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self._encode = encode
        self._render = render
        listed = (
            _LIKE_CONTROL if controls is None else "|".join(map(re.escape, sorted(controls, key=len, reverse=True)))
        )
        self._suspect = re.compile("|".join(filter(None, ["[\ufdd0-\ufdd2]", listed])))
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

    def render(self, messages: list[Message], tools: list[dict[str, Any]] | None = None) -> str:
        """The text up to the model's turn: by its own template, or in ChatML."""
        text = self._render(messages, tools) if self._render else None
        turns = (f"<|im_start|>{message['role']}\n{message['content']}<|im_end|>\n" for message in messages)
        return text or "".join(turns) + "<|im_start|>assistant\n"

    def encode(self, text: str) -> list[int]:
        """Tokenise rendered text, spelling what was shielded with ordinary tokens."""
        tokens = []
        for index, piece in enumerate(_HELD.split(text)):
            tokens += self.vocabulary.spell(bytes.fromhex(piece)) if index % 2 else self._ids(piece)
        return tokens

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
