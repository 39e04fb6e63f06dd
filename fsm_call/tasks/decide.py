"""Gather the signals that a decision is weighed from."""

import json
from typing import Any

import numpy as np

from fsm_call.decisions.calibration import Calibration, sigmoid
from fsm_call.decisions.decision import Decision
from fsm_call.decisions.signals import HOPELESS, LOWEST, FreeValue, Signals
from fsm_call.decisions.weighing import status_of, weigh
from fsm_call.generate.scoring import Path, log_probabilities
from fsm_call.jsontext import spell
from fsm_call.prompt.codec import Codec
from fsm_call.prompt.formats import OPENING
from fsm_call.relevance.profiles import closed_sets
from fsm_call.relevance.similarity import FEATURES, Similarity, Table
from fsm_call.runtime.sequence import Work
from fsm_call.schema.parameters import Signature
from fsm_call.tasks.calls import Caller
from fsm_call.tasks.request import Request
from fsm_call.tasks.turn import Turn, to_call

_WEAKEST = -6.0  # the floor of a required value's log probability, as a feature


class Decider:
    def __init__(self, caller: Caller, codec: Codec, similarity: Similarity, calibration: Calibration) -> None:
        self.calibration = calibration
        self._caller = caller
        self._codec = codec
        self._similarity = similarity

    def decide(self, request: Request) -> Work[Decision]:
        return weigh((yield from self.signals(request)), self.calibration, request.options.thresholds)

    def wants_call(self, request: Request) -> bool:
        """From the encoder alone. After a tool's result the request still fits, so a call needs `accept`."""
        weights, thresholds = self.calibration.is_command, request.options.thresholds
        is_command = sigmoid(self._similarity.match(request.offered.compiled, request.prompt).best(weights) @ weights)
        return is_command >= (thresholds.accept if request.messages[-1]["role"] == "tool" else thresholds.reject)

    def signals(self, request: Request, thorough: bool = False) -> Work[Signals]:
        """Unless `thorough`, the arguments are skipped where they can't affect the decision."""
        turn, calibration, compiled = (
            (yield from self._caller.begin(request)),
            self.calibration,
            request.offered.compiled,
        )
        match, offered = self._similarity.match(compiled, request.prompt), list(compiled.signatures)
        features, names = match.best(calibration.is_command), list(turn.listing.compiled.functions.by_name)
        shown = [offered.index(name) for name in names]
        cosines, parts = match.cosines[shown], self._similarity.by_sentence(compiled, request.prompt)
        sentences = [(part.best(calibration.is_command), part.cosines[shown]) for part in parts]

        # One pass asks for the name, and for the closed sets of the function that is likely to win.
        likely = compiled.signatures[names[int(np.argmax(cosines))]]
        headers = [self._path(turn.listing.header(name).rstrip()) for name in names]
        by_name, *by_value = yield from log_probabilities(turn.sequence, [headers, *self._questions(turn, likely)])
        signals = Signals(offered, features, names, _table(by_name, cosines), sentences)
        chances, alone = signals.chances(calibration), signals.is_command(calibration)
        is_open = not features[FEATURES.index("closed")]
        may_call = (is_open and alone >= HOPELESS) or status_of(alone, chances, request.options.thresholds) == "call"
        if not (thorough or may_call):
            return signals
        chosen = compiled.signatures[names[int(np.argmax(chances))]]
        if chosen is not likely:
            by_value = yield from log_probabilities(turn.sequence, self._questions(turn, chosen))
        for group, scores in zip(closed_sets(chosen), by_value, strict=True):
            signals.closed[group.name] = group.values, _table(scores, self._similarity.closeness(request.prompt, group))
        arguments = yield from self._complete(request, turn, chosen, signals)
        if is_open:
            weakest = min((free.features[1] for free in signals.free.values() if free.is_required), default=0.0)
            echoes = self._similarity.echoes(request.prompt, chosen, arguments)
            signals.with_call = np.array([*features, *echoes, max(weakest, _WEAKEST)])
        return signals

    def _path(self, text: str) -> Path:
        return self._codec.exact(text.removeprefix(OPENING).encode())

    def _questions(self, turn: Turn, function: Signature) -> list[list[Path]]:
        """Each closed set is asked as if it were the first argument, so that none waits for another."""
        header = turn.listing.header(function.name)
        return [
            [self._path(f"{header}{{{spell(group.name)}: {spell(value)},") for value in group.values]
            for group in closed_sets(function)
        ]

    def _complete(self, request: Request, turn: Turn, function: Signature, signals: Signals) -> Work[dict[str, Any]]:
        """Decode the free values, and put in the likeliest value of each closed set."""
        compiled, weights = turn.listing.compiled, self.calibration.closed_value
        best = {name: values[int(np.argmax(table @ weights))] for name, (values, table) in signals.closed.items()}
        required = {parameter.name for parameter in function.parameters if parameter.is_required}

        def accepted(arguments: dict[str, Any]) -> bytes | None:
            text = spell({"name": function.name, compiled.key: arguments})
            return text.encode() if compiled.accepts(text) else None

        is_settled = best and len(best) == len(function.parameters) and required.issuperset(best)
        text, truncated = accepted(best) if is_settled else None, False
        if not text:
            written = yield from turn.write(request.options, function.name)
            decoded, truncated = json.loads(written.text)[compiled.key], written.last is None
            text = accepted({name: best.get(name, value) for name, value in decoded.items()}) or written.text
            signals.closed = {name: scored for name, scored in signals.closed.items() if name in decoded}
            for own in written.arguments:
                if own.name in decoded and own.name not in best:
                    signals.free[own.name] = FreeValue(own.probability, own.is_given, own.name in required)
        signals.call = to_call(text, truncated, compiled, request.offered.given)
        return dict(json.loads(text)[compiled.key])


def _table(log_chances: Table, cosines: Table) -> Table:
    return np.column_stack([np.maximum(log_chances, LOWEST), cosines])
