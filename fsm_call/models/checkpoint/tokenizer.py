"""A checkpoint's text to tokens, and what its added tokens stand for."""

import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import tokenizers

from fsm_call.errors import ModelError, needing
from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.gguf import GgufTokenizer, tokenizer_of


class Tokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.backend = _load(checkpoint)
        self.backend.no_truncation()
        self.backend.no_padding()
        self._checkpoint = checkpoint
        # Some are only listed here, in the order of their ids.
        listed = checkpoint.settings("tokenizer_config.json").get("added_tokens_decoder", {})
        for _, token in sorted((int(number), token) for number, token in listed.items()):
            if self.backend.token_to_id(token["content"]) is None:
                self.backend.add_tokens([tokenizers.AddedToken(**token)])
        self.size: int = self.backend.get_vocab_size(False)
        self.added: dict[int, Any] = self.backend.get_added_tokens_decoder()

    def encode(self, text: str) -> list[int]:
        """With no special tokens added."""
        tokens: list[int] = self.backend.encode(text, add_special_tokens=False).ids
        return tokens

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self.backend.decode(list(tokens), skip_special_tokens=True))

    def file(self, name: str) -> str:
        """The path of tokenizer.json, vocab.json or merges.txt. One that the checkpoint lacks is written out."""
        return str((self._checkpoint.folder if self._checkpoint.has(name) else self._written) / name)

    @cached_property
    def _written(self) -> Path:
        self._scratch = tempfile.TemporaryDirectory()
        self.backend.save(f"{self._scratch.name}/tokenizer.json")
        self.backend.model.save(self._scratch.name)
        return Path(self._scratch.name)

    @property
    def end_tokens(self) -> frozenset[int]:
        """Those that the checkpoint's settings name."""
        found = [self.backend.token_to_id(special_tokens(self._checkpoint).get("eos_token", ""))]
        for file in ("generation_config.json", "config.json"):
            listed = self._checkpoint.settings(file).get("eos_token_id")
            found += listed if isinstance(listed, list) else [listed]
        return frozenset(token for token in found if token is not None)


def load_tokenizer(checkpoint: Checkpoint) -> Tokenizer | GgufTokenizer:
    return tokenizer_of(checkpoint.gguf, checkpoint.revision) if checkpoint.gguf else Tokenizer(checkpoint)


def special_tokens(checkpoint: Checkpoint) -> dict[str, str]:
    """The spellings of `bos_token`, `eos_token` and the like."""
    settings = checkpoint.settings("special_tokens_map.json") | checkpoint.settings("tokenizer_config.json")
    named = {key: value.get("content") if isinstance(value, dict) else value for key, value in settings.items()}
    return {key: value for key, value in named.items() if key.endswith("_token") and isinstance(value, str)}


def _load(checkpoint: Checkpoint) -> Any:
    try:
        if checkpoint.has("tokenizer.json"):
            return tokenizers.Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
        with needing("torch", "a tokenizer with no tokenizer.json"):
            from transformers import AutoTokenizer  # it converts the older formats

        return AutoTokenizer.from_pretrained(checkpoint.folder).backend_tokenizer
    except Exception as error:  # both libraries raise many kinds
        raise ModelError.loading(checkpoint.name, "tokenizer", error) from error
