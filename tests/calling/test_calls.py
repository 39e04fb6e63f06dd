import json

import pytest

import fsm_call
from benchmarks.workload import FUNCTIONS
from tests.support import GRANITE, SMOL, one_value, reply_to, retune


@pytest.mark.slow
def test_the_last_turn_chooses_the_function():
    decoder = retune(fsm_call.Decoder(SMOL, dtype="float32"), name_bias=100.0, most=100.0)
    earlier = "Get the weather forecast for the city of Oslo over the coming days, with the temperature in celsius."
    messages = [{"role": "user", "content": earlier}, {"role": "assistant", "content": "It will rain."}] * 2
    messages.append({"role": "user", "content": "Send Ann a message"})
    tools = [{"type": "function", "function": function} for function in FUNCTIONS[:2]]
    reply = reply_to(decoder, messages=messages, tools=tools, tool_choice="required", max_tokens=20)
    assert reply["tool_calls"][0]["function"]["name"] == "send_message"


@pytest.mark.parametrize("text", ["Zürich", "éa, García", "東京 서울", "😀!", 'a\\u00fc "é"\n\x01', "\\é"])
@pytest.mark.parametrize("schema", [{"type": "string"}, {"type": "string", "maxLength": 16}])
def test_a_model_may_spell_any_character_as_an_escape(scripted, text, schema):
    model = scripted(json.dumps({"name": "f", "arguments": {"v": text}}))
    assert fsm_call.Decoder(model).decode(one_value(schema), text).parameters == {"v": text}


def test_an_escape_is_held_to_the_schema(scripted):
    model = scripted(json.dumps({"name": "f", "arguments": {"v": "éü"}}))
    call = fsm_call.Decoder(model, max_tokens=30).decode(one_value({"type": "string", "pattern": "^[^ü]*$"}), "éü")
    assert call.parameters["v"].startswith("é") and "ü" not in call.parameters["v"]


@pytest.mark.slow
def test_granite_keeps_accents_and_reads_dates():
    decoder = fsm_call.Decoder(GRANITE)
    tools = [
        {"name": "get_weather", "description": "Get a city's weather.", "parameters": {"city": {"type": "string"}}}
    ]
    for city in ("Zürich", "Kraków"):
        assert decoder.decode(tools, f"Weather in {city}?").parameters == {"city": city}
    day = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
    assert decoder.extract(day, "Invoice dated 15 March 2023") == {"day": "2023-03-15"}
