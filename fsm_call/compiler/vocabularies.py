"""Prepare each vocabulary once, and keep it in memory and in the cache."""

import hashlib
import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from fsm_call.compiler.tokens.spelling import token_bytes
from fsm_call.compiler.tokens.tables import check_vocabulary
from fsm_call.compiler.tokens.vocabulary import Vocabulary, VocabularyArrays, prepare
from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.store import cache
from fsm_call.store.files import Damaged, pack, unpack


def vocabulary_of(model: Any) -> Vocabulary:
    """`model` is a hub name, a folder, a tokenizer, or an object with `get_path_to_vocab_file`."""
    if isinstance(model, Vocabulary):
        return model
    if model is None or isinstance(model, str | os.PathLike):
        return vocabulary_in(resolve(model, Part.TOKENIZER).tokenizer_file)
    if hasattr(model, "get_path_to_vocab_file"):
        # Only tokenizer.json says which tokens are control tokens.
        path = getattr(model, "get_path_to_tokenizer_file", model.get_path_to_vocab_file)()
        return vocabulary_in(path)
    backend = getattr(model, "backend_tokenizer", model)
    if hasattr(backend, "to_str"):
        return _of_tokenizer(backend, backend.get_vocab_size(False) + len(backend.get_added_tokens_decoder()))
    if hasattr(model, "get_vocab"):
        return _of_json(json.dumps(model.get_vocab()).encode(), "the tokenizer")
    raise ModelError(f"expected a model name, a folder or a tokenizer, not {type(model).__name__}")


@lru_cache(maxsize=4)
def _of_tokenizer(tokenizer: Any, _size: int) -> Vocabulary:
    """Serialising a tokenizer takes far longer than a compile, and adding tokens is its only usual change."""
    return _of_json(tokenizer.to_str().encode(), "the tokenizer")


def vocabulary_in(file: str | Path) -> Vocabulary:
    """`file` is a tokenizer.json or a vocab.json."""
    path = Path(file)
    try:
        stat = path.stat()
        return _of_file(path.absolute(), stat.st_mtime_ns, stat.st_size)
    except OSError as error:
        raise ModelError(f"{path}: can't be read: {error.strerror}") from None


@lru_cache(maxsize=4)
def _of_file(path: Path, *_version: int) -> Vocabulary:
    return _of_json(path.read_bytes(), str(path))


def _of_json(data: bytes, name: str) -> Vocabulary:
    path = cache.entry_path("vocabularies", hashlib.sha256(data).hexdigest(), cache.compiler_version())
    if (stored := cache.read(path, _from_bytes)) is not None:
        return stored
    try:
        vocabulary = prepare(token_bytes(json.loads(data)))
    except ModelError as error:
        raise ModelError(f"{name}: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ModelError(f"{name}: is not a tokenizer.json or a vocab.json") from None
    cache.write(path, pack(vocabulary.arrays._asdict(), {"format": "fsm-call vocabulary"}))
    return vocabulary


def _from_bytes(data: bytes) -> Vocabulary:
    try:
        arrays = VocabularyArrays(**unpack(data)[0])
        check_vocabulary(arrays)
    except (TypeError, ValueError):
        raise Damaged("its contents are malformed") from None
    return Vocabulary(arrays)
