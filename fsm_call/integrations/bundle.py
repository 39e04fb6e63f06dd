"""Write one folder with all that an app needs offline."""

import glob
import re
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import save_file

from fsm_call.calling.calibration import load_calibration
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.compiled_file import to_bytes
from fsm_call.compiler.narrowing import outlined
from fsm_call.compiler.sets import cache_path, compile_set
from fsm_call.compiler.tokens.vocabulary import byte_vocabulary
from fsm_call.encoder.bases import BASES, base_for
from fsm_call.encoder.tagger.folder import LearnedModel, read_folder, write_folder
from fsm_call.errors import InputError
from fsm_call.models.checkpoint.bundles import CACHE, FUNCTIONS, INDEX, Bundle, checksum_of, is_bundle, read_index
from fsm_call.models.checkpoint.compact import compacted
from fsm_call.models.checkpoint.files import DENSE, POOLING, WEIGHTS, Checkpoint, Part
from fsm_call.models.checkpoint.names import is_learned, read_manifest, resolve
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.models.checkpoint.weights import Weights
from fsm_call.store.files import check_writable, files_in, updating_folder

_LANGUAGE_MODEL = "language-model"


class Written(NamedTuple):
    size: int  # bytes
    examples: int  # of the user's that it holds
    of: int


def write_bundle(output: Path, compiled: CompiledSet, model: str, has_language_model: bool) -> Written:
    if is_bundle(model):
        raise InputError(f"{model}: is a bundle; name the folder or the model that it was made from")
    own = _own_files(output)
    check_writable(str(output.resolve().parent / f".{INDEX}"), [])
    learned = read_folder(Path(model)) if is_learned(model) else None
    if not has_language_model and (untaught := [n for n in compiled.signatures if not (learned and n in learned.seen)]):
        raise InputError(f"{model}: hasn't learned {', '.join(untaught)}, so the bundle needs a language model")
    examples = () if not learned else learned.examples if has_language_model else ()
    with updating_folder(output, own, INDEX) as folder:
        (folder / FUNCTIONS).write_text(compiled.stored.definitions, "utf-8")
        encoders = {name: f"encoders/{_plain(name)}" for name in _encoders_for(compiled, learned)}
        bases = {name: _write_encoder(name, folder / inside) for name, inside in encoders.items()}
        if learned:
            base, body = bases[learned.encoder], learned.tagger.trained.body
            changed = {name: weight for name, weight in body.items() if not _is_unchanged(weight, base.get(name))}
            changed = {name: weight for name, weight in changed.items() if not name.startswith("pooler.")}
            write_folder(
                folder,
                learned._replace(examples=examples, templates=()),
                _plain(read_manifest(model)["model"]),
                dict(compacted(changed)),
            )
        _write_compiled(folder, compiled, model if has_language_model else None)
        language_model = _copy_model(resolve(model, Part.ALL), folder) if has_language_model else None
        files = files_in(folder)
        bundle = Bundle(
            language_model=language_model,
            encoders=encoders,
            seen=dict(learned.seen) if learned else {},
            files={name: checksum_of(folder / name) for name in files},
        )
        (folder / INDEX).write_text(bundle.model_dump_json(indent=1), "utf-8")
        return Written(
            sum((folder / name).stat().st_size for name in files),
            len(examples),
            len(learned.examples) if learned else 0,
        )


def _own_files(output: Path) -> list[str]:
    """The files that an earlier `bundle` wrote there. A folder that holds something else and no bundle is refused."""
    if not output.exists() or (output.is_dir() and all(path.name.startswith(".") for path in output.iterdir())):
        return []
    try:
        return [INDEX, *read_index(output).files]
    except InputError:
        raise InputError(f"{output}: is neither empty nor a bundle; name another") from None


def _plain(name: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", Path(name).name, flags=re.ASCII)


def _encoders_for(compiled: CompiledSet, learned: LearnedModel | None) -> list[str]:
    """The one for similarity, and the checker's for each language that a tenth of the texts are in."""
    texts = [e.prompt for e in learned.examples] if learned else [f.description for f in compiled.functions.functions]
    bases = Counter(base_for(text, None) for text in texts)
    checkers = [BASES[base] for base, count in bases.items() if count >= len(texts) / 10]
    return list(dict.fromkeys([learned.encoder if learned else load_calibration(None).encoder, *checkers]))


def _write_encoder(name: str, folder: Path) -> Weights:
    checkpoint = resolve(name, Part.TOKENIZER | Part.WEIGHTS | Part.POOLING)
    for file in filter(checkpoint.has, ("config.json", *POOLING, *DENSE)):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(checkpoint.folder / file, folder / file)
    Tokenizer(checkpoint).backend.save(str(folder / "tokenizer.json"), pretty=False)
    weights = Weights(checkpoint)
    save_file(
        dict(compacted({key: weights[key] for key in weights if not key.startswith("pooler.")})), folder / WEIGHTS[0]
    )
    shutil.copymode(folder / "config.json", folder / WEIGHTS[0])  # safetensors leaves it to its owner alone
    return weights


def _is_unchanged(weight: Any, base: Any) -> bool:
    return base is not None and np.array_equal(weight, base.astype(weight.dtype))


def _write_compiled(folder: Path, compiled: CompiledSet, model: str | None) -> None:
    """Under the names that the cache would give them."""
    options: dict[str, Any] = {"lenient": compiled.stored.lenient, "depth": compiled.stored.depth, "is_derived": True}
    sets = [
        compile_set(own, byte_vocabulary(), **options) for own in (compiled.functions, outlined(compiled.functions)[0])
    ]
    sets += [compile_set(compiled.functions, model, **options)] if model else []
    (entries := folder / CACHE / "compiled").mkdir(parents=True)
    for stored in (found.stored for found in sets):
        (entries / cache_path(stored).name).write_bytes(to_bytes(replace(stored, model="")))


def _copy_model(checkpoint: Checkpoint, folder: Path) -> str:
    """Gives what stands for it in the bundle."""
    if gguf := checkpoint.gguf:
        files = sorted(gguf.parent.glob(re.sub(r"-\d+-of-", "-*-of-", glob.escape(gguf.name))))
    else:
        settings = [
            path for kind in ("*.json", "*.txt", "*.jinja", "*/*.jinja") for path in checkpoint.folder.glob(kind)
        ]
        files = [*settings, *(checkpoint.folder / file for file in checkpoint.weight_files)]
    for path in files:
        target = folder / _LANGUAGE_MODEL / (_plain(path.name) if gguf else path.relative_to(checkpoint.folder))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return f"{_LANGUAGE_MODEL}/{_plain(gguf.name)}" if gguf else _LANGUAGE_MODEL
