"""The variations of an example."""

import random

from fsm_call.encoder.tagger.slots import READ, slots_by_schema
from fsm_call.encoder.tagger.spans import Span
from fsm_call.training.alignment import Tagged
from fsm_call.training.inventions import Inventions
from fsm_call.training.phrases import Phrases
from fsm_call.training.variation import Variations
from tests.judging.recorded import TEXT, function, tools_of


def test_a_descriptions_values_are_swapped_in():
    drink = function("brew", "Brew it.", "", drink=TEXT | {"description": "What, such as cocoa or green tea."})
    brew, rng, lexicon = tools_of([drink]).outline.signatures["brew"], random.Random(0), ["word"]
    examples = [Tagged(["brew", "coffee"], "brew", (Span(1, 1, 0),), (READ,))] * 3
    given = {"brew": slots_by_schema(brew)}, {"brew": brew.parameters}, lexicon
    variations = Variations(examples, *given, Phrases("en", rng), Inventions(lexicon, "en", rng), rng)
    varied = [variations.vary(examples[0]) for _ in range(50)]
    values = {" ".join(own.words[own.spans[0].first : own.spans[0].last + 1]) for own in varied}
    assert values == {"coffee", "cocoa", "green tea"}
