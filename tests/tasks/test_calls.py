import numpy as np

import fsm_call
from benchmarks.workload import FUNCTIONS
from tests.support import SMOL, call_text, reply_to, retune


def test_the_last_turn_chooses_the_function():
    decoder = retune(fsm_call.Decoder(SMOL, dtype="float32"), name_bias=100.0)
    earlier = "Get the weather forecast for the city of Oslo over the coming days, with the temperature in celsius."
    messages = [{"role": "user", "content": earlier}, {"role": "assistant", "content": "It will rain."}] * 2
    messages.append({"role": "user", "content": "Send Ann a message"})
    tools = [{"type": "function", "function": function} for function in FUNCTIONS[:2]]
    reply = reply_to(decoder, messages=messages, tools=tools, tool_choice="required", max_tokens=20)
    assert reply["tool_calls"][0]["function"]["name"] == "send_message"


def test_a_string_does_not_run_on_over_the_end_of_its_call(scripted):
    model = scripted(call_text({"v": "rock"}).replace('rock"', "rock"), margin=3.0)
    logits, quote = model.get_logits_from_input_ids, model.encode('"')[0]
    model.get_logits_from_input_ids = lambda ids: logits(ids) + (np.arange(151_936) == quote)
    call = fsm_call.Decoder(model).decode([{"name": "f", "parameters": {"v": {"type": "string"}}}], "play rock")
    assert call.parameters == {"v": "rock"}
