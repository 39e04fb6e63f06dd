import numpy as np

import fsm_call
from tests.support import call_text

PLACES = {name: {"type": "string"} for name in ("city", "country", "when")}
PLACES["sky"] = {"type": "string", "description": "What is asked about, such as rain or fog."}
WEATHER = [{"name": "f", "parameters": {"type": "object", "properties": PLACES}}]


def decoder(scripted, *wishes):
    """A model with a margin for each of several calls."""
    texts = [(call_text(arguments), margin) for arguments, margin in wishes]
    texts += [(text.replace(f'{key}": "', f'{key}":"'), margin) for text, margin in texts for key in PLACES]
    models = [scripted(text, margin=margin) for text, margin in dict.fromkeys(texts)]
    sources = [model.get_logits_from_input_ids for model in models]
    models[0].get_logits_from_input_ids = lambda ids: np.max([logits(ids) for logits in sources], 0)
    return fsm_call.Decoder(models[0])


def test_a_value_that_its_description_lists_is_settled_if_the_model_agrees(scripted):
    assert decoder(scripted, ({}, 30), ({"sky": "fog"}, 25)).decode(WEATHER, "any fog").parameters == {"sky": "fog"}
    assert decoder(scripted, ({}, 30), ({"sky": "fog"}, 25)).decode(WEATHER, "what about it").parameters == {}


def test_a_value_goes_to_the_parameter_that_suits_it_best(scripted):
    torn = ({"city": "Peru"}, 30), ({"city": "Lima"}, 29.9), ({"country": "Peru"}, 25)
    assert decoder(scripted, *torn).decode(WEATHER, "in Peru").parameters == {"country": "Peru"}


def test_one_span_fills_one_parameter_and_none_is_invented(scripted):
    found = decoder(scripted, ({"city": "Peru", "country": "Peru", "when": "today"}, 30)).decode(WEATHER, "in Peru")
    assert list(found.parameters.values()) == ["Peru"]
