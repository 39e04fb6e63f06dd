"""The folder that `fsm-call bundle` writes. docs/shipping.md describes its format."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, TypeGuard

import xxhash
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fsm_call import jsontext, limits
from fsm_call.errors import InputError
from fsm_call.store import cache

INDEX, FUNCTIONS, CACHE = "bundle.json", "functions.json", "cache"
_Inside = Annotated[str, Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]  # a path that can't leave the bundle
_encoders: dict[str, Path] = {}


class Bundle(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["fsm-call bundle"] = "fsm-call bundle"
    version: Literal[2] = 2
    language_model: _Inside | None
    encoders: dict[str, _Inside]  # by the name that the hub has for them
    seen: dict[str, list[str]]  # the parameters that each function's examples had
    files: dict[_Inside, str | None]  # each with its checksum; version 1 had none


def is_bundle(model: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(model, str | os.PathLike) and os.path.isfile(Path(model, INDEX))


def read_index(folder: str | os.PathLike[str]) -> Bundle:
    name = str(path := Path(folder, INDEX))
    stored = jsontext.parse(jsontext.decode(jsontext.read_bytes(path, limits.DEFINITION_BYTES), name), name)
    if isinstance(stored, dict) and stored.get("version") == 1 and isinstance(stored.get("files"), list):
        stored |= {"version": 2, "files": dict.fromkeys(map(str, stored["files"]))}
    try:
        return Bundle.model_validate(stored)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "it needs a newer fsm-call" if problem["loc"] == ("version",) else problem["msg"]
        raise InputError(f"{name}: {'.'.join(map(str, problem['loc']))}: {cause}") from None


def checksum_of(path: Path) -> str:
    status = path.stat()
    return _checksum(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=256)
def _checksum(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def open_bundle(folder: str | os.PathLike[str]) -> Bundle:
    """Check a bundle's files. From now on, this process takes its encoders and compiled functions before any others."""
    bundle = read_index(folder)
    for file, checksum in bundle.files.items():
        if file.startswith(f"{CACHE}/"):  # those check themselves, and can be made again
            continue
        if not (path := Path(folder, file)).is_file():
            raise InputError(f"{path}: is missing, and {INDEX} names it; copy the whole folder")
        if checksum and checksum != checksum_of(path):
            raise InputError(f"{path}: is damaged or was changed; copy the whole folder, or build the bundle again")
    _encoders.update({name: Path(folder, inside).absolute() for name, inside in bundle.encoders.items()})
    cache.shipped.add(Path(folder, CACHE).absolute())
    return bundle


def bundled_encoders() -> dict[str, Path]:
    return {name: folder for name, folder in _encoders.items() if folder.is_dir()}
