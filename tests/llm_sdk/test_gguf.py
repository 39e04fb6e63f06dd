"""A small GGUF file with SentencePiece's byte tokens, against transformers on the same weights."""

import json

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

import fsm_call
from fsm_call.compiler.vocabularies import vocabulary_of
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.protocol import Extension, LogitsQuery
from llm_sdk import Small_LLM_Model
from llm_sdk.gguf_backend import loading, runtime
from llm_sdk.gguf_backend.context import Context
from llm_sdk.trees import visibility
from tests.support import TOOLS, is_valid, write_json

pytest.importorskip("llama_cpp", reason="`make test-gguf` builds llama.cpp")
gguf = pytest.importorskip("gguf")

PIECES = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁", *'{}":,ping', "pi", "ng", "ping"]
TEMPLATE = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}<s>assistant:\n"
NAMES = {"input_layernorm": "attn_norm", "post_attention_layernorm": "ffn_norm", "self_attn.o_proj": "attn_output"}
NAMES |= {f"self_attn.{n}_proj": f"attn_{n}" for n in "qkv"} | {
    f"mlp.{n}_proj": f"ffn_{n}" for n in ("gate", "up", "down")
}


@pytest.fixture(scope="module")
def oracle():
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model("llama", vocab_size=len(PIECES), initializer_range=0.1, **shape)
    return AutoModelForCausalLM.from_config(config).requires_grad_(False)


@pytest.fixture(scope="module")
def file(tmp_path_factory, oracle):
    path = tmp_path_factory.mktemp("gguf") / "tiny.gguf"
    writer = gguf.GGUFWriter(path, "llama")
    sizes = {
        "context_length": 8192,
        "embedding_length": 64,
        "feed_forward_length": 64,
        "block_count": 2,
        "head_count": 2,
    }
    tokens = {"tokenizer_model": "llama", "token_list": PIECES, "token_scores": [-1.0] * len(PIECES)}
    tokens |= {"token_types": [2, 3, 3] + [6] * 256 + [1] * (len(PIECES) - 259), "chat_template": TEMPLATE}
    for name, value in (sizes | tokens | {"layer_norm_rms_eps": 1e-6}).items():
        getattr(writer, f"add_{name}")(value)
    weights = {
        name.removeprefix("model.").removesuffix(".weight"): own.numpy() for name, own in oracle.state_dict().items()
    }
    for ours, theirs in {"embed_tokens": "token_embd", "norm": "output_norm", "lm_head": "output"}.items():
        writer.add_tensor(f"{theirs}.weight", weights[ours])
    for layer in range(2):
        for ours, theirs in NAMES.items():
            weight = weights[f"layers.{layer}.{ours}"]
            if theirs in ("attn_q", "attn_k"):  # llama.cpp turns neighbours, and transformers halves
                weight = weight.reshape(2, 2, 16, 64).swapaxes(1, 2).reshape(64, 64)
            writer.add_tensor(f"blk.{layer}.{theirs}.weight", weight)
    writer.write_header_to_file(), writer.write_kv_data_to_file(), writer.write_tensors_to_file(), writer.close()
    return path


def is_close(found, oracle, tokens):
    return np.allclose(found, oracle(torch.tensor([tokens])).logits[0, -1], atol=0.02)


def test_the_vocabulary_and_the_template_come_from_the_file(file):
    assert vocabulary_of(file).tokens[:4] == [b"", b"", b"", b"\0"] and vocabulary_of(file).tokens[259] == b" "
    model = Small_LLM_Model(file)
    assert model.decode(model.encode("ping é😀")).strip() == "ping é😀"
    assert TEMPLATE in json.dumps(resolve(file, Part.ALL).settings("tokenizer_config.json")).replace("\\n", "\n")


@pytest.mark.parametrize("sequences", [256, 6])
def test_trees_in_batches_even_when_sequences_and_cells_run_out(file, oracle, monkeypatch, sequences):
    monkeypatch.setattr("llama_cpp.GGML_TYPE_Q8_0", 1)  # 16-bit keys, so that a wrong cell stands out
    monkeypatch.setattr(runtime, "_FIRST_CELLS", 256)
    monkeypatch.setattr(runtime, "_HEADROOM", 0)
    rng, cache = np.random.default_rng(0), Context(file, False)
    cache.sequences = sequences
    ours, start = runtime.GgufRuntime(cache, 8192, ""), rng.integers(len(PIECES), size=150).tolist()
    first = ours.prefill(start[:100])
    stored = ours.from_arrays(dict(ours.to_arrays(ours.prefill(start, first, 100))), 150)
    opened = {ours.open(prefix): start[:length] for prefix, length in [(None, 0), (first, 100), (stored, 150)] * 2}
    for _ in range(5):
        parents = [int(rng.integers(place)) if place else -1 for place in range(12)]
        paths = [np.flatnonzero(row).tolist() for row in visibility(parents)]
        queries = [LogitsQuery(place, np.empty(0, np.int32), True) for place in range(12)]
        batch = [Extension(own, rng.integers(len(PIECES), size=12).tolist(), parents, queries) for own in opened]
        for (own, tokens, _, _), answers in zip(batch, ours.run(batch), strict=True):
            for path, (_, logits) in zip(paths, answers, strict=True):
                assert is_close(logits, oracle, opened[own] + [tokens[place] for place in path])
            ours.keep(own, path := paths[rng.integers(12)])
            opened[own] += [tokens[place] for place in path]
    assert cache.cells > 256


def test_the_path_of_recurrent_models(file, oracle):
    logits = loading._Recurrent(Context(file, False)).logits
    for tokens, shared in [([5, 6, 7], 2), ([5, 6, 7, 8], 2), ([5, 6, 9], 2), ([9], 0), (list(range(200)), 2)]:
        assert is_close(logits(tokens, shared), oracle, tokens)


def test_the_commands_take_the_file(cli, file):
    assert cli("compile", write_json("f.json", TOOLS), "--model", file, "-o", "f.fsm").exit_code == 0
    done = cli("run", "ping é", "--functions_definition", "f.fsm", "--max-tokens", 60)
    row = json.loads(done.stdout)
    schema = next(tool.get("parameters", {}) for tool in TOOLS if tool["name"] == row["name"])
    assert done.exit_code == 0 and is_valid(schema, json.dumps(row["parameters"]))


def test_bad_files_and_options_are_named(file, tmp_path, capfd):
    (broken := tmp_path / "broken.gguf").write_bytes(file.read_bytes()[:-9999])
    with pytest.raises(fsm_call.ModelError, match="broken.gguf: llama.cpp can't load it: .*(corrupt|incomplete)"):
        fsm_call.Decoder(broken)
    with pytest.raises(fsm_call.InputError, match="the dtype doesn't apply"):
        fsm_call.Decoder(file, dtype="int8")
    assert not capfd.readouterr().err
