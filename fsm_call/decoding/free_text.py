"""Next to no constraint: any token that isn't banned, until one of the model's end tokens."""

from collections.abc import Mapping

import numpy as np

from fsm_call.decoding.constraint import Move, finite
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.models.protocol import Floats, Ids, LogitsQuery, Scores


class FreeText:
    """It has no state, so it is its own one choice, unless the first token has its own bans."""

    def __init__(self, codec: Codec, banned: Ids, spelled: Mapping[int, bytes], then: "FreeText | None" = None) -> None:
        """`spelled` has the text of control tokens that the caller watches for."""
        self._codec, self._banned, self._spelled, self._then = codec, banned, spelled, then or self
        self.start = Move((), b"", self)

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, np.empty(0, np.int32), True)

    def candidates(self, scores: Scores) -> list[tuple[float, int]]:
        logits = finite(scores[1])
        logits[self._banned[self._banned < len(logits)]] = -np.inf
        return [(-float(logits.max()), int(logits.argmax()))]

    def allowed(self, scores: Scores) -> tuple[Ids, Floats]:
        ids = np.delete(np.arange(len(scores[1]), dtype=np.int32), self._banned[self._banned < len(scores[1])])
        return ids, scores[1][ids]

    def forbidden_favourite(self, scores: Scores) -> None:
        return None

    def says(self, token: int) -> bytes:
        return self.move(token).text

    def move(self, token: int) -> Move:
        text = self._spelled.get(token) or self._codec.reply_text(token)
        return Move((token,), text or b"", None if text is None else self._then)

    def may_close(self, written: bytes) -> bool:
        return True

    def closing(self, longest: int | None = None) -> bytes:
        return b""
