"""Complete a model in the Hugging Face cache, at one revision. The hub is only asked for what isn't on disk."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import constants

from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.files import DENSE, POOLING, Checkpoint, Part
from fsm_call.notices import notice

_SETTINGS = ("config.json", "generation_config.json", "tokenizer_config.json", "special_tokens_map.json")
_TEMPLATES = ("chat_template.jinja", "chat_template.json", "additional_chat_templates/tool_use.jinja")
# Of each list, the first group that the repository has.
_TOKENIZERS = (("tokenizer.json",), ("vocab.json", "merges.txt"), ("vocab.txt",), ("*.model",))
_WEIGHTS = (("model.safetensors",), ("model-*.safetensors", "model.safetensors.index.json"), ("pytorch_model*.bin*",))
_WORTH_A_BAR = 10**7  # bytes
_OPTIONAL = {"generation_config.json", "chat_template.jinja", *POOLING}  # many models have none of them


class Refused(ModelError):
    """The hub won't serve this model, and trying again won't help."""


class Offline(ModelError):
    """The hub can't be reached."""


def cached(name: str) -> Checkpoint | None:
    """What the cache has of the model, which may be only some of its files."""
    with suppress(OSError):
        revision = (_repository(name) / "refs" / "main").read_text().strip()
        return Checkpoint(name, _repository(name) / "snapshots" / revision, revision)
    return None


def fetch(name: str, parts: Part) -> Checkpoint:
    if not (known := cached(name)):
        return _download(name, None, parts)
    if not (lacking := [file for file in known.lacks(parts) if not _absence(known, file).exists()]):
        return known
    try:
        # The revision stays, since compiled files and journals were made for it.
        return _download(name, known.revision, parts)
    except ModelError as error:
        message = f"{error} (the cached copy lacks {', '.join(lacking)})"
        if not _OPTIONAL.issuperset(lacking):
            raise type(error)(message) from None
        logging.getLogger(__name__).warning("%s", message)
        return known


def fetch_gguf(name: str, quantisation: str) -> Path:
    """The repository's file of that quantisation; or if it is in shards, the first."""

    def matching(files: Iterable[str]) -> list[str]:
        ending = rf"(^|[-._/]){re.escape(quantisation)}(-\d+-of-(?P<shards>\d+))?\.gguf$"
        found = [(file, re.search(ending, file, re.I)) for file in sorted(files) if "mmproj" not in file]
        named = [(file, int(match["shards"] or 1)) for file, match in found if match]
        return [file for file, _ in named[: named[0][1]]] if named and len(named) >= named[0][1] else []

    known = cached(name)
    if known and (files := matching(path.as_posix() for path in known.folder.rglob("*.gguf"))):
        return Path(files[0])
    from huggingface_hub import HfApi, hf_hub_download

    with _explained(name):
        listing = HfApi().list_repo_tree(name, recursive=True)
        sizes = {entry.path: entry.size for entry in listing if hasattr(entry, "size") and entry.path.endswith(".gguf")}
        if files := matching(sizes):
            size = sum(sizes[file] for file in files)
            notice(f"downloading {files[0]} of {name} ({size / 1e6:,.1f} MB) to {constants.HF_HUB_CACHE}")
            return [Path(hf_hub_download(name, file)) for file in files][0]
    raise ModelError(f"{name}: has no GGUF file of {quantisation}; it has {', '.join(sorted(sizes)) or 'none at all'}")


def _repository(name: str) -> Path:
    return Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))


def _absence(checkpoint: Checkpoint, file: str) -> Path:
    """The cache's own mark for a file that the revision doesn't have."""
    return _repository(checkpoint.name) / ".no_exist" / str(checkpoint.revision) / file


def latest_commit(name: str) -> str:
    from huggingface_hub import HfApi

    with _explained(name):
        return str(HfApi().model_info(name).sha)


def _download(name: str, revision: str | None, parts: Part) -> Checkpoint:
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url

    listed = None if revision == latest_commit(name) else revision  # a mirror may only list its latest files
    with _explained(name):
        listing = HfApi().list_repo_tree(name, revision=listed, recursive=True)
        sizes = {entry.path: entry.size for entry in listing if hasattr(entry, "size")}
        weights = _first_group(sizes, _WEIGHTS) if Part.WEIGHTS in parts else []
        settings = filter(sizes.__contains__, _SETTINGS + _TEMPLATES + POOLING + DENSE)
        wanted = [*settings, *_first_group(sizes, _TOKENIZERS), *weights]
        # As the hub's own client finds it: a mirror's page of a model may name another commit than its files do.
        commit = revision or str(get_hf_file_metadata(hf_hub_url(name, [*wanted, *sizes][0])).commit_hash)
        checkpoint = Checkpoint(name, _repository(name) / "snapshots" / commit, commit)
        if missing := [file for file in wanted if not checkpoint.has(file)]:
            what = "weights" if set(weights) & set(missing) else "tokenizer and settings"
            size = sum(sizes[file] for file in missing)
            notice(f"downloading the {what} of {name} ({max(size / 1e6, 0.1):,.1f} MB) to {constants.HF_HUB_CACHE}")
        for file in missing:
            with nullcontext() if sizes[file] >= _WORTH_A_BAR else _no_progress_bars():
                hf_hub_download(name, file, revision=commit)
    with suppress(OSError):  # a read-only cache only costs a request at each start
        marks = {_absence(checkpoint, file): "" for file in checkpoint.lacks(parts) if file not in sizes}
        for path, text in (marks if revision else marks | {_repository(name) / "refs" / "main": commit}).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    return checkpoint


def _first_group(files: dict[str, int], groups: tuple[tuple[str, ...], ...]) -> list[str]:
    matches = ([file for file in files if any(fnmatch(file, pattern) for pattern in group)] for group in groups)
    return next(filter(None, matches), [])


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

    if were_shown := not are_progress_bars_disabled():
        disable_progress_bars()
    try:
        yield
    finally:
        if were_shown:
            enable_progress_bars()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.HFValidationError:
        raise Refused(f"{name}: is no folder, and no hub name such as owner/model") from None
    except Exception as outer:  # the hub's client raises many kinds, and wraps a failed download's cause
        error = outer.__cause__ or outer if isinstance(outer, errors.LocalEntryNotFoundError) else outer
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, errors.GatedRepoError):
            cure = f"accept its terms at https://huggingface.co/{name}, then run `hf auth login`"
            raise Refused(f"{name}: is gated; {cure}") from None
        if isinstance(error, errors.RepositoryNotFoundError) or status == 404:
            cure = "check the spelling, or run `hf auth login` if it is private"
            raise Refused(f"{name}: is no folder, and the hub has no such model; {cure}") from None
        if status == 401:
            raise ModelError(
                f"{name}: the hub rejects your token (401); run `hf auth login`, or unset HF_TOKEN"
            ) from None
        if status in (403, 451):
            cure = "check your token's rights and your network's policy, or name a folder or another model"
            raise Refused(f"{name}: the hub refuses it ({status}); {cure}") from None
        if status == 429:
            cure = "try again in a few minutes, or run `hf auth login` for a higher limit"
            raise ModelError(f"{name}: the hub is limiting requests (429); {cure}") from None
        if status:
            raise ModelError(f"{name}: the hub is failing ({status}); try again in a few minutes") from None
        if isinstance(error, errors.OfflineModeIsEnabled):
            raise Offline(
                f"{name}: needs a download, and HF_HUB_OFFLINE keeps this run offline; unset it once"
            ) from None
        if isinstance(error, OSError) and not isinstance(error, ConnectionError | TimeoutError):
            raise ModelError(f"{name}: can't be stored in {constants.HF_HUB_CACHE}: {cause}") from None
        cure = "if you are offline, connect once, or name a folder"
        raise Offline(f"{name}: needs a download, and the hub can't be reached ({cause}); {cure}") from None
