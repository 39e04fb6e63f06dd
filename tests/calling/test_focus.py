"""A long list: the model is shown one function whole, and that listing is fed once."""

import pytest

import fsm_call
from benchmarks.workload import FUNCTIONS
from fsm_call.models.runtime import prefixes
from tests.support import retune

TOOLS = [function | {"description": function["description"] + " It answers at once." * 20} for function in FUNCTIONS]


@pytest.mark.parametrize("function", FUNCTIONS[:4], ids=lambda function: function["name"])
def test_the_model_may_take_another_function_than_the_encoder(certain, function):
    tools = [tool | {"parameters": {}} for tool in TOOLS]
    assert certain((function["name"], {})).decode(tools, "Do the usual thing").name == function["name"]


@pytest.mark.parametrize("room", [24 * 2**20, 1])
def test_no_listing_is_fed_twice_even_if_memory_holds_only_one(tiny_qwen, empty_cache, monkeypatch, room):
    monkeypatch.setattr(prefixes, "_LISTING_BYTES", room)
    decoder, fed = retune(fsm_call.Decoder(tiny_qwen, max_tokens=60), short_tokens=100), []
    prompts = ["Set a timer for 5 minutes", "What is the weather in Oslo?"]
    first, runtime = [decoder.decode(TOOLS, prompt) for prompt in prompts], decoder._engine.model.runtime
    prefill = runtime.prefill
    monkeypatch.setattr(
        runtime,
        "prefill",
        lambda tokens, known=None, common=0: fed.append(len(tokens) - common) or prefill(tokens, known, common),
    )
    assert [decoder.decode(TOOLS, prompt) for prompt in prompts] == first and not sum(fed)
