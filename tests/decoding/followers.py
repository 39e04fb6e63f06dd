"""Models that write what `transformers` renders with a publisher's template."""

import numpy as np

from benchmarks.outside import SHARED
from fsm_call.decoding.prompt.formats import call_id
from tests.support import with_logits

SOURCES = {path.stem: path for folder in ("templates", "python-style") for path in (SHARED / folder).glob("*.jinja")}


class Follower:
    """It fails on a prompt that isn't the start of what it wants to write."""

    def __init__(self, folders, name):
        self.folder, self.tokenizer, self.seen = folders[0] / name, folders[1], []
        self.decoder, self._size = with_logits(self.folder, self.logits), len(self.tokenizer)

    def render(self, messages, **options):
        source = (self.folder / "chat_template.jinja").read_text()
        return self.tokenizer.apply_chat_template(
            messages, chat_template=source, tokenize=False, enable_thinking=False, **options
        )

    def logits(self, tokens):
        self.seen.append(text := self.tokenizer.decode(tokens))
        assert text == self.wanted[: len(text)]
        return self.certain_of(self.wanted[len(text) :])

    def certain_of(self, text):
        logits = np.zeros(self._size, np.float32)
        logits[self.tokenizer.encode(text)[0]] = 30
        return logits


def turn(calls):
    listed = [{"id": call_id(n), "type": "function", "function": call} for n, call in enumerate(calls)]
    return {"role": "assistant", "content": "", "tool_calls": listed}
