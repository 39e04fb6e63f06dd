"""A model whose weights are only loaded when a pass first needs them."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.template import load_template
from fsm_call.models.checkpoint.tokenizer import load_tokenizer
from fsm_call.models.protocol import Floats, Model, PrefixStorage, Runtime


class _Deferred:
    """Stands for an object, and fetches it at the first attribute that it wasn't given."""

    def __init__(self, fetch: Callable[[], Any], **known: Any) -> None:
        self._fetch = fetch
        vars(self).update(known)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._fetch(), name)

    def __bool__(self) -> bool:
        return self._fetch() is not None


def lazy_model(checkpoint: Checkpoint, load: Callable[[], Model]) -> Model:
    """`checkpoint` needs no weights."""
    loaded, tokenizer = cache(load), load_tokenizer(checkpoint)

    def embed(tokens: list[int]) -> Floats:
        own = loaded().embed
        assert own
        return own(tokens)

    runtime = cast(Runtime, _Deferred(lambda: loaded().runtime, context=checkpoint.context))
    storage = cast(PrefixStorage, _Deferred(lambda: loaded().storage))
    file = tokenizer.file("tokenizer.json")
    return Model(tokenizer, load_template(checkpoint), runtime, file, None if checkpoint.gguf else embed, storage)
