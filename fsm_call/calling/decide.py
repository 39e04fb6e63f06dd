"""Decode a request's call as a plain run would, and gather the signals that say whether it is a command."""

import re
from functools import partial
from typing import Any

import numpy as np

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.calls import Caller, Turn
from fsm_call.calling.decision import Decision
from fsm_call.calling.focus import COSINE
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.request import Request
from fsm_call.calling.restraint import corrects_itself, effects, is_asked_for, leanings, question_odds
from fsm_call.calling.review import Review
from fsm_call.calling.second_opinions import SecondOpinions
from fsm_call.calling.signals import DECISIVE, HOPELESS, Opinions, Signals
from fsm_call.calling.weighing import Reviewed, without_a_call
from fsm_call.compiler.functions.call import call_header
from fsm_call.compiler.schema.parameters import Signature
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.decoding.scoring import Lookback, log_probabilities
from fsm_call.encoder.profiles import flattened
from fsm_call.encoder.similarity import FEATURES, Similarity, Table
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Pause, Work, side_by_side
from fsm_call.probability import LOWEST, sigmoid

_WEAKEST = -6.0  # the floor of a required value's log probability, as a feature
_SUREST = 15.0  # the bound on a log ratio, which grows with the request's length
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
        self._opinions = SecondOpinions(codec, caller)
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
        turn = yield from self._caller.begin(request, leanings=partial(leanings, request))
        thresholds = request.options.thresholds
        signals = yield from self._before_the_call(request, turn)
        intent, takes_free_values = signals.intent(self.calibration), not signals.features[FEATURES.index("closed")]
        is_worth_it = request.options.max_calls > 1 or without_a_call(intent, thresholds).status == "call"
        if not (thorough or is_worth_it or (takes_free_values and intent.is_command >= HOPELESS)):
            if intent.is_command >= thresholds.reject:
                likeliest = max(intent.functions, key=intent.functions.__getitem__)
                signals.is_asked_for = self.is_asked_for(request, [likeliest])
            return signals
        review = self._guidance.review(request)
        proposals, _ = yield from self._caller.proposals(request, turn, review)
        signals.calls = [Reviewed.by(review, proposal) for proposal in proposals]
        names = [proposal.name for proposal in proposals]
        signals.is_asked_for = self.is_asked_for(request, names)
        signals.is_destructive = "destroys" in effects(request, names)
        signals.corrects_itself = corrects_itself(request, names)
        second = self._second_request(request, turn, review, signals.calls)
        function, opinions = request.offered.compiled.signatures[names[0]], []
        if takes_free_values:
            signals.with_call = self._with_call(request, function, signals)
            # Without batches, the likelihood would take a pass for each token.
            is_open = thorough or abs(signals.log_odds(self.calibration)) < DECISIVE
            if is_open and self._runtime.batches and self._opinions.suit(function):
                opinions = self._opinions.both(request.prompt, function, request.offered.is_recurring)
        signals.second, *found = yield from side_by_side(second, *opinions)
        if found:
            (preference, specific, general), values = found, signals.calls[0].call.parameters
            signals.opinions = Opinions(
                preference,
                float(np.clip(specific - general, -_SUREST, _SUREST)),
                _share_used(request.prompt, values),
                float(np.mean([proposals[0].arguments[key].probability for key in values] or [1.0])),
            )
        return signals

    def _before_the_call(self, request: Request, turn: Turn) -> Work[Signals]:
        """One pass asks whether the model would call at all, and for the probability of each name."""
        compiled, weights = request.offered.compiled, self.calibration.is_command
        offered, names = list(compiled.signatures), list(turn.listing.names)
        match, shown = self._similarity.match(compiled, request.prompt), [offered.index(name) for name in names]
        parts = self._similarity.by_sentence(compiled, request.prompt)
        form, index = turn.listing.prompter.format, self._guidance.index(compiled)
        # A model that was trained for tools says much by whether it would have opened a call itself.
        opening = Lookback(self._codec.continuation(form.lead)) if form.chooses_itself else None
        headers = [
            self._codec.exact(call_header(name, form.key).rstrip().removeprefix(OPENING).encode()) for name in names
        ]
        by_name = yield from log_probabilities(turn.writer.sequence, headers, opening, turn.writer.first_draft())
        fits = np.array([turn.focus.fits[name] for name in names]) / COSINE + (
            0 if turn.focus.name else match.cosines[shown]
        )
        votes = index.votes(request.prompt)
        by_name = np.maximum(by_name, LOWEST) + [_VOTE * votes.get(name, 0.0) for name in names]
        return Signals(
            offered,
            match.best(weights),
            names,
            np.column_stack([by_name, fits]),
            [(part.best(weights), part.cosines[shown]) for part in parts],
            own_choice=opening.log_odds if opening else None,
            question=question_odds(request),
            by_examples=index.log_odds(request.prompt),
        )

    def _with_call(self, request: Request, function: Signature, signals: Signals) -> Table:
        """Where no function fits, the values are made up or out of place."""
        first, free = signals.calls[0], [p.name for p in function.parameters if p.is_required and not p.is_closed]
        weakest = max(min((first.log_probability(key) for key in free), default=0.0), _WEAKEST)
        echoes = self._similarity.echoes(request.prompt, function, first.call.parameters)
        return np.array([*signals.features, *echoes, weakest])

    def _second_request(self, request: Request, turn: Turn, review: Review, calls: list[Reviewed]) -> Work[str | None]:
        """The function that the rest of the request asks for: by the model's next call, or by the words left over."""
        if len(calls) > 1:
            return None
        call, may_go_on = calls[0].call, request.options.max_calls == 1 and turn.listing.prompter.format.is_native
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
