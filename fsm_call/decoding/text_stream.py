"""Pass text on as it is written, up to the first of some strings."""

import codecs
from collections.abc import Callable, Sequence


class TextStream:
    """It holds back what may turn out to start a stop string, and blanks that nothing has followed yet."""

    def __init__(self, stops: Sequence[str], on_text: Callable[[str], None] | None, opening: str = "") -> None:
        """`opening` is a stop string only at the very start."""
        self._opening = opening
        self.text = ""  # all that was passed on
        self.stop: str | None = None  # the one that was met
        self.beyond = ""  # what the last piece had after it
        self._stops, self._on_text, self._held = [stop for stop in stops if stop], on_text, ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def add(self, piece: bytes) -> None:
        held = self._held + self._decoder.decode(piece)
        opening = self._opening if not self.text else ""
        if opening and held.lstrip().startswith(opening):
            self.stop, self._held, self.beyond = opening, "", held.lstrip()[len(opening) :]
            return
        if met := [(held.index(stop), stop) for stop in self._stops if stop in held]:
            end, self.stop = min(met)
            self._held, self.beyond = held[:end], held[end + len(self.stop) :]
            return
        end = next(at for at in range(len(held) + 1) if at == len(held) or self._may_start(held[at:]))
        end = end if self.text or (held[:end].strip() and not opening.startswith(held.lstrip())) else 0
        self._held = held[end:]
        self._pass(held[:end])

    def finish(self) -> None:
        self._pass(self._held if self.text or self._held.strip() else "")

    def _may_start(self, text: str) -> bool:
        return any(stop.startswith(text) for stop in self._stops)

    def _pass(self, text: str) -> None:
        self.text += text
        if text and self._on_text:
            self._on_text(text)
