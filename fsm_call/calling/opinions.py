"""What the first proposer makes of a request: a tagger where there is one, and otherwise the language model."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fsm_call.call import call_header
from fsm_call.calling.calibration import Calibration
from fsm_call.calling.calls import Caller, Turn
from fsm_call.calling.focus import COSINE
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.request import Request
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.decoding.scoring import Lookback, log_probabilities
from fsm_call.encoder.similarity import Similarity
from fsm_call.models.runtime.sequence import Pause, Work
from fsm_call.probability import LOWEST, softmax
from fsm_call.proposal import Proposal

_VOTE = 4.0  # what the examples' whole vote adds to a function's log probability


class Opinion(NamedTuple):
    proposals: Sequence[Proposal]  # one for each call that the request asks for
    functions: Mapping[str, float]  # the probability of each, if one fits
    command: float = 0.0  # the log odds that one fits
    opening: float = 0.0  # those that a model with a tool format would call by itself
    is_learned: bool = False
    requests: Sequence[str] = ()  # the function for each part of a request for more calls than are allowed
    is_typical: Callable[[str], bool | None] = lambda _name: None  # of a function's examples


class UntaughtProposer:
    """The language model decodes the call of a plain run, and a sentence encoder says how near each function is."""

    def __init__(
        self, caller: Caller, codec: Codec, similarity: Similarity, guidance: Guidance, calibration: Calibration
    ) -> None:
        self._caller, self._codec, self._similarity = caller, codec, similarity
        self._guidance, self._calibration = guidance, calibration

    def command(self, request: Request, text: str) -> Work[float]:
        """The log odds that a text is a command, judged by the encoder and the user's examples alone."""
        weights, compiled = self._calibration.is_command, request.offered.compiled
        for _ in self._similarity.prepare(compiled):
            yield Pause()
        by_encoder = self._similarity.match(compiled, text).best(weights) @ weights
        return float(by_encoder + self._guidance.index(compiled).log_odds(text))

    def opinion(self, request: Request) -> Work[Opinion]:
        turn = yield from self._caller.begin(request)
        functions, opening = yield from self._functions(request, turn)
        proposals, _ = yield from self._caller.proposals(request, turn)
        return Opinion(proposals, functions, (yield from self.command(request, request.prompt)), opening)

    def _functions(self, request: Request, turn: Turn) -> Work[tuple[dict[str, float], float]]:
        """Each function's probability, and the log odds that the model would call at all. One pass gives both."""
        compiled, form = request.offered.compiled, turn.listing.prompter.format
        offered, names = list(compiled.signatures), list(turn.listing.names)
        opening = Lookback(self._codec.continuation(form.lead)) if form.chooses_itself else None
        headers = [call_header(name, form.key).rstrip().removeprefix(OPENING).encode() for name in names]
        paths = [turn.writer.constraint.opened.spot.tokens_for(header) or () for header in headers]
        by_name = yield from log_probabilities(turn.writer.sequence, paths, opening, turn.writer.first_draft())
        votes = self._guidance.index(compiled).votes(request.prompt)
        by_name = np.maximum(by_name, LOWEST) + [_VOTE * votes.get(name, 0.0) for name in names]
        fits = np.array([turn.focus.fits[name] for name in names]) / COSINE
        if not turn.focus.name:  # a short list was shown without asking the encoder
            fits += self._similarity.match(compiled, request.prompt).cosines[list(map(offered.index, names))]
        chances = softmax(np.column_stack([by_name, fits]) @ self._calibration.function)
        functions = dict.fromkeys(offered, 0.0) | dict(zip(names, chances.tolist(), strict=True))
        return functions, (opening.log_odds or 0.0) if opening else 0.0


def log_odds_of(probability: float) -> float:
    return math.log(max(probability, 1e-9) / max(1 - probability, 1e-9))
