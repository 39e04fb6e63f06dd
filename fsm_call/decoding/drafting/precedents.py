"""What examples, and the model's own earlier calls, say of a call's keys and values."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from fsm_call.compiler.functions.example import Example
from fsm_call.decoding.scanner import Scalar, scalars
from fsm_call.jsontext import spell

END = b"}"  # in place of a next key
_VALUES, _SHORT = 64, 16  # that are kept for a key; their bytes


class Precedents:
    def __init__(self, examples: Sequence[Example] = ()) -> None:
        self._following: dict[tuple[bytes, bytes], Counter[bytes]] = defaultdict(Counter)  # by function and key
        self._values: dict[tuple[bytes, ...], Counter[bytes]] = defaultdict(Counter)
        for call in (call for example in examples for call in example.calls):
            self.add(call.name, call.parameters)

    def add(self, name: str, arguments: Mapping[str, Any], request: str | None = None) -> None:
        """With the `request` of a model's call, only values that recur are kept: short words, and what it made up."""
        keeps_names, said = request is None, (request or "").lower().encode(errors="replace")
        _, function, _, *found = scalars(spell({"name": name, "arguments": arguments}).encode())
        keys = [scalar.text for scalar in found if scalar.kind == "key" and len(scalar.path) == 2]
        for key, following in zip([b"", *keys], [*keys, END], strict=True):
            if keeps_names or len(self._following) < _VALUES**2:
                self._following[function.text, key][following] += 1
        for value in (scalar for scalar in found if scalar.kind == "string"):
            recurs = len(value.text) <= _SHORT and (value.text.islower() or value.text.lower() not in said)
            if keeps_names or len(self._values) < _VALUES**2 and recurs:
                seen = self._values[value.path[1:]]
                seen.update([value.text] * (value.text in seen or len(seen) < _VALUES))

    def keys_after(self, function: bytes, key: bytes) -> Counter[bytes]:
        return self._following.get((function, key), Counter())

    def values_like(self, value: Scalar) -> dict[bytes, int]:
        """The values in the same place of a call that start as this one does, with their counts."""
        seen = self._values.get(value.path[1:], Counter())
        return {text: count for text, count in seen.items() if text.startswith(value.text)}
