import json

import numpy as np
import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import fsm_call
from fsm_call.compiler.vocabularies import vocabulary_of
from tests.support import SMOL, TOOLS, call_text, compile_value

ASCII = [chr(code) for code in range(33, 127)] + ["▁", "▁the", "name", '▁"', "é", "😀"]


def sentencepiece(kind, byte_fallback):
    pieces = ["<unk>", "</s>", *([f"<0x{byte:02X}>" for byte in range(256)] if byte_fallback else []), *ASCII]
    if kind == "unigram":
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0, byte_fallback))
    else:
        tokenizer = Tokenizer(
            models.BPE({p: n for n, p in enumerate(pieces)}, [], unk_token="<unk>", byte_fallback=byte_fallback)
        )
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), *([decoders.ByteFallback()] * byte_fallback), decoders.Fuse()]
    )
    tokenizer.add_special_tokens(["</s>"])
    return tokenizer


@pytest.mark.parametrize("byte_fallback", [True, False])
@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_sentencepiece_never_reaches_a_dead_end(kind, byte_fallback):
    tokenizer, rng = sentencepiece(kind, byte_fallback), np.random.default_rng(0)
    automaton = fsm_call.compile(TOOLS, tokenizer, cache=False)
    for _ in range(40):
        matcher, ids = automaton.matcher(), []
        while not matcher.is_finished:
            ids.append(matcher.select(rng.standard_normal(tokenizer.get_vocab_size(), np.float32)))
        assert automaton.accepts(tokenizer.decode(ids, skip_special_tokens=False)) and min(ids) > 1
    matcher = automaton.matcher()
    assert all(
        map(matcher.advance, tokenizer.encode(call_text({"dish": "é the", "count": 1, "extras": ["é😀"]}, "order")).ids)
    )


def test_a_call_that_the_vocabulary_cannot_spell_is_refused():
    with pytest.raises(fsm_call.InputError, match="can't spell"):
        compile_value({"const": "ß"}, sentencepiece("bpe", False))


def test_a_name_a_tokenizer_and_a_bare_vocab_file_agree(tmp_path):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    (tmp_path / "vocab.json").write_text(json.dumps(tokenizer.get_vocab()))
    assert len({vocabulary_of(model).digest for model in (SMOL, tokenizer, tmp_path)}) == 1
    text = 'a "b" é😀\n'
    assert vocabulary_of(SMOL).text(tokenizer.encode(text)) == text.encode()
