"""A GGUF file as a checkpoint: its settings, template and vocabulary are written out as a model's folder has them."""

import ctypes
import json
import tempfile
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from fsm_call.errors import MissingExtra, ModelError
from fsm_call.models.checkpoint.files import Checkpoint

_errors: list[str] = []  # llama.cpp's, since the last load began
_listeners: list[Any] = []  # C holds no reference
_ERROR_LEVEL = 4


class _Added(NamedTuple):
    content: str
    special: bool


@cache
def library() -> Any:
    """llama.cpp, with its log kept from the terminal."""
    try:
        import llama_cpp
    except ImportError:
        raise MissingExtra("gguf") from None

    def listen(level: int, text: bytes, _: Any) -> None:
        _errors.extend([text.decode(errors="replace").strip()] * (level == _ERROR_LEVEL))

    _listeners.append(llama_cpp.llama_log_callback(listen))
    llama_cpp.llama_log_set(_listeners[-1], None)
    llama_cpp.llama_backend_init()
    return llama_cpp


def open_model(path: Path, **options: Any) -> Any:
    llama, settings = library(), library().llama_model_default_params()
    for name, value in options.items():
        setattr(settings, name, value)
    _errors.clear()
    if not (model := llama.llama_model_load_from_file(bytes(path), settings)):
        raise ModelError(f"{path}: llama.cpp can't load it: {_errors[0] if _errors else 'it is no GGUF model'}")
    return model


class GgufTokenizer:
    def __init__(self, path: Path) -> None:
        llama = self._llama = library()
        model = open_model(path, vocab_only=True)
        self._vocab = vocab = llama.llama_model_get_vocab(model)
        self.size: int = llama.llama_vocab_n_tokens(vocab)
        pieces = [llama.llama_vocab_get_text(vocab, token).decode(errors="replace") for token in range(self.size)]
        kinds = [llama.llama_vocab_get_attr(vocab, token) for token in range(self.size)]
        has_bytes = any(kind & llama.LLAMA_TOKEN_ATTR_BYTE for kind in kinds)
        if not has_bytes and llama.llama_vocab_type(vocab) != llama.LLAMA_VOCAB_TYPE_BPE:
            raise ModelError(f"{path}: the tokenizer is neither byte-level BPE nor SentencePiece with byte tokens")
        hidden = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_UNKNOWN | llama.LLAMA_TOKEN_ATTR_UNUSED
        self.added = {
            token: _Added(pieces[token], bool(kind & hidden))
            for token, kind in enumerate(kinds)
            if kind & (hidden | llama.LLAMA_TOKEN_ATTR_USER_DEFINED)
        }
        self.end_tokens = frozenset(token for token in self.added if llama.llama_vocab_is_eog(vocab, token))

        named = {"bos_token": llama.llama_vocab_bos(vocab), "eos_token": llama.llama_vocab_eos(vocab)}
        templates = {"default": "tokenizer.chat_template", "tool_use": "tokenizer.chat_template.tool_use"}
        context = self._setting(model, f"{self._setting(model, 'general.architecture')}.context_length")
        files = {
            "config.json": {"max_position_embeddings": int(context or 0)},
            "tokenizer_config.json": {
                **{name: pieces[token] for name, token in named.items() if token >= 0},
                "chat_template": [{"name": n, "template": self._setting(model, key)} for n, key in templates.items()],
            },
            "tokenizer.json": {
                "model": {"vocab": {piece: token for token, piece in enumerate(pieces)}},
                "added_tokens": [{"id": token} for token in self.added],
                "decoder": {"type": "ByteFallback" if has_bytes else "ByteLevel"},
            },
        }
        self._scratch = tempfile.TemporaryDirectory(prefix="fsm-call-")
        self.folder = Path(self._scratch.name)
        for name, content in files.items():
            (self.folder / name).write_text(json.dumps(content))

    def _setting(self, model: Any, key: str) -> str:
        """Empty if the file has none."""
        size = self._llama.llama_model_meta_val_str(model, key.encode(), None, 0)
        buffer = ctypes.create_string_buffer(size + 2)
        self._llama.llama_model_meta_val_str(model, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def encode(self, text: str) -> list[int]:
        data = text.encode()
        tokens = (ctypes.c_int32 * (3 * len(data) + 8))()  # SentencePiece may spell a space in three bytes
        return tokens[: self._llama.llama_tokenize(self._vocab, data, len(data), tokens, len(tokens), False, True)]

    def decode(self, tokens: Sequence[int]) -> str:
        buffer, ids = ctypes.create_string_buffer(256 * len(tokens) + 1), (ctypes.c_int32 * len(tokens))(*tokens)
        size = self._llama.llama_detokenize(self._vocab, ids, len(ids), buffer, len(buffer), False, False)
        return buffer.raw[:size].decode(errors="replace")

    def file(self, name: str) -> str:
        if not (self.folder / name).exists():
            raise ModelError(f"a GGUF file has no {name}")
        return str(self.folder / name)


@lru_cache(maxsize=16)
def tokenizer_of(path: Path, _revision: str | None) -> GgufTokenizer:
    return GgufTokenizer(path)


def gguf_checkpoint(name: str, path: Path) -> Checkpoint:
    if not path.is_file():
        raise ModelError(f"{path}: there is no such file")
    revision = f"{path.name}:{path.stat().st_size}:{path.stat().st_mtime_ns}"
    return Checkpoint(name, tokenizer_of(path := path.absolute(), revision).folder, revision, path)
