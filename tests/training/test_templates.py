"""Templates, Rasa's files and Python files as `learn`'s material. hassil's own matcher is the oracle."""

import random
from pathlib import Path

import hassil
import pytest
import yaml
from home_assistant_intents import get_intents

import fsm_call
from benchmarks.accuracy.home_assistant import functions_for
from benchmarks.outside import ROOT, SHARED
from fsm_call.call import Call
from fsm_call.compiler.conformity import checked
from fsm_call.compiler.sets import compile_set
from fsm_call.encoder.tagger.folder import LearnedModel
from fsm_call.training import continuing
from fsm_call.training.material import checked_templates, read_material
from fsm_call.training.plan import with_sources
from fsm_call.training.templates.files import Source
from tests.support import BYTES, needs_shared

ALARM = {
    "room": {"enum": ["hall", "living_room"]},
    "volume": {"type": "integer", "maximum": 10},
    "day": {"type": "string", "format": "date"},
    "loud": {"type": "boolean"},
}
FUNCTIONS = [{"name": "alarm", "parameters": {"type": "object", "properties": ALARM}}]
FILE = """\
language: en
expansion_rules:
  wake: (wake|rouse) me
lists:
  place:
    values: [hall, {in: (lounge|den), out: living_room}]
  level:
    range: {from: 1, to: 10}
intents:
  alarm:
    data:
      - sentences:
          - "%s"
        slots: {loud: true}
"""


def material(tmp_path, sentence):
    (path := tmp_path / "s.yaml").write_text(FILE % sentence)
    return read_material(None, [path], compile_set(FUNCTIONS, BYTES), None, 0)


def test_a_drawn_sentence_has_the_values_that_hassil_finds_in_it(tmp_path):
    drawer = material(tmp_path, sentence := "<wake> [in the {place:room}] (at volume {level:volume};now)").drawer
    intents, texts = hassil.Intents.from_dict(yaml.safe_load(FILE % sentence)), set()
    for _ in range(100):
        texts.add((example := drawer.example(drawer.draw("alarm"))).prompt)
        found = hassil.recognize(example.prompt, intents)
        assert {key: entity.value for key, entity in found.entities.items()} == example.calls[0].parameters
    assert len(texts) > 60


def test_dates_numbers_and_enums_need_no_list(tmp_path):
    drawer = material(tmp_path, "{room}: {volume}, {day}").drawer
    examples = [drawer.example(drawer.draw("alarm")) for _ in range(50)]
    assert len(checked(examples, compile_set(FUNCTIONS, BYTES))) == 50
    assert len({example.calls[0].parameters["day"] for example in examples}) > 15


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("(wake me", 'a ")" is missing'),
        ("wake] me", "has no partner"),
        ("wake {who}", 'has no parameter "who"'),
        ("<sleep>", "<sleep> is not under"),
        ("{levels:volume}", "{levels} is not under"),
        ("{0..50:volume}", "which the function doesn't take"),
        ("{loud}", "no words for"),
        ("{room} or {room}", "one parameter twice"),
    ],
)
def test_a_bad_template_names_its_line_and_function(tmp_path, sentence, cause):
    with pytest.raises(fsm_call.InputError, match="s.yaml: line 13: alarm: ") as raised:
        material(tmp_path, sentence)
    assert cause in str(raised.value)


def test_whole_templates_are_held_back():
    compiled = compile_set(str(ROOT / "data/home/app.py"), BYTES)
    kept, held = read_material(None, [ROOT / "data/home/sentences.yaml"], compiled, None, 0).drawer.halves()
    assert set(held.functions) == set(compiled.signatures)
    assert not {t.place for t in kept.templates if t.function} & {t.place for t in held.templates if t.function}


@pytest.mark.parametrize("language", ["en", "de"])
def test_home_assistants_sentences_are_taken_as_they_are(language):
    compiled = compile_set(functions_for(language), BYTES)
    drawer = checked_templates([Source("", get_intents(language), {})], compiled, random.Random(0))
    assert len(checked([drawer.example(drawer.draw(name)) for name in drawer.functions * 40], compiled)) == 200


def test_rasas_examples(tmp_path):
    (path := tmp_path / "nlu.yml").write_text(
        'version: "3.1"\nnlu:\n- intent: alarm\n  examples: |\n    - ring in the [den](room) at [three](volume)\n'
        '    - ring [softly]{"entity": "loud", "value": "false"}\n- intent: greet\n  examples: |\n    - hi\n'
        "- synonym: living_room\n  examples: |\n    - den\n"
    )
    examples = read_material(path, [], compile_set(FUNCTIONS, BYTES), None, 0).examples
    assert [(example.prompt, example.calls) for example in examples] == [
        ("ring in the den at three", (Call("alarm", {"room": "living_room", "volume": 3}),)),
        ("ring softly", (Call("alarm", {"loud": False}),)),
        ("hi", ()),
    ]


@pytest.mark.parametrize(
    ("code", "cause"), [("x = 1\n1 / 0", "line 2: can't be imported: ZeroDivisionError"), ("x = (", "SyntaxError")]
)
def test_a_broken_python_file_is_named(cli, bytes_folder, code, cause):
    Path("broken.py").write_text(code)
    done = cli("compile", "broken.py", "--model", bytes_folder)
    assert done.exit_code == 2 and "broken.py: " in done.stderr and cause in done.stderr


def test_a_chat_models_reply_is_read_as_it_was_saved(tmp_path):
    (path := tmp_path / "s.yaml").write_text(f"```yaml\n{FILE % '<wake>'}```\n", "utf-8-sig", newline="\r\n")
    assert read_material(None, [path], compile_set(FUNCTIONS, BYTES), None, 0).drawer.draw("alarm").text.endswith(" me")


def drawn_from(tmp_path, text, functions=FUNCTIONS):
    (path := tmp_path / "s.yaml").write_text(text)
    drawer = read_material(None, [path], compile_set(functions, BYTES), None, 0).drawer
    return {
        (e.prompt, *e.calls[0].parameters.values()) for e in (drawer.example(drawer.draw("alarm")) for _ in range(60))
    }


@pytest.mark.parametrize(("key", "room"), [("requires_context", "hall"), ("excludes_context", "living_room")])
def test_a_context_picks_the_values_of_a_list(tmp_path, key, room):
    values = "[{in: hall, context: {floor: stone}}, {in: living_room, context: {floor: wood}}]"
    block = f'{{sentences: ["{{room}}"], {key}: {{floor: stone}}}}'
    text = f"lists: {{room: {{values: {values}}}}}\nintents: {{alarm: {{data: [{block}]}}}}"
    assert drawn_from(tmp_path, text) == {(room, room)}


def test_an_out_with_a_bracket_is_kept(tmp_path):
    text = 'lists: {v: {values: [{in: tea, out: "Tea (green)"}]}}\nintents: {alarm: {data: [{sentences: ["{v}"]}]}}'
    functions = [{"name": "alarm", "parameters": {"v": {"type": "string"}}}]
    assert drawn_from(tmp_path, text, functions) == {("tea", "Tea (green)")}


def test_a_misspelled_key_and_doubling_rules_are_refused(tmp_path):
    with pytest.raises(fsm_call.InputError, match="slot: is no key"):
        drawn_from(tmp_path, (FILE % "ring").replace("slots:", "slot:"))
    rules = "".join(f"  r{level}: <r{level + 1}> <r{level + 1}>\n" for level in range(28))
    with pytest.raises(fsm_call.InputError, match="<r0> has over"):
        drawn_from(tmp_path, (FILE % "<r0>").replace("  wake:", f"{rules}  r28:"))


@needs_shared
@pytest.mark.parametrize(("inside", "language"), [("sentences/en", "en"), ("sentences/de", "de"), ("", "en")])
def test_home_assistants_folders_are_read_as_they_are(inside, language):
    compiled = compile_set(functions_for(language), BYTES)
    drawer = read_material(None, [SHARED / "home-assistant" / inside], compiled, None, 0).drawer
    examples = [drawer.example(drawer.draw(name)) for name in compiled.signatures for _ in range(30)]
    assert len(checked(examples, compiled)) == 150 and any("domain" in e.calls[0].parameters for e in examples)


@needs_shared
@pytest.mark.parametrize("added", [[], ["rules/en/timers.yaml"], ["sentences/en"]])
def test_going_on_keeps_each_of_home_assistants_files(added):
    compiled, root = compile_set(functions_for("en"), BYTES), SHARED / "home-assistant"
    first = read_material(None, [root / "sentences/en"], compiled, None, 0)
    stored = with_sources(LearnedModel(None, {}, (), ""), first, compiled)
    further = read_material(None, [root / path for path in added], compiled, None, 0, is_addition=True)
    material = continuing._material(stored, further, compiled, Path("m"), 0)
    assert (len(material.sources), len(material.drawer.templates)) == (len(first.sources), len(first.drawer.templates))


PIZZA = {"type": "object", "properties": {"size": {"enum": ["small", "large"]}, "topping": {"type": "string"}}}
ORDERS = {"pizzas": {"type": "array", "items": PIZZA}, "from_city": {"type": "string"}, "to_city": {"type": "string"}}
NLU = """\
nlu:
- intent: order
  examples: |
    - [big]{"entity": "size", "group": "1", "value": "large"} one, [ham]{"entity": "topping", "group": "2"} too
    - a [big](size) one
    - [Oslo][{"entity": "city", "role": "from"}, {"entity": "city", "role": "to"}] and back
- intent: faq/ask_name
  examples: |
    - who are you
"""


def test_rasas_groups_roles_synonyms_and_retrieval_intents(tmp_path):
    (path := tmp_path / "nlu.yml").write_text(NLU)
    functions = [{"name": "order", "parameters": {"type": "object", "properties": ORDERS}}, {"name": "faq"}]
    examples = read_material(path, [], compile_set(functions, BYTES), None, 0).examples
    assert [(example.prompt, *example.calls) for example in examples] == [
        ("big one, ham too", Call("order", {"pizzas": [{"size": "large"}, {"topping": "ham"}]})),
        ("a big one", Call("order", {"pizzas": [{"size": "large"}]})),
        ("Oslo and back", Call("order", {"from_city": "Oslo", "to_city": "Oslo"})),
        ("who are you", Call("faq", {})),
    ]
