"""The votes beside a tagger, with the real encoder and a tagger that has no opinion."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

from fsm_call import Call
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.bases import BASES
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.heads import NEVER
from fsm_call.encoder.tagger.slots import slots_by_schema
from fsm_call.encoder.tagger.spans import Span, best_readings
from fsm_call.encoder.tagger.tagging import Scored, Temperatures
from fsm_call.encoder.tagger.votes import Votes
from fsm_call.encoder.tagger.words import key_of, split_words
from fsm_call.training.alignment import align
from fsm_call.training.cues import fit_cues
from fsm_call.training.votes import fit_votes
from fsm_call.values.evidence import Evidence
from tests.judging.recorded import MOMENT, TEXT, function, tools_of
from tests.support import SETTING

SIGNATURES = tools_of(
    [
        function("add", "Add an event.", "", title=TEXT, start=MOMENT),
        function("move", "Move an event.", "", title=TEXT, start=MOMENT),
        function("bill", "Say how high a bill is.", ""),
        function("weather", "Get the weather.", "", country=TEXT, sky=TEXT | {"description": "Such as zorp or rain."}),
    ]
).outline.signatures
SLOTS = {name: slots_by_schema(signature) for name, signature in SIGNATURES.items()}
TITLES = ("yoga", "piano lesson", "lunch", "haircut")
ASKING = (
    "how much is my {} bill",
    "what do i owe for {}",
    "how high is the {} bill",
    "tell me what my {} bill comes to",
)
SERVICES = ("water", "power", "phone", "gas", "internet", "cable", "heating", "insurance")
EXAMPLES = [
    Example("", prompt, (Call(name, values),))
    for prompt, name, values in [
        *((f"{title} friday at 3pm", "add", {"title": title}) for title in TITLES),
        *((f"{title} is now friday at 3pm", "move", {"title": title}) for title in TITLES),
        *((words.format(service), "bill", {}) for words in ASKING for service in SERVICES),
        *(
            (f"is it {sky} in {c}", "weather", {"sky": sky, "country": c})
            for sky, c in [("sunny", "Peru"), ("wet", "Kenya")]
        ),
    ]
]


def tagged_with(text, name, scores):
    places = split_words(text)[1]
    table = np.triu(np.full((2, len(places), len(places)), -50.0)).transpose(1, 2, 0)
    table[table == 0] = NEVER
    for span, score in scores.items():
        table[span] = score
    return Scored(text, places, None, name, best_readings(table, [False, False]), table, None)


@pytest.fixture(scope="module")
def votes():
    similarity = Similarity(BASES["english"])
    arrays = fit_votes(EXAMPLES, None, SLOTS, similarity, random.Random(0))
    return Votes(arrays, SimpleNamespace(slots=SLOTS, temperatures=Temperatures()), similarity)


@pytest.mark.parametrize(("text", "name"), [("vet tomorrow at 9am", "add"), ("vet is now tomorrow at 9am", "move")])
def test_the_wording_picks_the_function_and_leaves_no_command_its_share(votes, text, name):
    scores = votes.on_functions(Evidence(text, SETTING), np.zeros(len(SLOTS)))
    assert list(SLOTS)[scores.argmax()] == name and np.exp(scores).sum() == pytest.approx(len(SLOTS))


@pytest.mark.parametrize(("word", "key"), [("Portugal", "country"), ("cloudy", "sky"), ("zorp", "sky")])
def test_a_doubtful_text_goes_to_the_parameter_that_it_is_like(votes, word, key):
    scored = tagged_with(text := f"forecast {word}", "weather", {Span(1, 1, 0): 9.0, Span(1, 1, 1): 9.0})
    best = votes.on_spans(Evidence(text, SETTING), scored, SIGNATURES["weather"], None).readings[0]
    assert SLOTS["weather"][best.spans[0].slot].parameter == key


def test_a_text_may_go_to_a_parameter_that_the_tagger_ruled_out(votes):
    scored = tagged_with(text := "forecast zorp", "weather", {Span(1, 1, 0): 1.0})
    best = votes.on_spans(Evidence(text, SETTING), scored, SIGNATURES["weather"], None).readings[0]
    assert [SLOTS["weather"][span.slot].parameter for span in best.spans] == ["sky"]


@pytest.mark.parametrize(
    ("text", "name", "is_typical"),
    [("how much is my electricity bill", "bill", True), ("freeze my card", "bill", False), ("yoga", "add", None)],
)
def test_many_examples_say_what_is_typical(votes, text, name, is_typical):
    assert votes.is_typical(Evidence(text, SETTING), name) is is_typical


def test_there_is_no_vote_while_a_function_has_no_example():
    assert fit_votes(EXAMPLES[:4], None, SLOTS, None, random.Random(0)) == {}


def test_the_neighbours_of_many_examples_tell_two_texts_of_one_kind_apart():
    rng, similarity = random.Random(0), Similarity(BASES["english"])
    (trip,) = tools_of([function("trip", "Plan a trip.", "", a=TEXT, b=TEXT)]).outline.signatures.values()
    slots, towns = {"trip": slots_by_schema(trip)}, ["Oslo", "Lima", "Bonn", "Cork", "Nice", "Graz"]
    examples = [
        Example("", rng.choice([f"from {a} to {b}", f"to {b} from {a}"]), (Call("trip", {"a": a, "b": b}),))
        for a, b in (rng.sample(towns, 2) for _ in range(30))
    ]
    examples.append(Example("", "from Zorpton to Oslo", (Call("trip", {"a": "Zorpton", "b": "Oslo"}),)))
    tagged = [align(example, slots["trip"], trip) for example in examples]
    assert fit_cues(tagged[:12], {"trip": trip}, slots, similarity.encoder, rng) == {}
    arrays = fit_votes(examples, None, slots, similarity, rng)
    arrays |= fit_cues(tagged, {"trip": trip}, slots, similarity.encoder, rng)
    assert [key_of(f"has {town}") in arrays["cues"] for town in ("oslo", "zorpton")] == [True, False]
    votes = Votes(arrays, SimpleNamespace(slots=slots, temperatures=Temperatures()), similarity)
    for text, first in (("from Turin to Leeds", 0), ("to Turin from Leeds", 1)):
        scored = tagged_with(text, "trip", {Span(word, word, slot): 9.0 for word in (1, 3) for slot in (0, 1)})
        assert votes.on_spans(Evidence(text, SETTING), scored, trip, None).readings[0].spans[0].slot == first
