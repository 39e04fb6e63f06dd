"""Find out which bytes each token of a tokenizer stands for."""

import json
import re
from typing import Any

from fsm_call.errors import ModelError

# Byte-level BPE writes a printable byte as itself, and numbers the others from U+0100.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = sorted(set(range(256)) - set(_PRINTABLE))
BYTE_OF_CHAR = {chr(byte): byte for byte in _PRINTABLE} | {chr(256 + n): byte for n, byte in enumerate(_OTHERS)}
_MOST_TOKENS = 2_000_000


def token_bytes(document: Any) -> list[bytes]:
    """Read a `tokenizer.json` or a bare `vocab.json`. Control tokens get no bytes, so no state allows them."""
    model = document.get("model")
    if isinstance(model, dict):
        vocab = model["vocab"]
        ids = vocab if isinstance(vocab, dict) else {piece: index for index, (piece, _) in enumerate(vocab)}
        control = {token["id"] for token in document.get("added_tokens") or ()}
        control |= {model.get("unk_id"), ids.get(model.get("unk_token"))}
        byte_level = '"ByteLevel"' in json.dumps([document.get("pre_tokenizer"), document.get("decoder")])
        byte_fallback = model.get("byte_fallback") or '"ByteFallback"' in json.dumps(document.get("decoder"))
        if model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"):
            raise ModelError("the tokenizer is neither byte-level BPE nor SentencePiece")
    else:
        ids = document
        control = {index for piece, index in ids.items() if re.fullmatch(r"<(?!0x..>)\S*[A-Za-z]\S*>", piece)}
        byte_level = "▁" not in ids and " " not in ids
        byte_fallback = not byte_level
    if not 0 <= min(ids.values()) <= max(ids.values()) < _MOST_TOKENS:
        raise ModelError(f"the tokenizer has ids outside 0 to {_MOST_TOKENS:,}")

    tokens = [b""] * (max(ids.values()) + 1)
    for piece, index in ids.items():
        if index in control:
            continue
        if byte_level:
            tokens[index] = bytes(map(BYTE_OF_CHAR.__getitem__, piece)) if BYTE_OF_CHAR.keys() >= set(piece) else b""
        elif byte_fallback and re.fullmatch(r"<0x[0-9A-Fa-f]{2}>", piece):
            tokens[index] = bytes.fromhex(piece[3:5])
        else:
            tokens[index] = piece.replace("▁", " ").encode()
    while tokens and not tokens[-1]:
        tokens.pop()
    if not tokens:
        raise ModelError("the tokenizer has no ordinary tokens")
    return tokens
