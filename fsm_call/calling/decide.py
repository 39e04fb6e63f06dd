"""Decode a request's call as a plain run would, and gather the signals that say whether it is a command."""

import re
from typing import Any

import numpy as np

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.calls import Caller, Turn
from fsm_call.calling.decision import Decision
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.request import Request
from fsm_call.calling.restraint import corrects_itself, effects, is_asked_for
from fsm_call.calling.review import Review
from fsm_call.calling.second_opinions import SecondOpinions
from fsm_call.calling.signals import HOPELESS, Opinions, Signals
from fsm_call.calling.weighing import Reviewed, without_a_call
from fsm_call.compiler.functions.call import Call
from fsm_call.compiler.schema.trees.calls import call_header
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.decoding.scoring import Lookback, log_probabilities
from fsm_call.encoder.profiles import flattened
from fsm_call.encoder.similarity import FEATURES, Similarity
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Pause, Work
from fsm_call.probability import LOWEST, sigmoid

_WEAKEST = -6.0  # the floor of a required value's log probability, as a feature
_VOTE = 4.0  # what the examples' whole vote adds to a function's log probability


class Decider:
    def __init__(
        self,
        caller: Caller,
        codec: Codec,
        similarity: Similarity,
        guidance: Guidance,
        calibration: Calibration,
        model: Model,
    ) -> None:
        self.calibration = calibration
        self._runtime = model.runtime
        self._opinions = SecondOpinions(codec, caller.shortlister, caller.format)
        self._caller = caller
        self._codec = codec
        self._similarity = similarity
        self._guidance = guidance

    def decide(self, request: Request) -> Work[Decision]:
        return (yield from self.signals(request)).decision(self.calibration, request.options.thresholds)

    def is_command(self, request: Request, text: str) -> Work[float]:
        """From the encoder alone."""
        weights, compiled = self.calibration.is_command, request.offered.compiled
        for _ in self._similarity.prepare(compiled):
            yield Pause()
        score = self._similarity.match(compiled, text).best(weights) @ weights
        return sigmoid(score + self._guidance.index(compiled).log_odds(text))

    def is_asked_for(self, request: Request, names: list[str]) -> float:
        return is_asked_for(request, names, self._guidance.index(request.offered.outline))

    def signals(self, request: Request, thorough: bool = False) -> Work[Signals]:
        """Unless `thorough`, the call is skipped where it can't affect the decision."""
        turn, thresholds = (yield from self._caller.begin(request)), request.options.thresholds
        signals = yield from self._before_the_call(request, turn)
        intent, takes_free_values = signals.intent(self.calibration), not signals.features[FEATURES.index("closed")]
        is_worth_it = request.options.max_calls > 1 or without_a_call(intent, thresholds).status == "call"
        if not (thorough or is_worth_it or (takes_free_values and intent.is_command >= HOPELESS)):
            if intent.is_command >= thresholds.reject:
                likeliest = max(intent.functions, key=intent.functions.__getitem__)
                signals.is_asked_for = self.is_asked_for(request, [likeliest])
            return signals
        review = self._caller.review(request)
        proposals, _ = yield from self._caller.proposals(request, turn, review)
        signals.calls = [Reviewed.by(review, proposal) for proposal in proposals]
        names = [proposal.name for proposal in proposals]
        signals.is_asked_for = self.is_asked_for(request, names)
        signals.is_destructive = "destroys" in effects(request, names)
        signals.corrects_itself = corrects_itself(request, names)
        if len(proposals) == 1:
            signals.second = yield from self._second_request(request, turn, review, signals.calls[0].call)
        if takes_free_values:
            yield from self._after_the_call(request, turn, signals)
        return signals

    def _before_the_call(self, request: Request, turn: Turn) -> Work[Signals]:
        """One pass asks whether the model would call at all, and for the probability of each name."""
        compiled, weights = request.offered.compiled, self.calibration.is_command
        offered, names = list(compiled.signatures), list(turn.by_name or turn.listing.shown.signatures)
        match, shown = self._similarity.match(compiled, request.prompt), [offered.index(name) for name in names]
        parts = self._similarity.by_sentence(compiled, request.prompt)
        form, index = turn.listing.prompter.format, self._guidance.index(compiled)
        # A model that was trained for tools says much by whether it would have opened a call itself.
        opening = Lookback(self._codec.continuation(form.lead)) if form.chooses_itself else None
        headers = [
            call_header(name, form.key).rstrip().removeprefix(OPENING).encode()
            for name in turn.listing.shown.signatures
        ]
        by_name = yield from log_probabilities(turn.writer.sequence, list(map(self._codec.exact, headers)), opening)
        by_name = np.array(list(turn.by_name.values())) if turn.by_name else by_name
        votes = index.votes(request.prompt)
        by_name = np.maximum(by_name, LOWEST) + [_VOTE * votes.get(name, 0.0) for name in names]
        return Signals(
            offered,
            match.best(weights),
            names,
            np.column_stack([by_name, match.cosines[shown]]),
            [(part.best(weights), part.cosines[shown]) for part in parts],
            own_choice=opening.log_odds if opening else None,
            by_examples=index.log_odds(request.prompt),
        )

    def _after_the_call(self, request: Request, turn: Turn, signals: Signals) -> Work[None]:
        """Where no function fits, the values are made up or out of place."""
        (first, *_), shown = signals.calls, turn.listing.shown
        function, values = request.offered.compiled.signatures[first.call.name], first.call.parameters
        free = [
            parameter.name for parameter in function.parameters if parameter.is_required and not parameter.is_closed
        ]
        weakest = max(min((first.log_probability(key) for key in free), default=0.0), _WEAKEST)
        echoes = self._similarity.echoes(request.prompt, function, values)
        signals.with_call = np.array([*signals.features, *echoes, weakest])
        # Without batches, the likelihood would take a pass for each token.
        if self._runtime.batches and self._opinions.suit(shown):
            is_recurring = request.offered.is_recurring and len(shown.signatures) in (1, len(signals.offered))
            signals.opinions = Opinions(
                (yield from self._opinions.preference(request.prompt, shown, is_recurring)),
                (yield from self._opinions.likelihood(request.prompt, function)),
                _share_used(request.prompt, values),
                float(np.mean([first.proposal.arguments[key].probability for key in values] or [1.0])),
            )

    def _second_request(self, request: Request, turn: Turn, review: Review, call: Call) -> Work[str | None]:
        """The function that the rest of the request asks for: by the model's next call, or by the words left over."""
        may_go_on = request.options.max_calls == 1 and turn.listing.prompter.format.is_native
        if may_go_on and (yield from turn.writer.opens_another(0)) is not None:
            following = yield from turn.propose()
            if all(
                review.is_stated(following, key) or argument.options for key, argument in following.arguments.items()
            ):
                return following.name
        weights = self.calibration.is_command
        return self._similarity.left_over(request.offered.compiled, request.prompt, call.name, call.parameters, weights)


def _share_used(prompt: str, arguments: dict[str, Any]) -> float:
    words, values = (re.findall(r"[\w']+", text.lower()) for text in (prompt, flattened(arguments)))
    return sum(map(set(values).__contains__, words)) / max(len(words), 1)
