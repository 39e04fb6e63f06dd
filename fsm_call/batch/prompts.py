"""Read prompts from JSON, JSON Lines, YAML, CSV, TSV or plain text."""

import hashlib
import io
import json
import math
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from fsm_call import jsontext, limits
from fsm_call.batch.tables import DELIMITERS, TITLE_ROWS, columns_of, table_rows
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.functions.read import YAML_SUFFIXES, read_functions
from fsm_call.errors import InputError
from fsm_call.judging.state import IDLE, State, state_of
from fsm_call.values.setting import parse_now

_BLANK = re.compile(r"[ \t\r\n]*")
_LIKE_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{"\]]|\[[ \t\r]*\n|("([^"\\\n]|\\.)*+"[ \t\r]*(\n\s*+|\Z))++\Z)')
_LIKE_YAML = re.compile(
    r"(#.*\n|\s)*+(---\s*\n\s*(- |prompt: )|prompts:\s*\n|(\w+:\s*\n\s*)?-\s+(\w+:.*\n +)*prompt: )", re.I
)
_LIKE_RECORDS = re.compile(
    r'(#.*\n|\s)*+(\[[ \t\r]*\n\s*+"|(\[\s*)?\{\s*("\w+"\s*:[^{}]{1,200}?,\s*)?"prompts?"\s*:)', re.I
)
_DOCUMENTS = {"{\\rtf": "RTF", "%pdf-": "a PDF file", "<!doctype html": "HTML", "<html": "HTML", "<?xml": "XML"}
_EXPECTED = {"expected", "ground_truth"}
_KEYS = {
    "prompt",
    "id",
    "context",
    "now",
    "previous",
    "functions",
    "tools",
    "toolconfig",
    "question",
    "function",
    *_EXPECTED,
}
_RESULT = {"name", "parameters", "calls", "status", "error", "value"}  # a row of results may serve as an example


class Record(NamedTuple):
    line: int
    prompt: str
    id: Any = None
    functions: FunctionSet | None = None  # its own
    extra: dict[str, Any] | None = None  # what `eval` and examples read
    context: str | None = None  # such as the open document
    now: str | None = None
    previous: State = IDLE
    is_logged: bool = False  # it is a line of a log
    withdraws: str | None = None  # there, the earlier prompt whose call this reply refused or changed


class Prompts(NamedTuple):
    name: str
    digest: str
    records: list[Record]


def read_prompts(source: str) -> Prompts:
    """`source` is a path, or "-" for standard input."""
    name = "standard input" if source == "-" else source
    if source == "-":
        data = sys.stdin.buffer.read(limits.PROMPT_FILE_BYTES + 1)
        if len(data) > limits.PROMPT_FILE_BYTES:
            raise InputError(f"{name}: is larger than the limit of {limits.PROMPT_FILE_BYTES // 2**20} MiB")
    else:
        data = jsontext.read_bytes(Path(source), limits.PROMPT_FILE_BYTES)
    text = jsontext.decode(data, name)
    if not text.strip():
        raise InputError(f"{name}: is empty")
    records = list(_records(text, name, Path(source).suffix.lower()))
    return Prompts(name, hashlib.sha256(data).hexdigest(), records)


def one_prompt(text: str) -> Prompts:
    return Prompts("the prompt", hashlib.sha256(ascii(text).encode()).hexdigest(), [Record(1, text)])


def _records(text: str, name: str, suffix: str) -> Iterator[Record]:
    if kind := next((kind for start, kind in _DOCUMENTS.items() if text.lstrip()[:20].lower().startswith(start)), None):
        raise InputError(f"{name}: is {kind}, not plain text; save it as plain text")
    if suffix in (".csv", ".tsv"):
        rows = table_rows(text, name, "\t" if suffix == ".tsv" else DELIMITERS)
        return (
            Record(
                n,
                row["prompt"],
                row.get("id") or None,
                context=row.get("context") or None,
                now=_now(row.get("now"), name, n),
            )
            for n, row in rows
        )
    if suffix in YAML_SUFFIXES:
        from fsm_call.compiler.functions.yaml_text import items

        return (record_of(value, name, line) for line, value in items(text, name))
    if suffix in (".json", ".jsonl", ".ndjson") or (_is_json(text) if suffix == ".txt" else _LIKE_JSON.match(text)):
        return (record_of(value, name, line) for line, value in json_values(text, name))
    if _LIKE_YAML.match(text):
        raise InputError(f"{name}: looks like YAML; name the file .yaml")
    lines = [(number, line.strip()) for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()]
    for number, line in lines[: 1 if suffix == ".txt" else TITLE_ROWS]:
        if "prompt" in columns_of(re.split("[,;\t]", line.replace('"', ""))):
            raise InputError(f"{name}: line {number}: looks like the header of a table; name the file .csv or .tsv")
    return (Record(*line) for line in lines)


def _is_json(text: str) -> bool:
    """Whether it is one array, or its first and last lines are objects. A prompt may well start as JSON does."""
    if _LIKE_RECORDS.match(text):  # even if it is torn, which its reader then says
        return True
    lines = text.strip().split("\n")
    with suppress(ValueError, RecursionError):
        if lines[0].startswith("["):
            return all(isinstance(item, str | dict) for item in json.loads(text))
        return all(isinstance(json.loads(line), dict) for line in (lines[0], lines[-1]))
    return False


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """The items of an array, or the values of JSON Lines, each with its line."""
    is_array = text.lstrip().startswith("[")
    if is_array:
        jsontext.parse(text, name)  # for its messages; the walk below then meets no fault
    place = text.index("[") + 1 if is_array else 0
    line, counted = 1, 0
    while True:
        place = _BLANK.match(text, place).end()  # type: ignore[union-attr]
        if place == len(text) or (is_array and text[place] == "]"):
            return
        if is_array and text[place] == ",":
            place += 1
            continue
        line, counted = line + text.count("\n", counted, place), place
        try:
            value, place = jsontext.DECODER.raw_decode(text, place)
        except (ValueError, RecursionError):
            start = text.rfind("\n", 0, place) + 1
            jsontext.parse(
                text[start:].partition("\n")[0] if text[place + 1 : place + 2] not in "\r\n" else text[start:],
                name,
                line,
            )
            raise InputError(f"{name}: line {line}: invalid JSON") from None
        yield line, value


def record_of(value: Any, name: str, line: int) -> Record:
    if isinstance(value, str):
        return Record(line, value)
    if not isinstance(value, dict):
        raise InputError(
            f'{name}: line {line}: expected text or an object with a "prompt", not {json.dumps(value)[:40]}'
        )
    fields: dict[str, Any] = {}
    for key, inner in value.items():
        if (known := key.strip().lower()) in _KEYS:
            if known in fields:
                raise InputError(f'{name}: line {line}: has more than one "{known}" key')
            fields[known] = inner
    if "prompt" not in fields and isinstance(fields.get("question"), list):
        fields |= {"prompt": _bfcl_prompt(fields["question"]), "functions": fields.get("function")}
    if "prompt" not in fields:
        raise InputError(f'{name}: line {line}: has no "prompt" key')
    if not isinstance(fields["prompt"], str):
        raise InputError(
            f'{name}: line {line}: "prompt" must be text in quotes, not {json.dumps(fields["prompt"])[:40]}'
        )
    if isinstance(config := fields.get("toolconfig"), dict) and "tools" in config:  # Bedrock's; Gemini's lists none
        fields.setdefault("tools", config["tools"])
    if fields.get("tools") and fields.get("functions"):
        raise InputError(f'{name}: line {line}: has both "functions" and "tools"; keep one')
    if (functions := fields.get("tools") or fields.get("functions")) is not None:
        if not isinstance(functions, list | dict):  # a string would be opened as a path
            raise InputError(f'{name}: line {line}: "functions" must be a list of definitions')
        fields["functions"] = read_functions(functions, f"{name}: line {line}", keep_going=True, may_be_empty=True)
    if isinstance(fields.get("id"), float) and math.isinf(fields["id"]):
        raise InputError(f'{name}: line {line}: "id" is too large a number; put it in quotes')
    extra = {key: fields[key] for key in fields.keys() & _EXPECTED} or {k: value[k] for k in value.keys() & _RESULT}
    if not isinstance(context := fields.get("context"), str | None):
        context = json.dumps(context, ensure_ascii=False)
    try:
        previous = state_of(fields.get("previous"))
    except InputError as error:
        raise InputError(f"{name}: line {line}: {error}") from None
    now = _now(fields.get("now"), name, line)
    record = Record(
        line, fields["prompt"], fields.get("id"), fields.get("functions"), extra or None, context, now, previous
    )
    return record._replace(is_logged=True, withdraws=value.get("withdraws")) if "log" in value else record


def _now(given: Any, name: str, line: int) -> str | None:
    try:
        moment = parse_now(given or None)
    except InputError as error:
        raise InputError(f"{name}: line {line}: {error}") from None
    return moment.isoformat() if moment else None


def _bfcl_prompt(turns: list[Any]) -> str | None:
    try:
        (messages,) = turns
        return "\n\n".join(message["content"] for message in messages)
    except (ValueError, TypeError, KeyError):
        return None
