"""The compiled file. docs/how-it-works.md describes its format."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsm_call.compiler.tokens.tables import Tables, check_tables
from fsm_call.store.cache import compiler_version
from fsm_call.store.files import Damaged, pack, unpack

FORMAT = "fsm-call automaton"
VERSION = 2
_FACTS = {"depth": int, "lenient": bool, "model": str, "vocabulary": str, "tokens": int}
_NOTES = ("omitted", "left_out", "warnings")  # version 1 only has the first


@dataclass(frozen=True)
class Compiled:
    definitions: str  # JSON
    depth: int
    lenient: bool
    omitted: tuple[str, ...]
    model: str  # where the vocabulary came from, if that has a name
    vocabulary: str  # its digest
    tokens: int
    tables: Tables | None  # None if another version of the compiler made them
    left_out: tuple[str, ...] = ()  # the functions that a lenient compile could not take
    warnings: tuple[str, ...] = ()


def to_bytes(compiled: Compiled) -> bytes:
    assert compiled.tables
    arrays = {**compiled.tables._asdict(), "definitions": np.frombuffer(compiled.definitions.encode(), np.uint8)}
    facts = {name: getattr(compiled, name) for name in (*_FACTS, *_NOTES)}
    return pack(
        arrays, {"format": FORMAT, "version": str(VERSION), "compiler": compiler_version(), "facts": json.dumps(facts)}
    )


def from_bytes(data: bytes) -> Compiled:
    """Every version keeps `definitions` and `facts` and only adds to them, so any old file can be compiled anew."""
    arrays, metadata = unpack(data)
    if metadata.get("format") != FORMAT:
        raise Damaged("it is not a compiled function set")
    try:
        facts = json.loads(metadata["facts"])
        if any(type(facts[name]) is not kind for name, kind in _FACTS.items()):
            raise ValueError("invalid facts")
        tables = None
        if (metadata["version"], metadata["compiler"]) == (str(VERSION), compiler_version()):
            tables = Tables(*(arrays[name] for name in Tables._fields))
            check_tables(tables, facts["tokens"])
        known: dict[str, Any] = {name: facts[name] for name in _FACTS} | {
            name: tuple(map(str, facts.get(name, ()))) for name in _NOTES
        }
        return Compiled(arrays["definitions"].tobytes().decode(), tables=tables, **known)
    except KeyError as error:
        raise Damaged(f"it lacks {error}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise Damaged(f"it has {error}" if str(error).startswith("invalid") else "its contents are malformed") from None
