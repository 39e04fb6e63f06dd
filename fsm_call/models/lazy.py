"""Objects that are only made when something first needs them, such as the language model behind a tagger."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from fsm_call.models.protocol import Model

Made = TypeVar("Made")


class _Deferred:
    """Stands for an object, and makes it at the first attribute that it wasn't given."""

    def __init__(self, make: Callable[[], Any], known: dict[str, Any]) -> None:
        vars(self).update(known, _make=make, _made=[], _making=threading.RLock())

    def _real(self) -> Any:
        with self._making:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._made[0] if self._made else self._real(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._real(), name, value)

    def __bool__(self) -> bool:
        return self._real() is not None


def deferred(make: Callable[[], Made], **known: Any) -> Made:
    return cast(Made, _Deferred(make, known))


def lazy_model(load: Callable[[], Model]) -> Model:
    loaded = deferred(load)
    return deferred(lambda: loaded, runtime=deferred(lambda: loaded.runtime), storage=deferred(lambda: loaded.storage))
