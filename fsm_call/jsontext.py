"""Read users' JSON strictly, with messages that name the file and the line."""

import json
import re
from pathlib import Path
from typing import Any, NoReturn

from fsm_call import limits
from fsm_call.errors import InputError

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"\s*:?|[\[\]{}]|-?Infinity|NaN|[0-9]{4300,}')
# Compact, and with text as it is: the spelling of calls, and of definitions in prompts.
spell = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > limit else file.read(limit + 1 if not path.is_file() else -1)
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror}") from None
    if max(len(data), path.stat().st_size) > limit:
        raise InputError(f"{path}: is larger than the limit of {limit // 2**20} MiB")
    return data


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}: line {line}: is not UTF-8 text; save the file as UTF-8") from None


class _Irregular(ValueError):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(pairs)) < len(pairs):
        raise _Irregular
    return result


def _refuse(_: str) -> NoReturn:
    raise _Irregular


DECODER = json.JSONDecoder(object_pairs_hook=_unique, parse_constant=_refuse)


def parse(text: str, name: str, first_line: int = 1) -> Any:
    """Unlike `json.loads`, this refuses duplicate keys and NaN."""
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        before = text[: error.pos].rstrip()
        if not text.strip():
            raise InputError(f"{name}: is empty") from None
        if before.endswith(",") and text[error.pos : error.pos + 1] in ("]", "}"):
            position, cause = len(before) - 1, "a trailing comma"
        else:
            position, cause = error.pos, error.msg.removesuffix(" at").removesuffix(" starting")
    except (ValueError, RecursionError):
        position, cause = _find_irregularity(text)
    line, column = first_line + text.count("\n", 0, position), position - text.rfind("\n", 0, position)
    raise InputError(f"{name}: line {line}, column {column}: invalid JSON: {cause}")


def is_plain(value: Any, deepest: int) -> bool:
    """Whether it can be written as UTF-8 JSON, and nests no deeper than this."""
    level = [value]
    for _ in range(deepest):
        level = [own for own in level if isinstance(own, dict | list)]
        level = [inner for own in level for inner in (own.values() if isinstance(own, dict) else own)]
    try:
        return not level and bool(spell(value).encode())
    except ValueError:
        return False


def _find_irregularity(text: str) -> tuple[int, str]:
    """The parser's hooks aren't told where they are, so look for the place afterwards."""
    keys: list[set[str]] = []
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            keys.append(set())
            if len(keys) > limits.JSON_NESTING:
                return token.start(), f"nested deeper than the limit of {limits.JSON_NESTING}"
        elif token[0] in "]}":
            keys.pop()
        elif token[0].endswith(":"):
            if (key := json.loads(token[0][:-1])) in keys[-1]:
                return token.start(), f"duplicate key {spell(key)}"
            keys[-1].add(key)
        elif not token[0].startswith('"'):
            return token.start(), "a number with too many digits" if token[0].isdigit() else f"{token[0]} is no number"
    return 0, "nested too deeply"
