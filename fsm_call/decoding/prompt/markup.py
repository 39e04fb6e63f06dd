"""The markup with which a model sets calls apart from its text."""

import re
from functools import cached_property

import numpy as np

from fsm_call.decoding.prompt.codec import LIKE_CONTROL, Codec
from fsm_call.decoding.prompt.formats import CallFormat, tagged_format
from fsm_call.models.protocol import Ids


class Markup:
    def __init__(self, codec: Codec, form: CallFormat) -> None:
        self._codec, self._lead = codec, form.lead.lstrip()
        tags = re.findall(LIKE_CONTROL, "".join(known.lead + known.end for known in (form, tagged_format())))
        self.opener = tags[0] if self._lead.startswith(tags[0]) else self._lead  # what a call starts with
        self.tags = list(dict.fromkeys([*tags, "<tool_response>"]))
        self.opener_token = {token: text.encode() for token, text in codec.controls.items() if text == self.opener}

    def rest_of_lead(self, beyond: str) -> list[int]:
        """What is left to feed once the model has written the opener, and this text after it."""
        return self._codec.continuation(self._lead.removeprefix(self.opener).removeprefix(beyond))

    def banned(self, may_call: bool) -> Ids:
        """The control tokens that are no text, and don't end it."""
        return np.array(
            [token for token in self._codec.controls if not (may_call and token in self.opener_token)], np.int32
        )

    @cached_property
    def banned_first(self) -> Ids:
        """For a model that spells a call out where none may come, and so says nothing."""
        starts = {tag[:1].encode() for tag in (self.opener, *self.tags)}
        alike = [token for token, text in enumerate(self._codec.vocabulary.tokens) if text.lstrip()[:1] in starts]
        return np.array([*self.banned(False), *alike], np.int32)
