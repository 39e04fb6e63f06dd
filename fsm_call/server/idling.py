"""What the model does between requests: it reads the listings that the next ones are likely to need."""

import logging
from collections.abc import Iterator

from fsm_call.calling.engine import Engine

_STEP = 32  # tokens; a request that comes meanwhile waits for so many


class Prefilling:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._steps: Iterator[None] = iter(())
        self._latest: object = None
        self._begun: object = None

    def step(self) -> bool:
        """False if there is nothing to do."""
        if self._engine.learned:  # its language model may never be needed
            return False
        if request := self._engine.caller.latest:
            instructions = [message for message in request.messages if message["role"] == "system"]
            kind = request.offered.compiled, request.options.max_calls > 1, instructions
            # A system message may be another each time, with the time in it.
            if kind != self._begun and (not instructions or kind == self._latest):
                self._begun, self._steps = kind, self._engine.prefill(request, _STEP)
            self._latest, self._engine.caller.latest = kind, None
        try:
            return next(self._steps, False) is None
        except Exception as error:  # the request that needs this listing gets the error
            logging.getLogger(__name__).debug("a listing wasn't prefilled: %s", error)
            return False
