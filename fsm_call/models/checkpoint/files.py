"""A folder with one revision of a model."""

import json
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import Any

from fsm_call.errors import ModelError

TOKENIZERS = ("tokenizer.json", "vocab.json")
UNLIMITED = 2**31
POOLING = ("1_Pooling/config.json", "sentence_bert_config.json", "config_sentence_transformers.json")
DENSE = ("2_Dense/config.json", "2_Dense/model.safetensors")  # a layer after the pooling, which few encoders have
WEIGHTS = ("model.safetensors", "pytorch_model.bin")


class Part(Flag):
    """What a command needs of a model."""

    TOKENIZER = auto()
    TEMPLATE = auto()
    WEIGHTS = auto()
    POOLING = auto()  # how a sentence encoder makes one vector of a text
    ALL = TOKENIZER | TEMPLATE | WEIGHTS


@dataclass(frozen=True)
class Checkpoint:
    name: str  # as the user gave it
    folder: Path
    revision: str | None = None  # the hub's commit, or what tells a GGUF file from a changed one
    gguf: Path | None = None  # has the weights

    def has(self, file: str) -> bool:
        return (self.folder / file).is_file()

    def text(self, file: str) -> str:
        try:
            return (self.folder / file).read_text("utf-8-sig")
        except (OSError, ValueError) as error:
            raise ModelError(f"{self.folder / file}: can't be read: {error}") from None

    def settings(self, file: str) -> dict[str, Any]:
        """One of the JSON files; empty if the model has no such file."""
        try:
            return {**json.loads(self.text(file))} if self.has(file) else {}
        except (ValueError, TypeError) as error:
            raise ModelError(f"{self.folder / file}: is no JSON object: {error}") from None

    @property
    def context(self) -> int:
        """The most tokens in a sequence."""
        config = self.settings("config.json")
        return int((config.get("text_config") or config).get("max_position_embeddings") or UNLIMITED)

    @property
    def tokenizer_file(self) -> Path:
        if found := next(filter(self.has, TOKENIZERS), None):
            return self.folder / found
        raise ModelError(f"{self.name}: has no tokenizer.json; transformers' save_pretrained writes one")

    @property
    def weight_files(self) -> list[str]:
        """Those that it should have, by its index if it is in shards."""
        for whole in WEIGHTS:
            if self.has(whole):
                return [whole]
            if shards := self.settings(f"{whole}.index.json").get("weight_map"):
                return sorted(set(shards.values()))
        return [WEIGHTS[0]]

    @property
    def has_weights(self) -> bool:
        return all(map(self.has, self.weight_files))

    @property
    def fingerprint(self) -> str:
        """Changes when the model does: a hub model's commit, or a folder's weights by size and time."""
        files = [path for path in sorted(self.folder.iterdir()) if path.suffix in (".safetensors", ".bin")]
        return self.revision or " ".join(f"{p.name}:{p.stat().st_size}:{p.stat().st_mtime_ns}" for p in files)

    def lacks(self, parts: Part) -> list[str]:
        """The files that a model usually has for these parts, and that aren't here."""
        wanted = [] if any(map(self.has, TOKENIZERS)) else [TOKENIZERS[0]]
        if parts != Part.TOKENIZER:
            wanted += ["config.json", "tokenizer_config.json"]
        if Part.TEMPLATE in parts:
            is_inline = "chat_template" in self.settings("tokenizer_config.json") or self.has("chat_template.json")
            wanted += ["generation_config.json", *["chat_template.jinja"] * (not is_inline)]
        if Part.WEIGHTS in parts:
            wanted += self.weight_files
        if Part.POOLING in parts:
            wanted += POOLING
        return [file for file in wanted if not self.has(file)]
