"""Steer a date or a number to one of those that the conversation mentions.

The reader has worked out each mention's value, so the model only chooses among them. It can still write another
value, such as one that must be computed, but only if it finds all the mentions far less likely.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from fsm_call.decoding.penalties import Weights
from fsm_call.decoding.scanner import NAMED, Scanner, leads_to, name_in, scalars
from fsm_call.jsontext import spell
from fsm_call.signature import Signature
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import is_today, kind_of, parameter_at

_IDENTIFIER, _BEGUN = re.compile(rb"\d{7,}(?<!000)"), 3  # digits


class OpenValue(NamedTuple):
    """The value that is being written, and the spellings that it may still become."""

    so_far: bytes
    spellings: list[bytes]
    cost: float  # in logits, of a token that leaves them all

    def cost_of(self, token: bytes) -> float:
        text = (self.so_far + token).lstrip()
        is_kept = any(leads_to(text, spelling) for spelling in self.spellings)
        return 0.0 if is_kept or not self.so_far and text[:1] in (b"n", b"]") else self.cost  # null, or no more items


class Steering:
    def __init__(
        self, signatures: Mapping[str, Signature], texts: Sequence[Evidence], background: Evidence, weights: Weights
    ) -> None:
        """`texts` starts with the request. The others, and the background, only add to what it mentions."""
        self.signatures, self._texts, self._weights = signatures, texts, weights
        self._background = background
        self._scanner = Scanner()
        self._options = cache(self._options_for)

    def at(self, written: bytes) -> OpenValue | None:
        if not NAMED.match(written):
            return None
        last = self._scanner.scalars(written)[-1]
        if is_between := last.closed and written.rstrip()[-1:] in (b":", b"[", b","):
            last = scalars(written + b" 0")[-1]
        if last.closed or last.kind not in ("string", "number") or len(last.path) < 2:
            return None
        so_far, (spellings, cost) = (
            b"" if is_between else written[last.start :],
            self._options(name_in(written), last.path[1:]),
        )
        spellings = [spelling for spelling in spellings if leads_to(so_far, spelling)]
        if last.kind == "number" and len(so_far) > _BEGUN and any(map(_IDENTIFIER.fullmatch, spellings)):
            cost = self._weights.date_bias  # nobody computes such a number
        return OpenValue(so_far, spellings, cost) if spellings else None

    def _options_for(self, name: str, path: tuple[bytes, ...]) -> tuple[list[bytes], float]:
        parameter = parameter_at(self.signatures[name].parameters, [json.loads(b'"%b"' % key) for key in path])
        kind, (request, *others) = kind_of(parameter), self._texts
        if not kind or not (sources := request.sources(parameter)):
            return [], 0.0
        sources.sort(key=lambda source: source.is_incidental)
        values = [source.value for source in sources]
        values += [request.text[slice(*source.span)] for source in sources if kind.is_loose]
        values += [source.value for text in others for source in text.sources(parameter)]
        values += [
            source.value
            for source in self._background.sources(parameter)
            if not is_today(source.value, kind, request.setting)
        ]
        is_firm = kind.sort not in ("number", "currency") and not kind.is_loose and not sources[0].is_incidental
        is_tipped = kind.is_loose or any(source.is_converted for source in sources)  # a plain number is easy to copy
        cost = self._weights.date_bias if is_firm else self._weights.most * is_tipped
        return [spell(value).encode() for value in dict.fromkeys(values)], cost
