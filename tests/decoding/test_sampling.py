import json
from collections import Counter
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import fsm_call
from fsm_call.calling.request import Options, Request
from fsm_call.decoding.sampling import Sampler, Sampling
from fsm_call.decoding.text_stream import TextStream
from tests.support import TOOLS, client_of, one_value, with_logits

CHI_SQUARE = {1: 10.8, 2: 13.8, 3: 16.3, 4: 18.5}  # for p = 0.001, by the degrees of freedom
LOGITS = np.array([2.0, 1.0, 0.5, 0.0, -1.0], np.float32)


def assert_follows(counts, weights):
    expected = sum(counts.values()) * np.array(weights) / sum(weights)
    assert set(counts) <= set(range(len(weights)))
    assert sum((counts[n] - own) ** 2 / own for n, own in enumerate(expected)) < CHI_SQUARE[len(weights) - 1]


def sampled(decoder, functions, count, **options):
    engine = decoder._engine
    tools, every = (
        engine.tools(functions),
        (Options(sampling=Sampling(1.5, seed=(n,)), **options) for n in range(count)),
    )
    return [
        reply.calls[0] for _, reply in engine.run((0, engine.reply(Request.of_prompt("a", tools, o))) for o in every)
    ]


@pytest.mark.parametrize(("options", "kept"), [({}, 5), ({"top_k": 2}, 2), ({"top_p": 0.7}, 3)])
def test_draws_follow_the_softmax(options, kept):
    sampler = Sampler(Sampling(1.5, seed=(0,), **options))
    assert_follows(Counter(sampler.draw(LOGITS) for _ in range(4000)), np.exp(LOGITS[:kept] / 1.5))


@pytest.mark.parametrize("schema", [{"enum": list("abcde")}, {"type": "string", "minLength": 1, "maxLength": 1}])
def test_calls_follow_the_masked_softmax(qwen, qwen_tokens, schema):
    """In a narrow state and in a wide one. The model's favourite token is masked."""
    row = np.full(151_936, -60, np.float32)
    row[[qwen_tokens.index(letter.encode()) for letter in "abcde"]] = LOGITS
    row[qwen_tokens.index(b"\x00")], row[qwen_tokens.index(b' "')] = 20, -30
    calls = sampled(with_logits(Path(qwen), lambda _: row), one_value(schema), 300)
    assert_follows(Counter("abcde".index(call.parameters["v"]) for call in calls), np.exp(LOGITS / 1.5))


@pytest.mark.slow
def test_a_thousand_hot_samples_are_valid(bytes_folder):
    class Noisy:
        encode, decode = staticmethod(lambda text: list(text.encode())), None
        rng = np.random.default_rng(0)

        def get_logits_from_input_ids(self, _):
            return self.rng.normal(size=265)

        def get_path_to_vocab_file(self):
            return f"{bytes_folder}/vocab.json"

    calls = sampled(fsm_call.Decoder(Noisy()), TOOLS[:1], 1000, max_tokens=90)
    validator = jsonschema.Draft202012Validator(TOOLS[0]["parameters"])
    assert all(validator.is_valid(call.parameters) for call in calls)
    assert len({json.dumps(call.parameters) for call in calls}) > 900


def test_a_seed_repeats_and_replies_differ(tiny_qwen):
    def texts(**options):
        body = {"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 4, "n": 2} | options
        return [own["message"]["content"] for own in client.post("/v1/chat/completions", json=body).json()["choices"]]

    with client_of(fsm_call.Decoder(tiny_qwen)) as client:
        first = texts(temperature=1.5, seed=-1)
        assert first == texts(temperature=1.5, seed=-1) != texts(temperature=1.5, seed=2) and first[0] != first[1]
        assert texts() == texts(temperature=0, seed=5) == texts(temperature=2, top_p=0) == texts()[:1] * 2


@pytest.mark.parametrize(
    ("text", "kept"), [(' {"name": 1', ""), ('So {"name": 1', 'So {"name": 1'), ('{"n": 1', '{"n": 1')]
)
def test_an_opening_only_stops_a_stream_at_its_start(text, kept):
    stream = TextStream([], None, '{"name":')
    for char in text:
        stream.stop or stream.add(char.encode())
    stream.finish()
    assert stream.text == kept


@pytest.mark.parametrize("size", [1, 2, 5, 99])
def test_a_stream_ends_at_its_first_stop_however_it_is_cut(size):
    pieces, data = [], " aé <b <c> d".encode()
    stream = TextStream(["d", "<c>"], pieces.append)
    for start in range(0, len(data), size):
        stream.stop or stream.add(data[start : start + size])
    stream.finish()
    assert ("".join(pieces), stream.text, stream.stop) == (" aé <b ", " aé <b ", "<c>")
