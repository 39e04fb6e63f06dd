"""Each family against transformers' logits."""

from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM

import fsm_call
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.weights import Weights
from llm_sdk import Small_LLM_Model
from llm_sdk.families import describe
from llm_sdk.families.tensors import tensors
from tests.support import GRANITE, SMOL, TORCH_CPU, tiny_model

pytestmark = pytest.mark.slow

TOKENS = list(range(7, 7000, 23))
_GRANITE = {"num_local_experts": 0, "layer_types": ["attention"] * 2, "shared_intermediate_size": 48}
_GRANITE |= {
    "embedding_multiplier": 3.0,
    "residual_multiplier": 0.4,
    "attention_multiplier": 0.1,
    "logits_scaling": 3.0,
}
_GRANITE |= {"mamba_n_heads": 4, "head_dim": 8}
_SCALED = {"factor": 8.0, "original_max_position_embeddings": 256, "rope_theta": 500.0}
FAMILIES = [
    ("qwen3", {}),
    ("qwen2", {}),
    ("llama", {}),
    ("granitemoehybrid", _GRANITE | {"position_embedding_type": "rope", "tie_word_embeddings": True}),
    ("smollm3", {"no_rope_layer_interval": 2, "pad_token_id": 0}),
]
VARIANTS = [
    ("granitemoehybrid", _GRANITE | {"position_embedding_type": "nope"}),
    ("mistral", {"sliding_window": None}),
    ("llama", {"rope_parameters": {"rope_type": "linear", "factor": 4.0, "rope_theta": 500.0}}),
    ("llama", {"rope_parameters": {"rope_type": "llama3", "low_freq_factor": 1.0, "high_freq_factor": 4.0, **_SCALED}}),
    ("qwen3", {"rope_parameters": {"rope_type": "yarn", **_SCALED}}),
]


def error(name, dtype, device="cpu"):
    wanted = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)(torch.tensor([TOKENS]), logits_to_keep=1)
    found = torch.tensor(Small_LLM_Model(name, device=device, dtype=dtype).get_logits_from_input_ids(TOKENS))
    return (found - wanted.logits[0, -1]).norm() / wanted.logits.norm()


@pytest.mark.parametrize(("kind", "settings"), FAMILIES)
def test_a_long_prompt(tmp_path, caplog, kind, settings):
    name = tiny_model(tmp_path, kind, SMOL, **settings)
    assert error(name, "float32") < 1e-4 and error(name, "float32", TORCH_CPU) < 1e-4
    assert error(name, "int8") < 0.15 and error(name, "bfloat16") < 0.1 and "slow path" not in caplog.text


def test_weights_that_do_not_fit_their_config_never_reach_a_kernel(tmp_path):
    config = Path(tiny_model(tmp_path, "llama", SMOL), "config.json")
    config.write_text(config.read_text().replace('"num_key_value_heads": 2', '"num_key_value_heads": 4'))
    with pytest.raises(fsm_call.ModelError, match=r"its weights for 0.qkv are \(128, 32\)"):
        fsm_call.Decoder(tmp_path, device="cpu")


@pytest.mark.parametrize(("kind", "settings"), VARIANTS)
def test_positions_of_other_kinds(tmp_path, caplog, kind, settings):
    assert error(tiny_model(tmp_path, kind, SMOL, **settings), "float32") < 1e-4 and "slow path" not in caplog.text


def test_the_slow_path_is_announced_and_keeps_its_frequencies(tmp_path, caplog):
    name = tiny_model(tmp_path, "mistral", SMOL, sliding_window=1000)
    assert (
        error(name, "float32") < 1e-4 and "slow path, one pass a token: the fast one can't run a sliding" in caplog.text
    )
    tokens = TOKENS * 6
    rough = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)(torch.tensor([tokens]), logits_to_keep=1)
    found = Small_LLM_Model(name, device="cpu", dtype="bfloat16").get_logits_from_input_ids(tokens)
    assert (torch.tensor(found) - rough.logits[0, -1]).norm() < 0.01 * rough.logits.norm()


def test_granite_gives_transformers_tokens(caplog):
    ours = Small_LLM_Model(GRANITE, device="cpu", dtype="float32")
    tokens = ours.encode("The three largest cities of Norway are")
    model = AutoModelForCausalLM.from_pretrained(GRANITE, dtype=torch.float32)
    wanted = model.generate(tokens, max_new_tokens=8, do_sample=False)[0].tolist()
    for length in range(tokens.shape[1], len(wanted)):
        assert torch.tensor(ours.get_logits_from_input_ids(wanted[:length])).argmax() == wanted[length]
    assert "slow path" not in caplog.text


@pytest.mark.parametrize("shift", [0, 1])
def test_a_head_that_repeats_the_embedding_is_kept_once(tmp_path, shift):
    checkpoint = resolve(tiny_model(tmp_path, "qwen3", SMOL, tie_word_embeddings=True), Part.ALL)
    stored = dict(Weights(checkpoint))
    stored["lm_head.weight"] = stored["model.embed_tokens.weight"] + shift
    assert ("head" in dict(tensors(describe(checkpoint.settings("config.json")), stored))) == bool(shift)
