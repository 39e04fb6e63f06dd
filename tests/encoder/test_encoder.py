import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from fsm_call.encoder.sentences import Encoder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["Turn on the light", "", "Héllo [SEP] 世界 😀", "long " * 400]


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_against_transformers(tmp_path, caplog, kind):
    name, tokenizer = MINILM if kind == "bert" else str(tmp_path), AutoTokenizer.from_pretrained(MINILM)
    if kind != "bert":
        AutoModel.from_config(AutoConfig.for_model(kind, dim=24, hidden_dim=24, n_layers=1)).save_pretrained(name)
        tokenizer.save_pretrained(name)
    model, options = AutoModel.from_pretrained(name), {"truncation": True, "max_length": 256}
    for text, found in zip(TEXTS, Encoder(name).embed(TEXTS), strict=True):
        ids = tokenizer.encode(text, return_tensors="pt", split_special_tokens=True, **options)
        wanted = torch.nn.functional.normalize(model(ids).last_hidden_state.sum(1))[0]
        assert np.allclose(found, wanted.detach().numpy(), atol=1e-5)
    assert ("runs through transformers" in caplog.text) == (kind != "bert")
