import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModel, AutoTokenizer

import fsm_call
from fsm_call.encoder.scale import fit_scale
from fsm_call.encoder.sentences import Encoder
from fsm_call.encoder.similarity import Similarity
from tests.support import SMOL, write_json

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["Turn on the light", "", "Héllo [SEP] 世界 😀", "long " * 400]


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_against_transformers(tmp_path, caplog, kind):
    name, tokenizer = MINILM if kind == "bert" else str(tmp_path), AutoTokenizer.from_pretrained(MINILM)
    if kind != "bert":
        AutoModel.from_config(AutoConfig.for_model(kind, dim=24, hidden_dim=24, n_layers=1)).save_pretrained(name)
        tokenizer.save_pretrained(name)
    model, options = AutoModel.from_pretrained(name), {"truncation": True, "max_length": 256}
    for text, found, rounded in zip(
        TEXTS, Encoder(name, is_int8=False).embed(TEXTS), Encoder(name).embed(TEXTS), strict=True
    ):
        ids = tokenizer.encode(text, return_tensors="pt", split_special_tokens=True, **options)
        wanted = torch.nn.functional.normalize(model(ids).last_hidden_state.sum(1))[0]
        assert np.allclose(found, wanted.detach().numpy(), atol=1e-5) and rounded @ found > 0.999
    assert ("runs through transformers" in caplog.text) == (kind != "bert")


def test_a_checkpoints_own_pooling_prefixes_and_length(tmp_path):
    model, tokenizer = AutoModel.from_pretrained(MINILM), AutoTokenizer.from_pretrained(MINILM)
    model.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path), (tmp_path / "1_Pooling").mkdir()
    write_json(tmp_path / "1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False})
    write_json(tmp_path / "sentence_bert_config.json", {"max_seq_length": 8})
    write_json(tmp_path / "config_sentence_transformers.json", {"prompts": {"query": "find: "}})
    ids = tokenizer.encode(f"find: {TEXTS[-1]}", return_tensors="pt", truncation=True, max_length=8)
    wanted = torch.nn.functional.normalize(model(ids).last_hidden_state[:, 0]).detach().numpy()
    similarity = Similarity(str(tmp_path))
    similarity.encoder = Encoder(str(tmp_path), is_int8=False)
    assert np.allclose(similarity.embed(TEXTS[-1:]), wanted, atol=1e-5)


def test_a_named_pooling_mode_and_a_dense_layer(tmp_path):
    model, tokenizer, dense = (
        AutoModel.from_pretrained(MINILM),
        AutoTokenizer.from_pretrained(MINILM),
        torch.nn.Linear(384, 8),
    )
    model.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path)
    (tmp_path / "1_Pooling").mkdir(), (tmp_path / "2_Dense").mkdir()
    write_json(tmp_path / "1_Pooling/config.json", {"pooling_mode": "cls"})
    write_json(tmp_path / "2_Dense/config.json", {"activation_function": "torch.nn.modules.activation.Tanh"})
    save_file(
        {f"linear.{name}": weight for name, weight in dense.state_dict().items()},
        tmp_path / "2_Dense/model.safetensors",
    )
    wanted = dense(model(tokenizer.encode(TEXTS[0], return_tensors="pt")).last_hidden_state[:, 0]).tanh()
    assert np.allclose(Encoder(str(tmp_path), is_int8=False).pooled(TEXTS[:1]), wanted.detach().numpy(), atol=1e-4)


def test_a_text_gets_the_same_bits_in_any_batch():
    encoder = Encoder(MINILM)
    assert (encoder.embed(TEXTS * 3)[-4:] == np.concatenate([encoder.embed([text]) for text in TEXTS])).all()


def test_the_scale_leaves_the_shipped_encoder_as_it_is():
    similarity = Similarity(MINILM)
    assert fit_scale(similarity.embed, similarity.embed_descriptions) == pytest.approx((1, 0), abs=0.01)


def test_an_encoder_with_high_cosines_still_declines():
    tools = [
        {"name": "lock_door", "description": "Lock the front door."},
        {"name": "water_plants", "description": "Water the plants in the garden."},
        {"name": "dim_lamp", "description": "Make the lamp darker."},
    ]
    decoder = fsm_call.Decoder(SMOL, encoder="intfloat/e5-small-v2")
    statuses = [decoder.decide(tools, text).status for text in ("lock the door", "translate cat into Welsh")]
    assert statuses == ["call", "not_a_command"]
