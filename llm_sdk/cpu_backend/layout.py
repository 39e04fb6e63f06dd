"""The tokens of one pass, and where the layers find what came before each."""

from collections.abc import Sequence
from typing import NamedTuple

from fsm_call.models.kernels.tiles import Longs, Tiles
from fsm_call.models.protocol import LogitsQuery
from llm_sdk.cpu_backend.states import Walk


class Layout(NamedTuple):
    tokens: Longs  # [T]
    positions: Longs  # [T]
    slots: Longs  # [T] where each token's keys and values go
    tiles: Tiles
    queries: Sequence[LogitsQuery]  # their places count through all the tokens
    walk: Walk | None  # for recurrent layers
