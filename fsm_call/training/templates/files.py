"""Read files of templates. `hassil` parses each sentence, rule and list."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hassil import Expression, Group, Intents, RuleReference, SlotList, TextSlotList, parse_sentence
from pydantic import BaseModel, ConfigDict, ValidationError

from fsm_call import jsontext, limits
from fsm_call.compiler.functions import yaml_text
from fsm_call.errors import InputError
from fsm_call.notices import notice

Parsed = TypeVar("Parsed")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}


# The `out` of a list's value that has none of its own, and so means what its words do.
AS_WORDED = "\0"
_LARGEST = 200_000  # parts of a rule, with the rules in it written out


class _Scope(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lists: dict[str, dict[str, Any]] = {}
    expansion_rules: dict[str, str] = {}
    settings: Any = None  # this and the other untyped keys are Home Assistant's, and mean nothing for training


class _Block(_Scope):
    sentences: list[str]
    slots: dict[str, Any] = {}
    requires_context: dict[str, Any] = {}
    excludes_context: dict[str, Any] = {}
    name_domains: list[str] | str = []
    inferred_domain: str | None = None
    response: Any = None
    example: Any = None
    metadata: Any = None
    required_keywords: Any = None
    speech_to_phrase: Any = None


class _Intent(BaseModel):
    model_config = ConfigDict(extra="forbid")

    data: list[_Block] = []
    near_misses: list[str] = []


class _Document(_Scope):
    language: str | None = None
    intents: dict[str, _Intent] = {}
    responses: Any = None
    skip_words: Any = None


class Template(NamedTuple):
    place: str  # the file, the line and the function
    function: str | None  # None for a near miss, which must call nothing
    expression: Expression
    lists: Mapping[str, SlotList]
    rules: Mapping[str, Expression]
    fixed: dict[str, Any]  # values that all its sentences give
    language: str | None = None


class Source(NamedTuple):
    name: str
    document: Any
    lines: Mapping[str, int]

    @property
    def short_name(self) -> str:
        """What a folder knows it by. A whole path would tell of this machine, and folders get shared."""
        own = self.document if isinstance(self.document, dict) else {}
        intents = list(own["intents"]) if isinstance(own.get("intents"), dict) else []
        # Home Assistant has files of one name for several intents, for lists and for rules.
        kinds = intents or [key for key in ("lists", "expansion_rules") if key in own]
        parts = [own.get("language"), *(kinds if len(kinds) == 1 else ()), Path(self.name).name]
        return "/".join(map(str, filter(None, parts)))

    def place(self, text: str, function: str | None = None) -> str:
        line = f"line {self.lines[text]}" if text in self.lines else None
        return ": ".join(filter(None, [self.name, line, function]))


def read_sources(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Source]:
    """A folder stands for the YAML files in it."""
    for file in {file.resolve(): file for path in map(Path, paths) for file in _files(path)}.values():
        text = jsontext.decode(jsontext.read_bytes(file, limits.DEFINITION_BYTES), str(file))
        text = re.sub(r"(?m)^```\w*", "", text)  # as a chat model's reply has around it
        document = (jsontext if file.suffix.lower() == ".json" else yaml_text).parse(text, str(file))
        if isinstance(document, dict) and "data" in document:  # Home Assistant names the intent by the folder
            document["intents"] = {file.resolve().parent.name: {"data": document.pop("data")}}
        yield Source(str(file), document, yaml_text.lines_of_texts(text))


def _files(path: Path) -> list[Path]:
    """Home Assistant's `sentences/LANGUAGE` brings the lists and rules beside it. `intents.yaml` has no sentences."""
    if not path.is_dir():
        return [path]
    if not (found := sorted(path.rglob("*.y*ml"))):
        raise InputError(f"{path}: has no YAML file of sentences")
    if (whole := path.resolve()).parent.name == "sentences":
        patterns = ("lists/*.yaml", f"lists/{whole.name}/*.yaml", f"rules/{whole.name}/*.yaml")
        return [file for pattern in patterns for file in sorted(whole.parent.parent.glob(pattern))] + found
    return [file for file in found if not (file.name == "intents.yaml" and file.with_name("sentences").is_dir())]


def templates_in(sources: Iterable[Source], wanted: Callable[[str], bool]) -> tuple[list[Template], str | None]:
    """Those of the `wanted` intents, and their main language. A file's lists and rules serve all in its language."""
    documents, found, unchecked = [(source, _validated(source)) for source in sources], [], set[str]()
    languages = Counter(document.language for _, document in documents if document.language)
    scopes = {language: (dict[str, SlotList](), dict[str, Expression]()) for language in [None, *languages]}
    for source, document in sorted(documents, key=lambda entry: bool(entry[1].language and len(languages) > 1)):
        for language in {None, document.language} if document.language else scopes:
            scopes[language] = _widened(source, document, *scopes[language])
    for source, document in documents:
        for name, intent in ((name, intent) for name, intent in document.intents.items() if wanted(name)):
            lists, rules = scopes[document.language]
            for block in intent.data:
                lists, rules = _widened(source, block, *scopes[document.language], name)
                fixed = ({"domain": block.inferred_domain} if block.inferred_domain else {}) | block.slots
                if (fitting := _in_context(lists, block, unchecked)) is not None:
                    places = [(source.place(text, name), text) for text in block.sentences]
                    found += [
                        Template(place, name, _expression(text, place), fitting, rules, fixed, document.language)
                        for place, text in places
                    ]
            places = [(source.place(text, name), text) for text in intent.near_misses]
            found += [Template(place, None, _expression(text, place), lists, rules, {}) for place, text in places]
    if unchecked:
        notice(f'no list gives its values a "context" with {", ".join(sorted(unchecked))}, so any value is drawn there')
    return found, "en" if "en" in languages else next(iter(languages), None)


def _in_context(lists: dict[str, SlotList], block: _Block, unchecked: set[str]) -> dict[str, SlotList] | None:
    """The lists with only the values that a block's context admits. None if that leaves one of them empty."""
    required = block.requires_context | ({"domain": block.name_domains} if block.name_domains else {})
    for key, given, is_wanted in [
        *((key, given, True) for key, given in required.items()),
        *((key, given, False) for key, given in block.excludes_context.items()),
    ]:
        given = given.get("value") if isinstance(given, dict) else given
        if given in (None, "default"):  # any will do, such as the speaker's own area
            continue
        named, kept = given if isinstance(given, list) else [given], dict[str, SlotList]()
        for name, listed in lists.items():
            if isinstance(listed, TextSlotList) and any(key in (value.context or {}) for value in listed.values):
                values = [value for value in listed.values if ((value.context or {}).get(key) in named) == is_wanted]
                if not values and any(f"{{{name}" in sentence for sentence in block.sentences):
                    return None
                kept[name] = TextSlotList(name, values or listed.values)
        unchecked |= set() if kept else {key}
        lists = lists | kept
    return lists


def _validated(source: Source) -> _Document:
    try:
        document = _Document.model_validate(source.document)
    except ValidationError as error:
        problem = error.errors()[0]
        steps = list(map(str, problem["loc"]))
        cause = "must be text; put it in quotes" if problem["type"] == "string_type" else problem["msg"]
        cause = "expected keys with values" if problem["type"] == "model_type" else cause
        cause = "is no key of a file of sentences" if problem["type"] == "extra_forbidden" else cause
        place = source.place(steps[1] if len(steps) > 1 else "".join(steps))
        raise InputError(f"{place}: {'.'.join(steps) or 'the file'}: {cause}") from None
    if not document.model_fields_set - {"language"}:
        raise InputError(f'{source.name}: has no "intents", "lists" or "expansion_rules"')
    return document


def _widened(
    source: Source, scope: _Scope, lists: dict[str, SlotList], rules: dict[str, Expression], function: str | None = None
) -> tuple[dict[str, SlotList], dict[str, Expression]]:
    more_lists = {name: _list(name, given, source.place(name, function)) for name, given in scope.lists.items()}
    more_rules = {name: _expression(text, source.place(text, function)) for name, text in scope.expansion_rules.items()}
    rules, sizes = rules | more_rules, dict[str, int]()
    for name in more_rules:
        if _size(RuleReference(name), rules, sizes) > _LARGEST:
            raise InputError(f"{source.place(name, function)}: the rule <{name}> has over {_LARGEST:,} parts in all")
    return lists | more_lists, rules


def _size(expression: Expression, rules: Mapping[str, Expression], sizes: dict[str, int]) -> int:
    """Of an expression with its rules written out. An unknown or circular one is refused where it is used."""
    if isinstance(expression, RuleReference) and (name := expression.rule_name) in rules:
        if name not in sizes and len(sizes) < 2000:
            sizes[name] = 1
            sizes[name] = _size(rules[name], rules, sizes)
        return sizes.get(name, 1)
    return 1 + sum(_size(item, rules, sizes) for item in expression.items) if isinstance(expression, Group) else 1


def _list(name: str, given: dict[str, Any], place: str) -> SlotList:
    if isinstance(values := given.get("values"), list):  # YAML reads some as numbers
        pairs = [value if isinstance(value, dict) else {"in": value} for value in values]
        given = given | {"values": [{"out": AS_WORDED} | pair | {"in": str(pair.get("in", ""))} for pair in pairs]}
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
