import json
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from llm_sdk import Small_LLM_Model, threads
from tests.support import SMOL, tiny_model


def test_the_42_interface(tiny_qwen):
    model = Small_LLM_Model(tiny_qwen, dtype="float32")
    ids = model.encode("Héllo, world! " * 150)
    assert ids.shape[0] == 1 and model.decode(ids[0]) == "Héllo, world! " * 150
    logits = model.get_logits_from_input_ids(ids[0].tolist())
    wanted = AutoModelForCausalLM.from_pretrained(tiny_qwen)(ids, logits_to_keep=1).logits[0, -1].detach().numpy()
    assert type(logits) is list and np.allclose(logits, wanted, atol=2e-3)
    assert json.loads(Path(model.get_path_to_vocab_file()).read_text())["!"] == 0
    assert Path(model.get_path_to_merges_file()).is_file() and Path(model.get_path_to_tokenizer_file()).is_file()


@pytest.mark.parametrize("dtype", ["bfloat16", "int8"])
def test_other_dtypes_stay_close(tiny_qwen, dtype):
    exact, rough = (
        Small_LLM_Model(tiny_qwen, device="cpu", dtype=d).get_logits_from_input_ids([5, 9, 200])
        for d in ("float32", dtype)
    )
    assert 0.97 < np.corrcoef(exact, rough)[0, 1] < 1


@pytest.mark.parametrize("has_kernels", [True, False])
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.1)])
@pytest.mark.parametrize("kind", ["qwen3", "qwen2", "llama"])
def test_a_long_prompt_against_transformers(tmp_path, monkeypatch, kind, dtype, tolerance, has_kernels):
    monkeypatch.setattr(threads, "ARE_REACHABLE", threads.ARE_REACHABLE and has_kernels)
    name, tokens = tiny_model(tmp_path, kind, SMOL), list(range(7, 7000, 23))
    wanted = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)(torch.tensor([tokens])).logits[0, -1]
    found = torch.tensor(Small_LLM_Model(name, device="cpu", dtype=dtype).get_logits_from_input_ids(tokens))
    assert (found - wanted).norm() < tolerance * wanted.norm()


def test_an_absent_device_is_named(tiny_qwen):
    with pytest.raises(ValueError, match="'abacus' is not available"):
        Small_LLM_Model(tiny_qwen, device="abacus")
