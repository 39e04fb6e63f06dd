"""Decode a request's call as a plain run would, and gather the signals that say whether to trust it."""

import json
import re
from typing import Any

import numpy as np

from fsm_call.calling.calibration import Calibration, sigmoid
from fsm_call.calling.decision import Decision
from fsm_call.calling.doubts import LOWEST
from fsm_call.calling.signals import HOPELESS, Opinions, Signals
from fsm_call.calling.weighing import status_of, weigh
from fsm_call.decoding.words import spaced, spelled
from fsm_call.decoding.scoring import Lookback, Path, log_probabilities
from fsm_call.jsontext import spell
from fsm_call.models.protocol import Model
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.encoder.profiles import closed_sets, flattened
from fsm_call.encoder.similarity import FEATURES, Similarity, Table
from fsm_call.models.runtime.sequence import Pause, Work
from fsm_call.compiler.schema.parameters import Signature
from fsm_call.calling.calls import Caller
from fsm_call.calling.doubting import decoded_values
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.request import Request
from fsm_call.calling.second_opinions import SecondOpinions
from fsm_call.calling.turn import Turn, WrittenCall, to_call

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
        self._opinions = SecondOpinions(codec, model.template, caller.format)
        self._caller = caller
        self._codec = codec
        self._similarity = similarity
        self._guidance = guidance

    def decide(self, request: Request) -> Work[Decision]:
        return weigh((yield from self.signals(request)), self.calibration, request.options.thresholds)

    def is_command(self, request: Request, text: str) -> Work[float]:
        """From the encoder alone."""
        weights, compiled = self.calibration.is_command, request.offered.compiled
        for _ in self._similarity.prepare(compiled):
            yield Pause()
        score = self._similarity.match(compiled, text).best(weights) @ weights
        return sigmoid(score + self._guidance.index(compiled).log_odds(text))

    def signals(self, request: Request, thorough: bool = False) -> Work[Signals]:
        """Unless `thorough`, the call is skipped where it can't affect the decision."""
        turn, calibration, compiled = (
            (yield from self._caller.begin(request, watchful=True)),
            self.calibration,
            request.offered.compiled,
        )
        match, offered = self._similarity.match(compiled, request.prompt), list(compiled.signatures)
        features, names = match.best(calibration.is_command), list(turn.listing.compiled.signatures)
        shown, index = [offered.index(name) for name in names], self._guidance.index(compiled)
        cosines, parts = match.cosines[shown], self._similarity.by_sentence(compiled, request.prompt)
        sentences = [(part.best(calibration.is_command), part.cosines[shown]) for part in parts]

        # One pass asks whether the model would call at all, for the name, and for the likely function's closed sets.
        likely, opening = compiled.signatures[names[int(np.argmax(cosines))]], self._opening(turn)
        headers = [self._path(turn.listing.header(name).rstrip()) for name in names]
        by_name, *by_value = yield from log_probabilities(
            turn.sequence, [headers, *self._questions(turn, likely)], opening
        )
        votes = index.votes(request.prompt)
        table = _table(by_name, cosines) + [[_VOTE * votes.get(name, 0.0), 0] for name in names]
        signals = Signals(offered, features, names, table, sentences)
        signals.own_choice, signals.by_examples = opening.log_odds if opening else None, index.log_odds(request.prompt)
        chances, alone = signals.chances(calibration), signals.is_command(calibration)
        is_open = not features[FEATURES.index("closed")]
        may_call = (is_open and alone >= HOPELESS) or status_of(alone, chances, request.options.thresholds) == "call"
        if not (thorough or may_call):
            return signals

        written = yield from turn.write(request.options)
        signals.call = to_call(written.text, written.last is None, turn.listing.compiled, request.offered.given)
        chosen, (_, arguments) = compiled.signatures[signals.call.name], json.loads(written.text).values()
        signals.values = decoded_values(written, chosen, request.prompt, self._similarity)
        signals.second = yield from self._second_request(request, turn, written, chosen.name)
        if chosen is not likely and closed_sets(chosen):
            again = yield from self._caller.begin(request)
            by_value = yield from log_probabilities(again.sequence, self._questions(again, chosen))
        for group, scores in zip(closed_sets(chosen), by_value, strict=False):
            if group.name in arguments:
                named = [isinstance(v, str) and turn.words.has_words(spelled(spaced(v)).lower()) for v in group.values]
                closeness, chance = (
                    self._similarity.closeness(request.prompt, group),
                    signals.values[group.name].probability,
                )
                decoded = [chance * (v == arguments[group.name]) for v in group.values]
                signals.closed[group.name] = group.values, np.column_stack([_table(scores, closeness), named, decoded])
        if is_open:
            required = [own for name, own in signals.values.items() if own.is_required and name not in signals.closed]
            weakest = min((own.features[1] for own in required), default=0.0)
            signals.with_call = np.array(
                [*features, *self._similarity.echoes(request.prompt, chosen, arguments), max(weakest, _WEAKEST)]
            )
        # Without batches, the likelihood would take a pass for each token.
        if is_open and self._runtime.batches and self._opinions.suit(turn.listing.compiled):
            is_recurring = request.offered.is_recurring and len(names) == len(offered)
            signals.opinions = Opinions(
                (yield from self._opinions.preference(request.prompt, turn.listing.compiled, is_recurring)),
                (yield from self._opinions.likelihood(request.prompt, chosen)),
                _share_used(request.prompt, arguments),
                float(np.mean([own.probability for own in signals.values.values()] or [1.0])),
            )
        return signals

    def _second_request(self, request: Request, turn: Turn, written: WrittenCall, name: str) -> Work[str | None]:
        """The function that the rest of the request asks for: by the model's next call, or by the words left over."""
        if written.last and turn.listing.prompter.format.is_native and (yield from turn.goes_on(0, written.last)):
            following = yield from turn.write(request.options)
            if following.text != written.text and all(own.is_given for own in following.arguments):
                return str(json.loads(following.text)["name"])
        _, arguments = json.loads(written.text).values()
        return self._similarity.left_over(
            request.offered.compiled, request.prompt, name, arguments, self.calibration.is_command
        )

    def _opening(self, turn: Turn) -> Lookback | None:
        """A model that was trained for tools says much by whether it would have opened a call itself."""
        form = turn.listing.prompter.format
        lead = self._codec.continuation(form.lead)
        return Lookback(lead) if form.chooses_itself else None

    def _path(self, text: str) -> Path:
        return self._codec.exact(text.removeprefix(OPENING).encode())

    def _questions(self, turn: Turn, function: Signature) -> list[list[Path]]:
        """Each closed set is asked as if it were the first argument, so that none waits for another."""
        header = turn.listing.header(function.name)
        return [
            [self._path(f"{header}{{{spell(group.name)}: {spell(value)},") for value in group.values]
            for group in closed_sets(function)
        ]


def _share_used(prompt: str, arguments: dict[str, Any]) -> float:
    words, values = (re.findall(r"[\w']+", text.lower()) for text in (prompt, flattened(arguments)))
    return sum(map(set(values).__contains__, words)) / max(len(words), 1)


def _table(log_chances: Table, cosines: Table) -> Table:
    return np.column_stack([np.maximum(log_chances, LOWEST), cosines])
