"""No constraint: any token, until one of the model's end tokens."""

import numpy as np

from fsm_call.generate.constraint import Move, finite
from fsm_call.model.protocol import LogitsQuery, Scores
from fsm_call.prompt.codec import Codec


class FreeText:
    """It has no state, so it is its own one choice."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self.start = Move((), b"", self)

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, np.empty(0, np.int32), True)

    def candidates(self, scores: Scores) -> list[tuple[float, int]]:
        logits = finite(scores[1])
        return [(-float(logits.max()), int(logits.argmax()))]

    def move(self, token: int) -> Move:
        text = self._codec.reply_text(token)
        return Move((token,), text or b"", None if text is None else self)

    def may_close(self, written: bytes) -> bool:
        return True

    def closing(self) -> bytes:
        return b""
