"""Read Rasa's `nlu.yml` as examples. An intent is a function, and an entity, or its role, a parameter."""

import json
import os
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fsm_call import jsontext, limits
from fsm_call.call import Call
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions import yaml_text
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.read import YAML_SUFFIXES
from fsm_call.encoder.tagger.slots import Slot, Unreadable, assemble, slots_by_schema
from fsm_call.errors import InputError
from fsm_call.notices import notice
from fsm_call.signature import Signature
from fsm_call.training.templates.wording import NOW, Wording
from fsm_call.values.kinds import parameter_at
from fsm_call.values.lexicon import language_of
from fsm_call.values.words import tokens_of

_ENTITY = re.compile(r"\[([^\]]+)\](?:\(([^):]+)(?::([^)]+))?\)|(\{[^}]*\}|\[\{.*?\}\]))")


def rasa_examples(source: Any, compiled: CompiledSet) -> list[Example] | None:
    """None if it is no such file."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() not in YAML_SUFFIXES:
        return None
    text = jsontext.decode(jsontext.read_bytes(Path(source), limits.PROMPT_FILE_BYTES), name := os.fspath(source))
    if not any(line.startswith("nlu:") for line in text.splitlines()):
        return None
    entries = yaml_text.parse(text, name)["nlu"]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f'{name}: "nlu" must be a list of intents')
    synonyms = {line.lower(): e["synonym"] for e in entries if "synonym" in e for line in _lines(e)}
    labelled = [(str(entry["intent"]), line) for entry in entries if "intent" in entry for line in _lines(entry)]
    # "faq/ask_name" is a case of the retrieval intent "faq".
    labelled = [(own if own in compiled.signatures else own.partition("/")[0], line) for own, line in labelled]
    for found in (found for _, line in labelled for found in _ENTITY.finditer(line)):
        with suppress(ValueError):  # `_call` reports it, with its line
            synonyms |= {found[1].lower(): mark["value"] for mark in _marks(found) if mark.get("value") is not None}
    if others := dict.fromkeys(intent for intent, _ in labelled if intent not in compiled.signatures):
        notice(f"{name}: these intents are no functions, so their examples must call nothing: {', '.join(others)}")
    wording = Wording(language_of(tokens_of(" ".join(line for _, line in labelled[:200])), None), random.Random(0))
    examples, start = [], 0
    for intent, line in labelled:
        start = max(text.find(line, start), start)
        place = f"{name}: line {text.count(chr(10), 0, start) + 1}"
        calls = (_call(line, intent, compiled, synonyms, wording, place),) if intent not in others else ()
        examples.append(Example(place, _ENTITY.sub(r"\1", line), calls, NOW))
    return examples


def _lines(entry: dict[str, Any]) -> Iterator[str]:
    given = entry.get("examples") or ""
    if isinstance(given, list):
        yield from (str(item.get("text", "") if isinstance(item, dict) else item).strip() for item in given)
    else:
        yield from (line.strip()[1:].strip() for line in str(given).splitlines() if line.strip().startswith("-"))


def _marks(found: re.Match[str]) -> list[dict[str, Any]]:
    """The entities that some words are marked as. Raises ValueError for invalid JSON."""
    given = json.loads(found[4]) if found[4] else {"entity": found[2], "value": found[3]}
    return [mark for mark in (given if isinstance(given, list) else [given]) if isinstance(mark, dict)]


def _call(line: str, name: str, compiled: CompiledSet, synonyms: dict[str, Any], wording: Wording, place: str) -> Call:
    function, groups = compiled.signatures[name], defaultdict[Any, list[tuple[Slot, Any]]](list)
    slots = {".".join(filter(None, slot.path)): slot for slot in slots_by_schema(function)}
    slots = {key.rpartition(".")[2]: slot for key, slot in reversed(slots.items())} | slots
    for found in _ENTITY.finditer(line):
        try:
            marks = _marks(found)
        except ValueError:
            raise InputError(f"{place}: invalid JSON in {found[0]}") from None
        for mark in marks:
            entity, role = mark.get("entity"), mark.get("role")
            keys = (f"{role}_{entity}", f"{entity}_{role}", f"{role}.{entity}", str(role), str(entity))
            if not (slot := next((slots[key] for key in keys if key in slots), None)):
                raise InputError(f"{place}: {name} has no parameter {jsontext.spell(role or entity)}")
            if not slot.is_list and any(slot is other for group in groups.values() for other, _ in group):
                raise InputError(f"{place}: gives {slot.parameter} twice; make it a list, or one parameter a role")
            given = synonyms.get(found[1].lower(), found[1]) if mark.get("value") is None else mark["value"]
            try:
                groups[str(mark.get("group"))].append((slot, _value(given, function, slot, wording)))
            except Unreadable:
                raise InputError(f"{place}: {slot.parameter} can't be {jsontext.spell(given)}") from None
    values: dict[str, Any] = {}
    for group in map(assemble, groups.values()):  # each one is an item of its own
        values |= {
            key: values[key] + own if key in values and isinstance(own, list) else own for key, own in group.items()
        }
    return Call(name, values)


def _value(given: Any, function: Signature, slot: Slot, wording: Wording) -> Any:
    parameter = parameter_at(function.parameters, slot.path)
    is_flag = parameter.types == {"boolean"} and str(given).lower() in ("true", "false")
    return str(given).lower() == "true" if is_flag else wording.value_of(str(given), parameter)
