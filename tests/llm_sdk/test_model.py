import json
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoModelForCausalLM

from llm_sdk import Small_LLM_Model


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


def test_an_absent_device_is_named(tiny_qwen):
    with pytest.raises(ValueError, match="'abacus' is not available"):
        Small_LLM_Model(tiny_qwen, device="abacus")
