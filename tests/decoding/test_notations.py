"""Calls in Qwen3.5's and LFM2.5's syntax, against their templates and against jsonschema."""

import json
import random
from itertools import chain

import numpy as np
import pytest
from jsonschema import Draft202012Validator

import fsm_call
from benchmarks.automaton.schemas import SETS, cases
from benchmarks.outside import spread
from fsm_call.compiler.sets import compile_set
from fsm_call.compiler.tokens.vocabulary import byte_vocabulary
from fsm_call.decoding.syntax.notations import Place, PythonCall, Tags
from fsm_call.decoding.syntax.reading import Reading
from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.template import load_template
from tests.decoding.followers import Follower, turn
from tests.decoding.test_key_order import PROPERTIES, VALUES, shuffled
from tests.support import needs_shared, retune, tiny_model, with_logits

pytestmark = needs_shared
NOTATIONS = {"Qwen3.5-4B": Tags(False), "LFM2.5-8B-A1B": PythonCall()}
USER = {"role": "user", "content": "x"}
STRINGS = [
    "",
    " ",
    "it's",
    'a "b"',
    "both ' and \"",
    "a\\n",
    "\\",
    "\nx\n",
    "\t\x01\x7f\xa0\u200b\U000e0001",
    "é😀",
    "None",
]
STRINGS += ["</parameter>", "a\n</parameter>\nb", "a\n</param", "'a', 'b'", "f('x')", "'hi', then go", "a')"]


def one(**properties):
    return [{"name": "f", "parameters": {"type": "object", "properties": properties}}]


@pytest.fixture(params=NOTATIONS, scope="module")
def syntax(request):
    return request.param


@pytest.fixture(scope="module")
def read_back(folders, syntax):
    """The arguments that are read from the template's own text for these, or None if it is refused."""
    template, notation = load_template(Checkpoint(syntax, folders[0] / syntax)), NOTATIONS[syntax]

    def read(compiled, arguments):
        text = template.render([USER, turn([{"name": "f", "arguments": arguments}])], ended=True)
        text = text.split("<tool_call>\n" if "Qwen" in syntax else "<|tool_call_start|>[", 1)[1]
        text = text.rsplit("</tool_call>" if "Qwen" in syntax else "<|tool_call_end|>", 1)[0]
        reading = Reading.at(notation, compiled.cursor(), Place(), b"").after(text.encode(errors="surrogatepass"))
        whole = reading and reading.threads[0].cursor.is_finished
        return json.loads(reading.threads[0].json)["arguments"] if whole else None

    return read


def is_written_alike(first, second):
    """The tags put no quotes around a string, so 5 and "5" have one text."""
    texts = [
        {key: json.dumps(v, ensure_ascii=False) if isinstance(v, list | dict) else str(v) for key, v in own.items()}
        for own in (first, second)
    ]
    return texts[0] == texts[1]


@pytest.mark.parametrize("count", [pytest.param(12, id="few"), pytest.param(10**6, marks=pytest.mark.replay, id="all")])
@pytest.mark.parametrize("name", SETS)
def test_the_schema_sets_hold(read_back, syntax, name, count):
    checked = 0
    for case in spread(list(cases(name)), count):
        try:
            compiled = compile_set([{"name": "f", "parameters": case.parameters}], byte_vocabulary())
        except fsm_call.InputError:
            continue
        for text in [*chain(*case.valid), *case.invalid]:
            try:
                arguments = json.loads(text)["arguments"]
            except ValueError:
                continue
            if not isinstance(arguments, dict):
                continue
            found, checked = read_back(compiled, arguments), checked + 1
            usual = json.dumps({"name": "f", "arguments": arguments}, ensure_ascii=False).encode(errors="replace")
            if found is not None and "Qwen" in syntax and json.dumps(found) != json.dumps(arguments):
                assert is_written_alike(found, arguments), case
                assert Draft202012Validator(case.parameters).is_valid(found), case
            else:
                assert found == (arguments if compiled.cursor().advance_text(usual) else None), (case, arguments)
    assert checked


@pytest.mark.slow
@pytest.mark.parametrize("text", STRINGS)
def test_a_string_comes_out_as_the_model_meant_it(wanting, text):
    string = {"type": "string"}
    functions = one(
        a=string, b={"type": "array", "items": string}, c={"type": "object", "properties": {"d": string}}, e=string
    )
    arguments = {"a": text, "b": [text, "x"], "c": {"d": text}, "e": text}
    call = wanting(arguments).decode(functions, "x")
    assert call.parameters == arguments and not call.truncated


@pytest.fixture(scope="module")
def wanting(folders, syntax):
    """Gives a decoder whose model writes some arguments, and goes on from a like place if it must leave them."""
    model = Follower(folders, syntax)
    spelled = model.decoder._engine.codec.vocabulary

    def logits(tokens):
        written = spelled.text(tokens[-300:]).rpartition(b"assistant")[2]
        size = next(size for size in range(len(written), -1, -1) if written[len(written) - size :] in model.wanted)
        rest = model.wanted[model.wanted.index(written[len(written) - size :]) + size :] or b"x"
        if rest[0] < 128:
            return model.certain_of(rest.decode())
        return 30.0 * (np.arange(len(spelled)) == spelled.spell(rest)[0])

    def with_arguments(arguments):
        text = model.render([USER, turn([{"name": "f", "arguments": arguments}])]).rpartition("assistant")[2]
        model.wanted = spelled.text(model.tokenizer.encode(text))
        return decoder

    decoder = with_logits(model.folder, logits)
    return with_arguments


def test_a_constraint_holds_on_a_string_that_spells_the_ending(read_back):
    for text in ("a\n</parameter>\n</function>", "a')], b='c"):
        compiled = compile_set(one(a={"enum": [text, "b"]}), byte_vocabulary())
        assert read_back(compiled, {"a": text}) == {"a": text} and read_back(compiled, {"a": "a"}) is None
    short = compile_set(one(a={"type": "string", "minLength": 8}, b={"type": "integer"}), byte_vocabulary())
    assert read_back(short, {"a": "abc", "b": 1}) is None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_keys_in_any_order_come_out_in_the_declared_one(wanting, seed):
    rng = random.Random(seed)
    wanted = {key: VALUES[key] for key in PROPERTIES if rng.random() < 0.7}
    call = wanting(shuffled(wanted, rng)).decode(one(**PROPERTIES), "35 é, a} 1 b 2 c d")
    assert json.dumps(call.parameters) == json.dumps(wanted) and not call.unsure


def test_a_key_that_is_not_there_stays_out_of_the_string_before_it(wanting):
    decoder = wanting({"city": "Paris", "unit": "C"})
    assert decoder.decode(one(city={"type": "string"}), "Paris").parameters == {"city": "Paris"}


@pytest.mark.parametrize(
    ("schema", "value"), [({"type": "integer", "maximum": 30}, 35), ({"enum": ["India", "Peru"]}, "Indiana")]
)
def test_a_value_that_the_mask_changed_is_unsure(wanting, schema, value):
    assert wanting({"a": value}).decode(one(a=schema), f"take {value}").unsure == ["a"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SETS if name != "generated"])  # jsonschema refuses some of those
def test_masked_random_walks_end_in_valid_calls(folders, syntax, name):
    rng = np.random.default_rng(0)
    decoder = with_logits(folders[0] / syntax, lambda _: rng.normal(size=len(marks)).astype(np.float32) + marks)
    marks = 4 * np.array([len(text) < 3 and not text.isalpha() for text in decoder._engine.codec.vocabulary.tokens])
    decoder._max_tokens, walked = 60, 0
    for case in spread(list(cases(name)), 10):
        try:
            call = decoder.decode([{"name": "f", "parameters": case.parameters}], "x")
        except fsm_call.InputError:
            continue
        walked += 1
        assert Draft202012Validator(case.parameters).is_valid(call.parameters) or call.left_out, case
    assert walked


@pytest.mark.slow
def test_drafts_save_passes_and_change_no_call(folders, syntax, tmp_path):
    name = tiny_model(tmp_path, "llama", folders[0] / syntax)
    decoder, functions = fsm_call.Decoder(name, max_tokens=40), one(**PROPERTIES)
    plain = retune(decoder, draft_tokens=0, sparse_head=False)
    prompts = ["red 35", "green at 1, 2", "stop"]
    assert decoder.decode_many(functions, prompts) == [plain.decode(functions, prompt) for prompt in prompts]
    assert decoder._engine.scheduler.counts.passes < plain._engine.scheduler.counts.passes
