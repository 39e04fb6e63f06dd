"""Qwen3's tokenizer and shape, without the hub: from ../shared, or from its makers' `qwen-agent` wheel."""

import base64
import json
from functools import cache
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from benchmarks.outside import DOWNLOADS, SHARED, wheel
from fsm_call.compiler.tokens.spelling import BYTE_OF_CHAR
from fsm_call.decoding.prompt.conversation import tool_instruction

LOGITS = 151_936
SHAPE = {
    "model_type": "qwen3",
    "vocab_size": LOGITS,
    "hidden_size": 1024,
    "intermediate_size": 3072,
    "num_hidden_layers": 28,
    "num_attention_heads": 16,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "tie_word_embeddings": True,
    "rope_theta": 1_000_000,
    "eos_token_id": 151_645,
}
_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# The added tokens that matter here, by their place after the 151,643 ordinary ones.
_ADDED = {0: "<|endoftext|>", 1: "<|im_start|>", 2: "<|im_end|>", 14: "<tool_call>", 15: "</tool_call>"}
_ADDED |= {22: "<tool_response>", 23: "</tool_response>", 24: "<think>", 25: "</think>"}


@cache
def folder() -> Path:
    if (SHARED / "qwen3").is_dir():
        return SHARED / "qwen3"
    return from_wheel()


def from_wheel() -> Path:
    path = DOWNLOADS / "qwen3"
    if not (path / "config.json").exists():
        path.mkdir(parents=True, exist_ok=True)
        _tokenizer().save(str(path / "tokenizer.json"))
        settings = {
            "tokenizer_class": "Qwen2Tokenizer",
            "eos_token": _ADDED[2],
            "pad_token": _ADDED[0],
            "unk_token": None,
        }
        (path / "tokenizer_config.json").write_text(json.dumps({**settings, "chat_template": _template()}))
        (path / "config.json").write_text(json.dumps(SHAPE))
    return path


def _tokenizer() -> Any:
    lines = wheel("qwen_agent", "0.0.34").read("qwen_agent/utils/qwen.tiktoken").splitlines()
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    char_of = {byte: char for char, byte in BYTE_OF_CHAR.items()}

    def piece(token: bytes) -> str:
        return "".join(char_of[byte] for byte in token)

    merges = [tuple(map(piece, _halves(token, ranks))) for token in ranks if len(token) > 1]
    tokenizer = Tokenizer(models.BPE({piece(token): rank for token, rank in ranks.items()}, merges))
    tokenizer.normalizer = normalizers.NFC()
    split = pre_tokenizers.Split(Regex(_SPLIT), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    tokenizer.decoder = decoders.ByteLevel()
    added = [_ADDED.get(place, f"<|unused_{place}|>") for place in range(26)]
    tokenizer.add_tokens([AddedToken(text, special=text.startswith("<|"), normalized=False) for text in added])
    return tokenizer


def _halves(token: bytes, ranks: dict[bytes, int]) -> list[bytes]:
    """The last merge that makes a token: apply the earlier ones until two parts are left."""
    parts = [token[place : place + 1] for place in range(len(token))]
    while len(parts) > 2:
        place = min(range(len(parts) - 1), key=lambda at: ranks.get(parts[at] + parts[at + 1], len(ranks)))
        parts[place : place + 2] = [parts[place] + parts[place + 1]]
    return parts


def _template() -> str:
    """Gives the text of Qwen3's template for one request and its calls, with thinking off."""
    before, after = (json.dumps(text) for text in tool_instruction([]).partition("\n</tools>")[::2])
    return (
        "{% set thought = '<think>\\n\\n</think>\\n\\n' %}"
        f"{{% if tools %}}{{{{ '<|im_start|>system\\n' ~ {before} }}}}"
        "{% for tool in tools %}{{ '\\n' }}{{ tool | tojson }}{% endfor %}"
        f"{{{{ '\\n</tools>' }}}}{{{{ {after} ~ '<|im_end|>\\n' }}}}{{% endif %}}"
        "{% for m in messages %}{{ '<|im_start|>' ~ m.role ~ '\\n' }}"
        "{% if m.role == 'assistant' and loop.last %}{{ thought }}{% endif %}{{ m.content }}"
        "{% for call in m.tool_calls or [] %}{{ '' if loop.first else '\\n' }}"
        "{{ '<tool_call>\\n' ~ call.function | tojson ~ '\\n</tool_call>' }}{% endfor %}"
        "{{ '<|im_end|>\\n' }}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' ~ thought }}{% endif %}"
    )
