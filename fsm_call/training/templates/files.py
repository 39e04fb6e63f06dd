"""Read files of templates. `hassil` parses each sentence, rule and list."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hassil import Expression, Intents, SlotList, parse_sentence
from pydantic import BaseModel, ValidationError

from fsm_call import jsontext, limits
from fsm_call.compiler.functions import yaml_text
from fsm_call.errors import InputError

Parsed = TypeVar("Parsed")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class _Scope(BaseModel):
    lists: dict[str, dict[str, Any]] = {}
    expansion_rules: dict[str, str] = {}


class _Block(_Scope):
    sentences: list[str]
    slots: dict[str, Any] = {}


class _Intent(BaseModel):
    data: list[_Block] = []
    near_misses: list[str] = []


class _Document(_Scope):
    language: str | None = None
    intents: dict[str, _Intent] = {}


class Template(NamedTuple):
    place: str  # the file, the line and the function
    function: str | None  # None for a near miss, which must call nothing
    expression: Expression
    lists: Mapping[str, SlotList]
    rules: Mapping[str, Expression]
    fixed: dict[str, Any]  # values that all its sentences give


class Source(NamedTuple):
    name: str
    document: Any
    lines: Mapping[str, int]

    def place(self, text: str, function: str | None = None) -> str:
        line = f"line {self.lines[text]}" if text in self.lines else None
        return ": ".join(filter(None, [self.name, line, function]))


def read_sources(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Source]:
    """A folder stands for the YAML files in it, as Home Assistant keeps them."""
    for path in map(Path, paths):
        if path.is_dir() and not any(path.rglob("*.y*ml")):
            raise InputError(f"{path}: has no YAML file of sentences")
        for file in sorted(path.rglob("*.y*ml")) if path.is_dir() else [path]:
            text = jsontext.decode(jsontext.read_bytes(file, limits.DEFINITION_BYTES), str(file))
            text = re.sub(r"(?m)^```\w*", "", text)  # as a chat model's reply has around it
            document = (jsontext if file.suffix.lower() == ".json" else yaml_text).parse(text, str(file))
            yield Source(str(file), document, yaml_text.lines_of_texts(text))


def templates_in(sources: Iterable[Source], wanted: Callable[[str], bool]) -> tuple[list[Template], str | None]:
    """Those of the `wanted` intents, and their language. A file's lists and rules serve all the files."""
    documents, found = [(source, _validated(source)) for source in sources], []
    lists, rules = dict[str, SlotList](), dict[str, Expression]()
    for source, document in documents:
        lists, rules = _widened(source, document, lists, rules)
    for source, document in documents:
        for name, intent in ((name, intent) for name, intent in document.intents.items() if wanted(name)):
            scope = lists, rules
            for block in intent.data:
                scope = _widened(source, block, lists, rules, name)
                places = [(source.place(text, name), text) for text in block.sentences]
                found += [
                    Template(place, name, _expression(text, place), *scope, block.slots) for place, text in places
                ]
            places = [(source.place(text, name), text) for text in intent.near_misses]
            found += [Template(place, None, _expression(text, place), *scope, {}) for place, text in places]
    return found, next((document.language for _, document in documents if document.language), None)


def _validated(source: Source) -> _Document:
    try:
        document = _Document.model_validate(source.document)
    except ValidationError as error:
        problem = error.errors()[0]
        steps = list(map(str, problem["loc"]))
        cause = "must be text; put it in quotes" if problem["type"] == "string_type" else problem["msg"]
        cause = "expected keys with values" if problem["type"] == "model_type" else cause
        place = source.place(steps[1] if len(steps) > 1 else "".join(steps))
        raise InputError(f"{place}: {'.'.join(steps) or 'the file'}: {cause}") from None
    if not document.model_fields_set - {"language"} and not source.document.keys() & {"responses", "skip_words"}:
        raise InputError(f'{source.name}: has no "intents", "lists" or "expansion_rules"')
    return document


def _widened(
    source: Source, scope: _Scope, lists: dict[str, SlotList], rules: dict[str, Expression], function: str | None = None
) -> tuple[dict[str, SlotList], dict[str, Expression]]:
    more_lists = {name: _list(name, given, source.place(name, function)) for name, given in scope.lists.items()}
    more_rules = {name: _expression(text, source.place(text, function)) for name, text in scope.expansion_rules.items()}
    return lists | more_lists, rules | more_rules


def _list(name: str, given: dict[str, Any], place: str) -> SlotList:
    if isinstance(values := given.get("values"), list):  # YAML reads some as numbers
        pairs = [value if isinstance(value, dict) else {"in": value, "out": value} for value in values]
        given = given | {"values": [{"out": pair.get("in")} | pair | {"in": str(pair.get("in", ""))} for pair in pairs]}
        if not values or not all(pair["in"].strip() for pair in given["values"]):
            raise InputError(f'{place}: the list {name} is empty, or has a value with no words under "in"')
        for pair in given["values"]:
            _expression(pair["in"], place)
    try:
        return Intents.from_dict({"language": "", "intents": {}, "lists": {name: given}}).slot_lists[name]
    except Exception:  # hassil raises many kinds
        raise InputError(
            f'{place}: the list {name} needs "values", a "range" with "from" and "to", or "wildcard"'
        ) from None


def _expression(text: str, place: str) -> Expression:
    """hassil passes over some unmatched brackets."""
    awaited, characters = list[str](), iter(text)
    for character in characters:
        if character == "\\":
            next(characters, None)
        elif character in _BRACKETS:
            awaited.append(_BRACKETS[character])
        elif character in _BRACKETS.values() and (not awaited or awaited.pop() != character):
            raise InputError(f'{place}: the "{character}" has no partner in {jsontext.spell(text)}')
    if awaited:
        raise InputError(f'{place}: a "{awaited[-1]}" is missing in {jsontext.spell(text)}')
    try:
        return parse_sentence(text).expression
    except Exception:  # hassil raises many kinds
        raise InputError(f"{place}: can't be read as a template: {jsontext.spell(text)}") from None
