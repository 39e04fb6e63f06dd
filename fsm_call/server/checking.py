"""For the page: what a form for each function needs, and which examples the tools take."""

from typing import Any

from fsm_call import jsontext
from fsm_call.batch.examples import examples_of, without_withdrawn
from fsm_call.batch.prompts import Prompts, Record, json_values, record_of
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import checked
from fsm_call.compiler.functions.read import read_functions
from fsm_call.compiler.sets import compile_set
from fsm_call.compiler.tokens.vocabulary import byte_vocabulary
from fsm_call.errors import InputError
from fsm_call.server.bodies import CheckBody
from fsm_call.signature import Parameter


def check(body: CheckBody, lenient: bool, depth: int) -> dict[str, Any]:
    """Values are JSON texts, since JavaScript would round a large number."""
    if not isinstance(definitions := jsontext.parse(body.tools, "tools"), list | dict):  # a string would be a path
        raise InputError("tools: expected a list of functions")
    compiled = compile_set(
        read_functions(definitions, "tools", lenient),
        byte_vocabulary(),
        False,
        lenient=lenient,
        depth=depth,
        is_derived=True,
    )
    values = list(json_values(body.examples, "examples")) if body.examples.strip() else []
    records = [record_of(value, "examples", line) for line, value in values]
    standing = set(map(id, without_withdrawn(records)))
    return {
        "functions": [
            {"name": name, "fields": list(map(_field, f.parameters))} for name, f in compiled.signatures.items()
        ],
        "examples": [
            _example(value, record if id(record) in standing else record._replace(extra=None), compiled)
            for (_, value), record in zip(values, records, strict=True)
            if id(record) in standing or "decision" in value  # a withdrawn label is to be reviewed
        ],
    }


def _field(parameter: Parameter) -> dict[str, Any]:
    return {
        "name": parameter.name,
        "description": parameter.description,
        "required": parameter.is_required,
        "choices": list(map(jsontext.spell, parameter.choices)),
        "is_text": parameter.types == {"string"},
        "items": parameter.items and _field(parameter.items),
    }


def _example(value: Any, record: Record, compiled: CompiledSet) -> dict[str, Any]:
    """A log's record that has no label is to be reviewed, and its decision's call is only a suggestion."""
    found: dict[str, Any] = {"prompt": record.prompt, "now": record.now}
    given = value if isinstance(value, dict) else {}
    if further := [[key, jsontext.spell(given[key])] for key in ("id", "context", "previous") if key in given]:
        found["further"] = further
    if isinstance(decision := given.get("decision"), dict) and not record.extra:
        found["review"] = {key: decision.get(key) for key in ("status", "confidence")}
        record = record._replace(extra={"expected": decision if "name" in decision else None})
    try:
        (example,) = checked(examples_of(Prompts("examples", "", [record])), compiled)
    except InputError as error:
        cause = str(error).removeprefix(f"examples: line {record.line}: ")
        return found | ({"calls": []} if "review" in found else {"line": record.line, "error": cause})
    calls = [
        {"name": c.name, "values": [[k, jsontext.spell(v)] for k, v in c.parameters.items()]} for c in example.calls
    ]
    return found | {"calls": calls}
