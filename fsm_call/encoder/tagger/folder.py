"""The folder that `learn` writes. docs/teaching.md describes its format."""

import hashlib
import json
import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, cast

import numpy as np
import tokenizers
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fsm_call import jsontext
from fsm_call.call import Call
from fsm_call.compiler.functions.example import Example, examples_of_function
from fsm_call.encoder.checker.network import Adapted
from fsm_call.encoder.precedents import Precedent, Precedents
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import Slot, with_references, with_template
from fsm_call.encoder.tagger.tagging import Tagger, Temperatures, Trained
from fsm_call.errors import InputError
from fsm_call.models.checkpoint.bundles import Bundle, is_bundle, open_bundle
from fsm_call.models.checkpoint.compact import Restored
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import MANIFEST, is_learned, read_manifest, resolve_encoder
from fsm_call.models.checkpoint.weights import Weights
from fsm_call.store.files import Damaged, StoredArrays, pack, replacing

_WEIGHTS = r"tagger-[0-9a-f]{16}\.safetensors"
_TEXTS, _BODY = ("config", "tokenizer", "examples", "order", "precedents", "templates"), "encoder."
_CHECKER, _VOTES = "checker.", "votes."


class LearnedModel(NamedTuple):
    """A trained tagger, with what it was trained on."""

    tagger: Tagger
    functions: dict[str, dict[str, Any]]  # each definition, by name
    examples: tuple[Example, ...]
    encoder: str
    takes_replies: bool = True  # it was trained on answers to questions too
    bundle: Bundle | None = None
    adapted: Adapted | None = None
    precedents: Precedents = {}
    templates: Sequence[Any] = ()  # the name and the content of each file, for `learn --from`
    votes: Mapping[str, Any] = {}  # the arrays of `Votes`, if it has them

    @property
    def has_language_model(self) -> bool:
        return not self.bundle or bool(self.bundle.language_model)

    @property
    def seen(self) -> Mapping[str, list[str]]:
        """Of each function that had examples, the parameters that those had."""
        seen: dict[str, dict[str, Any]] = {}
        for call in (example.calls[0] for example in self.examples if len(example.calls) == 1):
            seen.setdefault(call.name, {}).update(call.parameters)
        return self.bundle.seen if self.bundle else {name: list(keys) for name, keys in seen.items()}


class _Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["fsm-call learned model"] = "fsm-call learned model"
    version: Literal[3] = 3
    model: str
    encoder: str
    weights: Annotated[str, Field(pattern=f"^{_WEIGHTS}$")]
    temperatures: Annotated[list[Annotated[float, Field(gt=0, allow_inf_nan=False)]], Field(min_length=3, max_length=3)]
    functions: dict[str, dict[str, Any]]
    slots: dict[str, list[Slot]]
    takes_replies: bool
    checker: Literal["english", "multilingual"] | None = None  # the base of the adapted one


def _name_for(weights: bytes) -> str:
    return f"tagger-{hashlib.sha256(weights).hexdigest()[:16]}.safetensors"


def write_folder(folder: Path, learned: LearnedModel, model: str, body: Mapping[str, Any] | None = None) -> None:
    """The weights get a new name, and the manifest that points to them is replaced last: a kill leaves either whole.

    A bundle gives the encoder's `body` in its own form.
    """
    trained = learned.tagger.trained
    rows = [
        {"prompt": e.prompt, "calls": [call.to_dict() for call in e.calls], "now": e.now, "origin": e.origin}
        | ({"is_automatic": True} if e.is_automatic else {})
        for e in learned.examples
    ]
    texts = {
        "config": json.dumps(trained.config),
        "tokenizer": trained.pieces.tokenizer.to_str(),
        "examples": jsontext.spell(rows),
        "precedents": jsontext.spell(dict(learned.precedents)),
        "templates": jsontext.spell(list(learned.templates)),
        "order": jsontext.spell(list(learned.tagger.slots)),  # of the heads' rows; a tool may sort a manifest's keys
    }
    arrays = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
    body = {_BODY + name: weight for name, weight in (trained.body if body is None else body).items()}
    arrays |= {_CHECKER + name: weight for name, weight in learned.adapted.update.items()} if learned.adapted else {}
    arrays |= {_VOTES + name: weight for name, weight in learned.votes.items()}
    data = pack(arrays | body | trained.weights, {"format": "fsm-call tagger"})
    manifest = _Manifest(
        model=model,
        encoder=learned.encoder,
        weights=_name_for(data),
        temperatures=list(learned.tagger.temperatures),
        functions=learned.functions,
        takes_replies=learned.takes_replies,
        checker=learned.adapted and learned.adapted.base,  # type: ignore[arg-type]
        slots={name: list(slots) for name, slots in learned.tagger.slots.items()},
    )
    replaced = read_manifest(folder).get("weights") if is_learned(folder) else None
    for name, content in ((manifest.weights, data), (MANIFEST, manifest.model_dump_json(indent=1).encode())):
        with replacing(folder / name) as file:
            file.write(content)
    for path in folder.iterdir():
        is_own = re.fullmatch(_WEIGHTS, path.name) and path.name != manifest.weights
        # A killed run leaves weights that no manifest names. Their name, a digest, shows who wrote them.
        is_own = is_own and (path.name == replaced or path.name == _name_for(path.read_bytes()))
        if is_own or re.fullmatch(rf"\.{_WEIGHTS}\.[0-9a-f]{{8}}\.partial", path.name):
            with suppress(OSError):  # on Windows, an app may still have it open
                path.unlink()


def read_folder(folder: Path) -> LearnedModel:
    stored, bundle = read_manifest(folder), open_bundle(folder) if is_bundle(folder) else None
    if stored["version"] == 1 and list(stored)[:3] != ["format", "version", "model"]:  # its order is nowhere else
        raise InputError(f"{folder / MANIFEST}: its keys were reordered; restore it, or run `fsm-call learn` again")
    try:
        manifest = _Manifest.model_validate(
            stored | {"version": 3} | ({"takes_replies": False} if stored["version"] == 1 else {})
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{folder / MANIFEST}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    path, slots = folder / manifest.weights, manifest.slots
    if not path.is_file():
        raise InputError(
            f"{path}: is missing, and {MANIFEST} names it; copy the whole folder, or run `fsm-call learn` again"
        )
    try:
        arrays = StoredArrays(path)
        config, tokenizer, rows = (arrays[name].tobytes().decode() for name in ("config", "tokenizer", "examples"))
        examples = tuple(
            Example(
                f"{folder}: example {number}",
                row["prompt"],
                tuple(Call(**call) for call in row["calls"]),
                row.get("now"),
                row.get("origin", "situated"),  # before version 3, nothing tells
                row.get("is_automatic", False),
            )
            for number, row in enumerate(json.loads(rows), 1)
        )
        if stored["version"] == 1:  # it didn't know dates from other text
            slots = {
                name: [with_template(slot, examples_of_function(examples, name)) for slot in slots[name]]
                for name in slots
            }
        else:
            slots = {name: slots[name] for name in json.loads(arrays["order"].tobytes())}
        if stored["version"] < 3:  # it took every word as it stood
            slots = {
                name: [with_references(slot, examples_of_function(examples, name)) for slot in slots[name]]
                for name in slots
            }
        later = {name: json.loads(arrays[name].tobytes()) for name in ("precedents", "templates") if name in arrays}
        precedents = {wording: Precedent(*fields) for wording, fields in later.get("precedents", {}).items()}
        body: Any = Restored(arrays, _BODY)
        if bundle:  # it has the weights that training left alone only once
            body = ChainMap(body, cast(Any, Restored(Weights(resolve_encoder(manifest.encoder, Part.WEIGHTS)))))
        heads = {
            name: np.array(arrays[name])
            for name in arrays
            if name not in _TEXTS and not name.startswith((_BODY, _CHECKER, _VOTES))
        }
        trained = Trained(json.loads(config), Pieces(tokenizers.Tokenizer.from_str(tokenizer)), body, heads, slots)
        tagger = Tagger(
            trained, Temperatures(*manifest.temperatures), identity := (manifest.weights, path.stat().st_mtime_ns)
        )
    except (Damaged, KeyError, ValueError, RuntimeError) as error:
        cause = error if isinstance(error, Damaged) else "it doesn't fit its manifest"
        raise InputError(f"{path}: is damaged: {cause}; run `fsm-call learn` again") from None
    adapted = Adapted(manifest.checker, Restored(arrays, _CHECKER), identity) if manifest.checker else None
    return LearnedModel(
        tagger,
        manifest.functions,
        examples,
        manifest.encoder,
        manifest.takes_replies,
        bundle,
        adapted,
        precedents,
        later.get("templates", ()),
        {name.removeprefix(_VOTES): np.array(arrays[name]) for name in arrays if name.startswith(_VOTES)},
    )
