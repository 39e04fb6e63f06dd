"""Definitions as generators write them, and as people mistype them."""

import re

import pytest

import fsm_call
from fsm_call.compiler.functions.read import read_functions
from tests.support import BYTES, call_text, compile_value, one_value, takes

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
LABEL = "[a-zA-Z0-9](?:[-a-zA-Z0-9]{0,61}[a-zA-Z0-9])?"
HOST = rf"^(?=.{{1,253}}\.?$){LABEL}(?:\.{LABEL})*\.?$"
PASSWORD = r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[^\w\s]).{8,64}$"


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"type": "object", "properties": {"a": []}, "required": None, "additionalProperties": []}, {"b": 1}, []),
        ({"type": "string", "enum": None, "format": None, "$ref": "", "anyOf": [], "maxLength": None}, "a", 1),
        ({"type": "number", "multipleOf": 0, "minimum": 0, "items": None, "required": {}}, 0.5, -1),
        ({"type": "ARRAY", "max_items": "1", "items": {"any_of": [{"type_": "STRING"}]}}, ["a"], ["a", "b"]),
        ({"$defs": {"A": {"items": {"$ref": "#/$defs/B"}}, "B": {"const": 1}}, "$ref": "#/$defs/A"}, [1], [2]),
        ({"oneOf": [{"const": f"c{n}", "title": "t"} for n in range(2500)]}, "c2499", "c2500"),
        ({"oneOf": [{"const": 1}, {"const": 1}, {"const": True}]}, True, 1),
        ({"pattern": PASSWORD}, "aB3!" * 16, "aB3!" * 16 + "a"),
        ({"pattern": f"^({PASSWORD[1:-1]})$"}, "aB3!" * 2, "aB3!"),
        ({"pattern": r"(?=^.{8,64}$)(?=.*\d)(?=.*[a-z]).*$"}, "a1" * 32, "a1" * 33),
        ({"pattern": r"(?=.*\d)(?=.*[a-z]).{8,64}"}, "a1" * 33, "a1"),
        ({"pattern": r"^(.|\n){1,1000}$"}, "a\n" * 500, "a" * 1001),
        ({"pattern": r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z]).{8,}"}, "aB3!" * 2, "ab3!" * 2),
        ({"anyOf": [[]], "$defs": {"A": []}, "properties": {"a": None}, "type": ["object", None]}, {"a": 1}, 1),
        ({"defs": {"A": {"type": "STRING"}}, "items": {"ref": "#/defs/A"}}, ["a"], [1]),
        ({"pattern": HOST}, "a-b.example.org.", "a." * 127 + "a"),
        ({"oneOf": [{"type": "null"}, *({"type": "number", "const": n / 2} for n in [0, *range(2000)])]}, 1.5, 0.0),
        ({"format": "iri"}, "http://é.example/ü?q#ß", "not-an-iri"),
        ({"format": "iri-reference"}, "../é", "a b"),
        ({"format": "uri-reference"}, "//host/a?b#c", "é"),
        ({"format": "uri-template"}, "/a/{b,c*}{?d:3}", "/{a"),
        ({"format": "json-pointer"}, "/a~1b/0", "/a~2"),
        ({"format": "relative-json-pointer"}, "1/a", "01/a"),
        ({"format": "idn-email"}, "ü@bücher.example", "nobody"),
    ],
)
def test_plain_meanings(qwen, schema, valid, invalid):
    automaton = compile_value(schema, qwen)
    assert takes(automaton, valid) and not takes(automaton, invalid)


@pytest.mark.parametrize(
    "pattern",
    [r"(?i)^(a|b[^c-k])\Z", r"\A(?P<x>a)(?i:b)c", r"(?s)^a.b", r"(?i)^é(?-i:a)", r"^(?=.{2,3}\Z)a(?i:[b-d])*"],
)
def test_python_s_patterns(pattern):
    automaton = compile_value({"pattern": pattern})
    for text in ["a", "A", "Bx", "bK", "b\u212a", "aBc", "aBC", "a\nb", "Éa", "éA", "aD", "aDcb", ""]:
        assert takes(automaton, text) == bool(re.search(pattern, text)), text


@pytest.mark.parametrize(
    ("parameters", "warning"),
    [
        ({"type": "object", "Properties": CITY["properties"]}, '"Properties" is no keyword'),
        ({"type": "object", "propertes": CITY["properties"]}, '"propertes" is no keyword'),
        ({"Properties": CITY["properties"]}, "a level too deep"),
        ({"parameters": CITY}, "a level too deep"),
        ({"properties": {"a": {"maxlength": 3}}}, 'is "maxLength" meant'),
        ({"properties": {"a": {"type": "integer", "enum": ["1"]}}}, "f.a: no value satisfies"),
        ({"properties": {"a": {"type": "integer", "minimum": 1.2, "maximum": 1.8}}}, "f.a: no value satisfies"),
        ({"schema": CITY}, "a level too deep"),
        ({"properties": {"a": {"tpye": "string"}}}, 'is "type" meant'),
        ({"properties": {"a": {"items": {"type": "integer", "enum": ["1"]}}}}, "f.a[]: no value satisfies"),
        ({"properties": {"a": {"type": "string", "format": "date", "maxLength": 8}}}, "f.a: no value satisfies"),
        ({"properties": {"a": {"enum": ["a"], "pattern": "^b"}}}, "f.a: no value satisfies"),
        ({"properties": {"a": {"format": "regex"}}}, 'format "regex"'),
        ({"type": "object", "arguments": CITY["properties"]}, '"arguments" is no keyword'),
        (CITY | {"required": ["citty"]}, "is 'city' meant"),
        ({"properties": {"a": {"type": "string", "enum": [1.5, "a"]}}}, '1.5 in "enum" is no string'),
        ({"properties": {"a": {"type": "string", "minLength": 0, "maxLength": 0}}}, "both 0"),
        ({"properties": {"a": {"pattern": "^[[:alpha:]]+$"}}}, "ECMA-262"),
        ({"properties": {"a": {"pattern": "^a{,3}$"}}}, "ECMA-262"),
        ({"properties": {"a": {"multipleOf": 0.1}}}, "divides doubles"),
    ],
)
def test_slips_get_a_warning_each_time(caplog, parameters, warning):
    for _ in range(2):
        fsm_call.compile([{"name": "f", "parameters": parameters}], BYTES)
    assert caplog.text.count(warning) == 2


def test_usual_annotations_get_none(caplog):
    keys = "title default examples x-type markdownDescription enumNames discriminator contentEncoding propertyOrdering"
    fsm_call.compile(one_value(dict.fromkeys(keys.split(), "a") | {"properties": {"never": False}}), BYTES)
    assert not caplog.text


@pytest.mark.parametrize("entry", [{"parmeters": CITY}, {"parameters": {"type": "object"}, "properties": {"a": {}}}])
def test_parameters_in_the_wrong_place_are_refused(entry):
    with pytest.raises(fsm_call.InputError, match="parameters"):
        read_functions([{"name": "f", **entry}])


def test_one_broken_path_spares_the_others():
    document = {"openapi": "3.1.0", "paths": {"/a": {"get": {}}, "/b": {"$ref": "b.yaml"}}}
    assert fsm_call.compile(document, BYTES, lenient=True).accepts(call_text({}, "get_a"))


def test_bedrock():
    tools = [{"toolSpec": {"name": "f", "inputSchema": {"json": CITY}}}, {"cachePoint": {"type": "default"}}]
    assert read_functions({"toolConfig": {"tools": tools}}) == read_functions([{"name": "f", "parameters": CITY}])


OPENAPI = """
openapi: 3.0.3
paths:
  /lamps/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get: {summary: Show a lamp., responses: {200: {description: ok}}}
    put:
      operationId: setLamp
      requestBody:
        required: true
        content:
          application/xml: {}
          application/json: {schema: {$ref: "#/components/schemas/Lamp"}}
components:
  parameters:
    Id: {name: id, in: path, schema: &small {type: integer, maximum: 9}}
  schemas:
    Lamp:
      required: [serial, on]
      properties:
        serial: {type: string, readOnly: true}
        on: {enum: [on, no, 2024-01-02, 007]}
        next: {$ref: "#/components/schemas/Lamp"}
        level: {<<: *small, minimum: 1}
"""


def test_an_openapi_document_in_yaml(tmp_path):
    (path := tmp_path / "api.yml").write_text(OPENAPI)
    accepts = fsm_call.compile(path, BYTES).accepts
    assert accepts(call_text({"id": 9}, "get_lamps_id")) and not accepts(call_text({}, "get_lamps_id"))
    bodies = [{"on": "no", "next": {"on": "007"}, "level": 1}, {"on": False}, {"on": "on", "level": 10}]
    assert [accepts(call_text({"id": 1, "body": body}, "setLamp")) for body in bodies] == [True, False, False]


def test_swagger_2():
    parameters = [{"name": "n", "in": "query", "type": "integer", "required": True}]
    parameters.append({"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/City"}})
    document = {"swagger": "2.0", "paths": {"/a": {"post": {"parameters": parameters}}}, "definitions": {"City": CITY}}
    assert fsm_call.compile(document, BYTES).accepts(call_text({"n": 1, "body": {"city": "x"}}, "post_a"))


@pytest.mark.parametrize(
    ("text", "message"),
    [("- name: a\n  name: b", "line 2"), ("- a: [", "invalid YAML"), ("&a [*a]", "limit"), ("# none", "is empty")],
)
def test_bad_yaml(tmp_path, text, message):
    (path := tmp_path / "f.yaml").write_text(text)
    with pytest.raises(fsm_call.InputError, match=message):
        read_functions(path)


def test_openapi_inheritance(tmp_path):
    (path := tmp_path / "pets.yaml").write_text("""
openapi: 3.0.0
paths:
  /pets:
    post:
      operationId: add
      requestBody:
        content:
          application/json:
            schema:
              oneOf: [$ref: "#/components/schemas/Cat", $ref: "#/components/schemas/Pet"]
              discriminator: {propertyName: kind, mapping: {cat: "#/components/schemas/Cat", other: Pet}}
components:
  schemas:
    Id: {type: integer, readOnly: true}
    Pet: {type: object, properties: {id: {allOf: [$ref: "#/components/schemas/Id"]}, kind: {type: string}}}
    Cat:
      allOf:
        - $ref: "#/components/schemas/Pet"
        - {properties: {lives: {enum: [!!str 9]}}, required: [id, lives]}
""")
    automaton = fsm_call.compile(path, BYTES)
    bodies = {
        '{"kind": "cat", "lives": "9"}': True,
        '{"kind": "other"}': True,
        '{"kind": "dog"}': False,
        '{"kind": "cat"}': False,
        '{"id": 1, "kind": "other"}': False,
    }
    assert {own: automaton.accepts(f'{{"name": "add", "arguments": {{"body": {own}}}}}') for own in bodies} == bodies


def _ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def _api(body, **schemas):
    content = {"application/json-patch+json": {"schema": {"type": "array"}}, "application/json": {"schema": body}}
    paths = {"/": {"POST": {"operationId": "f", "requestBody": {"content": content}}}}
    return {"openapi": "3.0.0", "paths": paths, "components": {"schemas": schemas}}


BY_NAME, EITHER = {"discriminator": {"propertyName": "t"}}, {"oneOf": [_ref("Cat"), _ref("Dog")]}
MAPPED = {"discriminator": {"propertyName": "t", "mapping": {"1": "Cat", "2": "Dog"}}}


@pytest.mark.parametrize(
    ("body", "on_parent", "kind", "cat", "dog"),
    [
        (EITHER | BY_NAME, {}, "string", "Cat", "Dog"),
        (EITHER | MAPPED, {}, "integer", 1, 2),
        (_ref("Pet"), MAPPED, "string", "1", "2"),
        ({"allOf": [_ref("Pet")]}, EITHER | BY_NAME, "string", "Cat", "Dog"),
    ],
)
def test_each_way_to_write_a_discriminator(body, on_parent, kind, cat, dog):
    pets = {
        name: {"allOf": [_ref("Pet"), {"properties": {key: {"type": "boolean"}}}]}
        for name, key in (("Cat", "purrs"), ("Dog", "barks"))
    }
    parent = {"type": "object", "properties": {"t": {"type": kind}}} | on_parent
    automaton = fsm_call.compile(_api(body, Pet=parent, **pets), BYTES)
    bodies = {"t": cat, "purrs": True}, {"t": dog, "barks": True}, {"t": dog, "purrs": True}, {"t": cat * 3}
    assert [automaton.accepts(call_text({"body": own})) for own in bodies] == [True, True, False, False]


def test_an_object_that_is_all_read_only_stays_closed():
    automaton = fsm_call.compile(_api({"properties": {"id": {"readOnly": True}}}), BYTES)
    assert [automaton.accepts(call_text({"body": own})) for own in ({}, {"id": 1})] == [True, False]


def test_a_misspelt_request_body_is_refused():
    with pytest.raises(fsm_call.InputError, match='is "requestBody" meant'):
        read_functions({"openapi": "3.0.0", "paths": {"/": {"post": {"requestbody": {}}}}})


def test_null_is_a_type_in_yaml(tmp_path):
    (path := tmp_path / "f.yaml").write_text("- {name: f, parameters: {v: {anyOf: [type: string, type: null]}}}")
    automaton = fsm_call.compile(path, BYTES)
    assert takes(automaton, None) and not takes(automaton, 1)


def test_a_table_may_mark_a_parameter_as_optional():
    table = {"a": {"type": "string", "required": False}, "b": {"type": "string"}}
    assert read_functions([{"name": "f", "parameters": table}]).functions[0].parameters["required"] == ["b"]
