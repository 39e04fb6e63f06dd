"""The folder that `fsm-call bundle` writes. docs/shipping.md describes its format."""

import os
from pathlib import Path
from typing import Annotated, Literal, TypeGuard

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
    version: Literal[1] = 1
    language_model: _Inside | None
    encoders: dict[str, _Inside]  # by the name that the hub has for them
    seen: dict[str, list[str]]  # the parameters that each function's examples had
    files: list[_Inside]


def is_bundle(model: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(model, str | os.PathLike) and os.path.isfile(Path(model, INDEX))


def open_bundle(folder: str | os.PathLike[str]) -> Bundle:
    """From now on, this process takes the bundle's encoders and compiled functions in place of any others."""
    name = str(path := Path(folder, INDEX))
    try:
        bundle = Bundle.model_validate(
            jsontext.parse(jsontext.decode(jsontext.read_bytes(path, limits.DEFINITION_BYTES), name), name)
        )
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "it needs a newer fsm-call" if problem["loc"] == ("version",) else problem["msg"]
        raise InputError(f"{name}: {'.'.join(map(str, problem['loc']))}: {cause}") from None
    if lacking := next((file for file in bundle.files if not Path(folder, file).is_file()), None):
        raise InputError(f"{Path(folder, lacking)}: is missing, and {INDEX} names it; copy the whole folder")
    _encoders.update({name: Path(folder, inside).absolute() for name, inside in bundle.encoders.items()})
    cache.shipped.add(Path(folder, CACHE).absolute())
    return bundle


def bundled_encoders() -> dict[str, Path]:
    return {name: folder for name, folder in _encoders.items() if folder.is_dir()}
