"""Encoders of text: a vector for each token, and from those one for a sentence."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from fsm_call.encoder.bert import Bert, is_bert
from fsm_call.errors import ModelError, needing
from fsm_call.heap import trim_heap
from fsm_call.models.checkpoint.compact import Restored
from fsm_call.models.checkpoint.files import DENSE, POOLING, Checkpoint, Part
from fsm_call.models.checkpoint.names import resolve_encoder
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.models.checkpoint.weights import Weights
from fsm_call.models.protocol import Floats
from fsm_call.notices import notice

LONGEST = 256  # tokens; what such models are trained on
_BATCH = 64
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean_tokens": lambda rows: rows.mean(0),
    "cls_token": lambda rows: rows[0],
    "max_tokens": lambda rows: rows.max(0),
    "lasttoken": lambda rows: rows[-1],
}
_MODES = {"mean": "mean_tokens", "cls": "cls_token", "max": "max_tokens"}
_E5_PROMPTS = {"query": "query: ", "passage": "passage: "}  # these models need them, and only their cards say so
Arrays = Mapping[str, NDArray[Any]]


class TokenEncoder(Protocol):
    words: NDArray[Any]  # [vocabulary, dim] the input embeddings

    def hidden(self, texts: Sequence[Floats]) -> list[Floats]:
        """From each text's input embeddings to its last layer."""


def token_encoder(config: Mapping[str, Any], weights: Arrays, identity: object, is_int8: bool = True) -> TokenEncoder:
    return Bert(config, weights, identity, is_int8) if is_bert(config) else _OtherEncoder(config, weights)


class _OtherEncoder:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        with needing("torch", f"a {config.get('model_type')} encoder"):
            import torch
            from transformers import AutoConfig, AutoModel

        from fsm_call.models.checkpoint.pretrained import quietly

        notice(f"this {config.get('model_type')} encoder runs through transformers, which is slower than a BERT")
        settings = AutoConfig.for_model(**config)
        tensors = {name: torch.tensor(weights[name].astype(np.float32)) for name in weights}
        with torch.device("meta"):
            kind = type(AutoModel.from_config(settings))
        with quietly():
            self._model = kind.from_pretrained(None, config=settings, state_dict=tensors, dtype=torch.float32)
        self.words = self._model.requires_grad_(False).get_input_embeddings().weight.numpy()

    def hidden(self, texts: Sequence[Floats]) -> list[Floats]:
        import torch

        return [self._model(inputs_embeds=torch.tensor(text)[None]).last_hidden_state[0].numpy() for text in texts]


class Updated(Mapping[str, NDArray[Any]]):
    """An encoder's weights, with low-rank changes to its matrices."""

    def __init__(self, base: Arrays, update: Arrays) -> None:
        self._base, self._update = base, update

    def __getitem__(self, name: str) -> NDArray[Any]:
        up, down = (self._update.get(name.replace(".weight", factor)) for factor in (".up", ".down"))
        if up is None or down is None or not name.endswith(".weight"):
            return self._base[name]
        return np.asarray(self._base[name] + up.astype(np.float32) @ down.astype(np.float32))

    def __iter__(self) -> Iterator[str]:
        return iter(self._base)

    def __len__(self) -> int:
        return len(self._base)


def _dense_layer(checkpoint: Checkpoint) -> Callable[[Floats], Floats]:
    if not (settings := checkpoint.settings(DENSE[0])):
        return lambda vectors: vectors
    activation = str(settings.get("activation_function", "Tanh")).rpartition(".")[2]
    if activation not in ("Tanh", "Identity") or not checkpoint.has(DENSE[1]) or checkpoint.has("3_Dense/config.json"):
        raise ModelError("only one Dense layer is supported, in safetensors and with tanh or no activation")
    stored = load_file(checkpoint.folder / DENSE[1])
    weight, bias = np.array(stored["linear.weight"], np.float32), np.array(stored.get("linear.bias", 0), np.float32)
    return lambda vectors: (np.tanh if activation == "Tanh" else np.asarray)(vectors @ weight.T + bias)


class Encoder:
    """It follows the pooling, the prefixes and the length that a sentence-transformers checkpoint declares."""

    def __init__(self, name: str, update: Arrays | None = None, version: object = None, is_int8: bool = True) -> None:
        """`update` has low-rank changes to its weights, and `version` tells that from other updates."""
        checkpoint = resolve_encoder(name, Part.TOKENIZER | Part.WEIGHTS | Part.POOLING)
        pooling, limits, usage = map(checkpoint.settings, POOLING)
        modes = [key.removeprefix("pooling_mode_") for key, is_on in pooling.items() if is_on and "mode_" in key]
        named = pooling.get("pooling_mode") or []  # since sentence-transformers 5.4
        modes += [_MODES.get(mode, mode) for mode in ([named] if isinstance(named, str) else named)]
        if unknown := set(modes) - _POOLINGS.keys():
            raise ModelError(f"it pools by {min(unknown)}, and only these are supported: {', '.join(_POOLINGS)}")
        self._poolings = [_POOLINGS[mode] for mode in modes or ["mean_tokens"]]
        self._dense = _dense_layer(checkpoint)
        prompts = usage.get("prompts") or (_E5_PROMPTS if re.search(r"\be5-(small|base|large)", name) else {})
        default = prompts.get(usage.get("default_prompt_name", ""), "")
        self.request_prefix: str = prompts.get("query", default)
        self.document_prefix: str = prompts.get("document") or prompts.get("passage", default)
        self.tokenizer = Tokenizer(checkpoint).backend
        self.tokenizer.enable_truncation(min(limits.get("max_seq_length") or LONGEST, checkpoint.context))
        self.tokenizer.encode_special_tokens = True  # a text that spells one is text
        weights: Arrays = Restored(Weights(checkpoint))
        weights = Updated(weights, update) if update else weights
        identity = (
            None if update and not version else (str(checkpoint.folder.resolve()), checkpoint.fingerprint, version)
        )
        self.tokens = token_encoder(checkpoint.settings("config.json"), weights, identity, is_int8)
        trim_heap()

    def ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text).ids)

    def pooled(self, texts: Sequence[str]) -> Floats:
        """[texts, dim]"""
        vectors: list[Floats] = []
        for start in range(0, len(texts), _BATCH):
            ids = list(map(self.ids, texts[start : start + _BATCH]))
            hidden = self.tokens.hidden([self.tokens.words[row].astype(np.float32) for row in ids])
            vectors += [np.concatenate([pool(rows) for pool in self._poolings]) for rows in hidden]
        return self._dense(np.stack(vectors))

    def embed(self, texts: Sequence[str]) -> Floats:
        """[texts, dim] unit vectors."""
        vectors = self.pooled(texts)
        units: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return units
