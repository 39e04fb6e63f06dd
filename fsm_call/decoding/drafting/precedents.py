"""What the nearest examples say of a call's keys and values."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fsm_call.compiler.functions.example import Example
from fsm_call.decoding.scanner import Scalar, scalars
from fsm_call.jsontext import spell


class Precedents:
    def __init__(self, examples: Sequence[Example] = ()) -> None:
        self.keys = Counter[bytes]()
        self._values: dict[tuple[bytes, ...], Counter[bytes]] = defaultdict(Counter)
        for call in (call for example in examples for call in example.calls):
            for scalar in scalars(spell({"arguments": call.parameters}).encode())[1:]:
                (self.keys if scalar.kind == "key" else self._values[scalar.path[1:]])[scalar.text] += 1

    def values_like(self, value: Scalar) -> dict[bytes, int]:
        """The examples' values in the same place of a call that start as this one does, with their counts."""
        seen = self._values.get(value.path[1:], Counter())
        return {text: count for text, count in seen.items() if text.startswith(value.text)}
