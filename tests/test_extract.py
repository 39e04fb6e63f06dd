import json

import pytest
from pydantic import BaseModel, field_validator

import fsm_call
from tests.support import GRANITE, SMOL, call_text, write_json

PERSON = {"type": "object", "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}
PERSON["required"] = ["name", "age"]
PEOPLE = {"Ada is 36.": {"name": "Ada", "age": 36}, "Omar turned 52 today.": {"name": "Omar", "age": 52}}


class Tree(BaseModel):
    label: str
    children: list["Tree"]


class Adult(BaseModel):
    age: int

    @field_validator("age")
    @classmethod
    def is_grown(cls, age):
        assert age >= 18
        return age


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "string"}, "a"),
        ({"enum": [None, 1]}, None),
        (True, [{"a": 1}]),
        ({"type": "object", "minProperties": 1}, {"any": ["key"]}),
        ({"type": "array", "items": {"$ref": "#"}}, [[], [[]]]),
        (
            {
                "$ref": "#/definitions/n",
                "definitions": {"n": {"type": "integer"}},
                "$schema": "http://json-schema.org/draft-04/schema#",
            },
            3,
        ),
        (list[int], [1, 2]),
    ],
)
def test_the_root_may_be_any_type(scripted, schema, value):
    assert fsm_call.Decoder(scripted(call_text({"value": value}, "extract"))).extract(schema, "text") == value


def test_a_model_gives_an_instance(scripted):
    tree = Tree(label="a", children=[Tree(label="b", children=[])])
    assert fsm_call.Decoder(scripted(call_text({"value": tree.model_dump()}, "extract"))).extract(Tree, "a b") == tree
    with pytest.raises(fsm_call.PromptError, match="rejected at age"):
        fsm_call.Decoder(scripted(call_text({"age": 3}, "Adult"))).extract(Adult, "3")


@pytest.mark.parametrize("key", ["expected", "value"])
def test_examples_and_instructions_reach_the_prompt(scripted, key):
    model = scripted(call_text({"name": "Bo", "age": 3}, "extract"))
    examples = [{"prompt": prompt, key: value} for prompt, value in PEOPLE.items()]
    decoder = fsm_call.Decoder(model, instructions="Use first names.", examples=examples)
    assert decoder.extract(PERSON, "Bo is 3.") == {"name": "Bo", "age": 3}
    assert all(text in model.decode(model.inputs[0]) for text in ("Use first names.", '{"name": "Omar", "age": 52}'))
    with pytest.raises(fsm_call.InputError, match="line 1"):
        decoder.extract({"type": "integer"}, "Bo is 3.")


@pytest.mark.parametrize(
    ("schema", "expected", "shown"),
    [
        ({"additionalProperties": PERSON}, {"k": {"age": 3, "name": "A"}}, '{"k": {"name": "A", "age": 3}}'),
        ({"type": "object"}, {"name": "Bolt", "parameters": {"size": 3}}, '"Bolt", "parameters"'),
        (Tree, Tree(label="a", children=[]), '{"label": "a", "children": []}'),
    ],
)
def test_any_value_is_an_example(scripted, schema, expected, shown):
    model = scripted("")
    fsm_call.Decoder(model, max_tokens=20, examples=[{"prompt": "a", "expected": expected}]).extract(schema, "b")
    assert shown in model.decode(model.inputs[0])


def test_a_long_optional_list_is_kept(scripted):
    value = {"names": [f"name{letter}" for letter in "abcdefgh"]}
    schema = {"type": "object", "properties": {"names": {"type": "array", "items": {"type": "string"}}}}
    model = scripted(call_text(value, "extract"), margin=4.0)
    assert fsm_call.Decoder(model).extract(schema, " ".join(value["names"])) == value


def test_a_table_of_properties_is_no_schema(scripted):
    with pytest.raises(fsm_call.InputError, match='under "properties"'):
        fsm_call.Decoder(scripted("")).extract(PERSON["properties"], "Ada")


def test_the_commands(cli, tmp_path):
    write_json(tmp_path / "s.json", PERSON), write_json(tmp_path / "in.json", list(PEOPLE))
    shared = "--schema", "s.json", "--model", GRANITE
    assert cli("extract", *shared, "--input", "in.json", "--output", "out.json", "--resume").exit_code == 0
    rows = json.loads((tmp_path / "out.json").read_text())
    assert rows == [{"prompt": prompt, "value": value} for prompt, value in PEOPLE.items()]
    rows[0]["value"]["age"] = 1
    report = json.loads(cli("eval", write_json(tmp_path / "cases.json", rows), *shared, "--json").stdout)
    assert (report["fields"], report["whole values"]) == ({"right": 3, "of": 4}, {"right": 1, "of": 2})
    assert "can't be combined" in cli("eval", "cases.json", *shared, "--decide").stderr
    write_json(tmp_path / "s.json", {"name": "person", "schema": PERSON})
    assert 'under "schema"' in cli("extract", "Ada", *shared).stderr


@pytest.mark.slow
def test_a_schema_is_learned(tmp_path, monkeypatch):
    words = {"good": ["great", "lovely", "superb", "fine"], "bad": ["awful", "poor", "dreadful", "nasty"]}
    examples = [
        {"prompt": f"The {thing} was {word}.", "expected": mood}
        for mood in words
        for word in words[mood]
        for thing in ("food", "room", "film")
    ]
    monkeypatch.setattr("fsm_call.training.run._LEAST_STEPS", 20)
    fsm_call.learn(None, examples, tmp_path / "model", SMOL, minutes=1, schema={"enum": list(words)})
    assert fsm_call.Decoder(tmp_path / "model").extract({"enum": list(words)}, "The trip was awful.") == "bad"
