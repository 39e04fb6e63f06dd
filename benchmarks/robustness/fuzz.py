"""Fuzz targets. Each may raise InputError, and nothing else. `make fuzz` runs them with bounds checks on."""

import json
import logging
import random
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

_SCRATCH = tempfile.TemporaryDirectory()
_SCHEMA = {
    "type": "object",
    "properties": {
        "a": {"type": "string", "maxLength": 5, "pattern": "^[a-c]+"},
        "b": {"type": "array", "items": {"$ref": "#/$defs/n"}, "minItems": 2, "maxItems": 4},
        "c": {"oneOf": [{"enum": ["x", 1, None]}, {"type": "string", "minLength": 2}]},
    },
    "required": ["a", "c"],
    "$defs": {"n": {"type": "integer", "minimum": 0, "maximum": 99, "multipleOf": 3}},
}
_FUNCTIONS = [{"name": "f", "parameters": _SCHEMA}, {"name": "g", "parameters": {"s": {"type": "string"}}}]
_FORMATS = {name: {"type": "string", "format": name} for name in ("date", "time", "date-time", "duration")}
_VALUES = [{"name": "f", "parameters": _FORMATS | {"minutes": {"type": "integer"}, "price": {"type": "number"}}}]
_PATTERNS = [r"^(?=.*\d)[a-z\u00e9-]{2,5}$|\bx(?!y)+?", r"(?<n>\p{Lu}|[^\s\x41])*\cJ\u{1F600}"]


@cache
def _vocabulary() -> Any:
    from fsm_call.compiler.tokens.vocabulary import prepare

    pairs = [bytes([a, b]) for a in range(32, 127, 2) for b in range(32, 127, 3)]  # enough for wide states
    return prepare([*(bytes([byte]) for byte in range(256)), *pairs, b'"}}'])


def _exercise(functions: Any) -> bool:
    """Compile or load, then run every kernel. Returns whether it got that far."""
    import fsm_call

    loaded = False
    with suppress(fsm_call.InputError):
        automaton, rng = fsm_call.compile(functions, _vocabulary(), cache=False, depth=1), np.random.default_rng(0)
        loaded, matcher = True, automaton.__compiled_set__().cursor()
        for _ in range(40):
            if not matcher.is_finished:
                matcher.bitmask(), matcher.allowed(), matcher.forced()
                matcher.select(rng.standard_normal(len(_vocabulary()), np.float32))
        matcher.closing_within(200)
    return loaded


def _file(data: bytes) -> Path:
    path = Path(_SCRATCH.name, "input")
    path.write_bytes(data)
    return path


def patterns(data: bytes) -> None:
    _exercise(
        [{"name": "f", "parameters": {"v": {"type": ["string", "null"], "pattern": data.decode(errors="ignore")}}}]
    )


def definitions(data: bytes) -> None:
    """Raw text seldom parses, so most inputs are used as the seed of changes to a valid document."""
    _exercise(_file(data))
    rng, document = random.Random(data), json.loads(json.dumps(_FUNCTIONS))
    for _ in range(rng.randint(1, 4)):
        _mutate(document, rng)
    _exercise(_file(json.dumps(document).encode()))


def _mutate(document: Any, rng: random.Random) -> None:
    from fsm_call.compiler.schema.keywords import KIND_OF

    parts = [document]
    for part in parts:
        parts += [
            inner for inner in (part.values() if isinstance(part, dict) else part) if isinstance(inner, dict | list)
        ]
    odd = [
        None,
        True,
        False,
        0,
        -1,
        2,
        0.5,
        1e308,
        10**30,
        "",
        "#",
        "a",
        "object",
        "date",
        [],
        {},
        [[]],
        ["a"],
        {"a": 1},
    ]
    value, part = json.loads(json.dumps(rng.choice([*odd, *parts]))), rng.choice(parts)
    if isinstance(part, dict):
        part[rng.choice([*part, *part, *KIND_OF, "$id", "$schema", "$anchor", "args", "function", "tools"])] = value
    else:
        part.append(value)


@cache
def _compiled() -> bytes:
    import fsm_call
    from fsm_call.compiler.compiled_file import to_bytes

    return to_bytes(fsm_call.compile(_FUNCTIONS, _vocabulary(), cache=False).__compiled_set__().stored)


def compiled(data: bytes) -> bool:
    """Corrupt a compiled file as the bytes direct. Half of the time, its checksum is then made right again."""
    from fsm_call.store.files import pack, unpack

    rng = random.Random(data)
    if rng.random() < 0.5:
        broken, place = bytearray(_compiled()), rng.randrange(rng.choice([1200, len(_compiled())]))
        broken[place : place + rng.choice([1, 1, 4, 10**9])] = rng.choice([data[:4], rng.randbytes(1), b""])
        return _exercise(_file(bytes(broken)))
    arrays, metadata = unpack(_compiled())
    for name in rng.choices(sorted(arrays), k=rng.randint(1, 3)):
        array = arrays[name]
        if rng.random() < 0.15:
            arrays[name] = rng.choice(
                [array[:-1], array[:0], array.ravel(), array.astype(np.int64), array[None]]
            ).copy()
        elif array.size:
            value = rng.choice([-(2**31), -2, -1, 0, 1, 255, 256, 2**31 - 1, rng.randrange(len(array) + 2)])
            array.flat[rng.randrange(array.size)] = np.int64(value).astype(array.dtype)
    if rng.random() < 0.1:
        facts = json.loads(metadata["facts"])
        metadata["facts"] = json.dumps({**facts, rng.choice(sorted(facts)): rng.choice([-1, 2**40, "", None, [1]])})
    return _exercise(_file(pack(arrays, metadata)))


@cache
def _parameters() -> Any:
    from fsm_call.compiler.sets import compile_set

    return compile_set(_VALUES, _vocabulary(), False).signatures["f"].parameters


@cache
def _words(locale: str) -> list[str]:
    from fsm_call.values.lexicon import lexicon_of

    table = lexicon_of(locale[:2]).language
    listed = [phrases for group in table.words.values() for phrases in group]
    return [word for phrases in (*listed, *table.links.values()) for word in phrases.split(", ")]


def phrases(data: bytes) -> int:
    """Read the bytes as text, and a jumble of a language's words that they direct. Returns the count of values."""
    from fsm_call.values.evidence import Evidence
    from fsm_call.values.setting import Place

    rng, count = random.Random(data), 0
    locale = rng.choice(["en_US", "de_DE", "es_ES", "fr_FR"])
    figures = [*"-/.,:%$€", *(str(rng.randrange(10**digits)) for digits in (1, 1, 1, 2, 2, 4, 30))]
    jumble = "".join(rng.choice(rng.choice([_words(locale), figures])) + " " * (rng.random() < 0.8) for _ in range(12))
    setting = Place("America/Sao_Paulo", locale).at(f"{rng.choice([1000, 2024, 9000])}-{rng.choice(['01', '12'])}-31")
    for text in (data.decode(errors="ignore"), jumble):
        for parameter in _parameters():
            for source in Evidence(text, setting, rng.random() < 0.3).sources(parameter):
                assert 0 <= source.span[0] < source.span[1] <= len(text) and json.dumps(source.value, allow_nan=False)
                count += 1
    return count


def corrupt_many(count: int) -> int:
    return sum(compiled(str(seed).encode()) for seed in range(count))


def main() -> None:
    import atheris

    logging.disable()
    target, seconds = sys.argv[1:]
    # numba can't compile instrumented bytecode, so only the modules without kernels are traced.
    traced = [
        "fsm_call.compiler.regex",
        "fsm_call.compiler.schema",
        "fsm_call.compiler.functions",
        "fsm_call.values",
        "fsm_call.jsontext",
        "fsm_call.store",
        "fsm_call.compiler.compiled_file",
        "fsm_call.compiler.tokens.tables",
    ]
    with atheris.instrument_imports(include=["fsm_call"], exclude=_untraced(traced), enable_loader_override=False):
        compiled(b"")
    corpus = Path(_SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate([*_PATTERNS, json.dumps(_FUNCTIONS)]):
        (corpus / str(number)).write_text(seed)
    options = [
        f"-max_total_time={seconds}",
        "-timeout=30",
        "-max_len=600",
        "-rss_limit_mb=4096",
        "-artifact_prefix=.downloads/",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *options], lambda data: globals()[target](data) and None)
    atheris.Fuzz()


def _untraced(traced: list[str]) -> list[str]:
    package = Path(__file__).parents[2] / "fsm_call"
    names = [".".join(path.relative_to(package.parent).with_suffix("").parts) for path in package.rglob("[!_]*.py")]
    return [name for name in names if not name.startswith(tuple(traced))]


if __name__ == "__main__":
    main()
