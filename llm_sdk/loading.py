"""From a checkpoint to a model: on the fast path if its family is known, and otherwise on the slow one."""

from pathlib import Path

import torch

from fsm_call.checkpoint.files import Checkpoint
from fsm_call.checkpoint.template import load_template
from fsm_call.checkpoint.tokenizer import Tokenizer
from fsm_call.errors import InputError
from fsm_call.model.protocol import UNLIMITED, Embed, Floats, Model, Runtime
from fsm_call.model.stepwise import StepwiseRuntime
from fsm_call.notices import notice
from fsm_call.versions import source_digest
from llm_sdk.families import describe
from llm_sdk.families.architecture import Unsupported
from llm_sdk.torch_backend.devices import pick_device, pick_dtype
from llm_sdk.torch_backend.network import Network
from llm_sdk.torch_backend.runtime import PackedRuntime, PrefixArrays
from llm_sdk.torch_backend.weights import read_weights


def load_model(checkpoint: Checkpoint, device: str | torch.device | None, dtype: str | torch.dtype | None) -> Model:
    place, config, storage = pick_device(device), checkpoint.settings("config.json"), None
    kind, is_int8 = pick_dtype(dtype, place), dtype == "int8"
    runtime: Runtime
    try:
        network = Network(describe(config), read_weights(checkpoint), place, kind, is_int8)
        runtime, embedding = (
            PackedRuntime(network, config.get("max_position_embeddings") or UNLIMITED),
            network.embedding,
        )
        code = source_digest(Path(__file__).parent), torch.__version__
        storage = PrefixArrays(network, repr((_files(checkpoint), place.type, kind, is_int8, code)))
    except Unsupported as lack:
        if is_int8:
            raise InputError(f"{checkpoint.name}: int8 needs the fast path, which can't run {lack}") from None
        from llm_sdk.torch_backend.slow_path import TransformersModel

        slow = TransformersModel(checkpoint, place, kind)
        runtime, embedding = StepwiseRuntime(slow.logits, slow.context), slow.embedding
        notice(f"{checkpoint.name} takes the slow path, one pass a token: the fast one can't run {lack}")
    tokenizer = Tokenizer(checkpoint)
    return Model(
        tokenizer, load_template(checkpoint), runtime, tokenizer.file("tokenizer.json"), _embed(embedding), storage
    )


def _files(checkpoint: Checkpoint) -> object:
    stats = {path.name: path.stat() for path in sorted(checkpoint.folder.glob("*.*"))}
    own = str(checkpoint.folder.resolve()), [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()]
    return checkpoint.revision or own


def _embed(embedding: torch.Tensor) -> Embed:
    centre = embedding[:: max(len(embedding) // 8192, 1)].float().mean(0)

    def embed(tokens: list[int]) -> Floats:
        return torch.nn.functional.normalize(embedding[tokens].float() - centre).cpu().numpy()

    return embed
