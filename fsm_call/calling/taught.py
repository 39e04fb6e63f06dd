"""Answer with a learned folder: its tagger settles what it can, and the language model writes the rest."""

import json
import logging
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fsm_call.calling.conformity import call_text, checked
from fsm_call.calling.narrowing import settle, subset
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.calling.decision import Decision
from fsm_call.calling.doubts import DecodedValue
from fsm_call.calling.weighing import verdict, with_call
from fsm_call.errors import PromptError
from fsm_call.decoding.mentions import Keys, Mentions
from fsm_call.decoding.scanner import scalars
from fsm_call.decoding.words import Words, spelled
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.examples import ExampleIndex
from fsm_call.encoder.similarity import Similarity
from fsm_call.models.runtime.sequence import Work
from fsm_call.calling.calls import Caller
from fsm_call.calling.doubting import decoded_values
from fsm_call.calling.request import Reply, Request
from fsm_call.calling.turn import to_call

if TYPE_CHECKING:  # the kernels are only imported once there is a tagger
    from fsm_call.encoder.tagger.folder import Lesson
    from fsm_call.encoder.tagger.proposal import Proposal

_SHOWN = 6  # examples for the language model
_UNSURE = 0.5  # below this certainty, a value that examples don't always copy goes to the language model


class _Coverage(NamedTuple):
    """How a function set stands to the one that was learned."""

    known: list[str]  # unchanged
    taught: dict[str, set[str]]  # of those with examples, the parameters that the examples have
    examples: ExampleIndex
    keys: Keys


class Taught:
    def __init__(self, lesson: "Lesson", caller: Caller, similarity: Similarity) -> None:
        self.lesson = lesson
        self._caller = caller
        self._similarity = similarity
        self._coverage = lru_cache(maxsize=32)(self._compare)

    def _compare(self, compiled: CompiledSet) -> _Coverage:
        now, then = {name: own.as_tool() for name, own in compiled.functions.by_name.items()}, self.lesson.functions
        known = [name for name in now if now[name] == then.get(name)]
        changes = {"new": now.keys() - then.keys(), "changed": (now.keys() & then.keys()) - set(known)}
        if said := "; ".join(f"{what}: {', '.join(sorted(names))}" for what, names in changes.items() if names):
            logging.getLogger(__name__).warning(
                "the functions differ from the learned ones (%s); the language model takes those", said
            )
        if gone := then.keys() - now.keys():
            logging.getLogger(__name__).warning("learned functions are not on offer: %s", ", ".join(sorted(gone)))
        examples = checked(
            (e for e in self.lesson.examples if len(e.calls) == 1 and e.calls[0].name in known), compiled
        )
        taught: dict[str, set[str]] = {}
        for (call,) in (example.calls for example in examples):
            taught.setdefault(call.name, set()).update(call.parameters)
        return _Coverage(known, taught, ExampleIndex(examples, self._similarity), Keys(compiled.signatures))

    def propose(self, request: Request) -> "Proposal | None":
        """None leaves the whole request to the language model."""
        compiled, tagger = request.offered.compiled, self.lesson.tagger
        known, taught, _, _ = self._coverage(compiled)
        if not known or request.messages[-1]["role"] != "user" or not (scored := tagger.score(request.prompt, known)):
            return None
        proposal = tagger.propose(scored)
        if proposal.is_several and request.options.max_calls > 1:
            return None
        if max(compiled.signatures, key=lambda name: proposal.functions.get(name, 0.0)) not in known:
            return None
        if len(taught) < len(compiled.signatures):  # the tagger can't tell what it has seen no example of
            cosines = self._similarity.match(compiled, request.prompt).cosines
            if list(compiled.signatures)[int(np.argmax(cosines))] not in taught or proposal.name not in taught:
                return None
        return proposal

    def call(self, request: Request, proposal: "Proposal") -> Work[tuple[Reply, dict[str, DecodedValue]]]:
        """The call, and how sure the language model was of what it wrote."""
        tools, name, left = request.offered, proposal.name, self._unsettled(request, proposal)
        text = call_text(tools.compiled, name, proposal.arguments)
        if not left and tools.compiled.accepts(text):
            try:
                return Reply(calls=[to_call(text.encode(), False, tools.compiled, tools.given)]), {}
            except PromptError:  # it breaks a constraint that a lenient compile left out
                pass
        signature, shown = tools.compiled.signatures[name], subset(tools.compiled, (name,))
        values = {key: value for key, value in json.loads(text)[tools.compiled.key].items() if key not in left}
        absent = [own.name for own in signature.parameters if own.name not in values and own.name not in left]
        if not (left and (narrowed := settle(shown, name, values, absent, proposal.derived))):
            valid = {key: value for key, value in values.items() if settle(shown, name, {key: value})}
            left |= values.keys() - valid.keys()
            narrowed = (settle(shown, name, valid, absent, left & values.keys()) if left else None) or shown
        examples = self._examples(request, name, left)
        turn = yield from self._caller.open(
            request, self._caller.listing(shown, False, narrowed), examples, watchful=True
        )
        written = yield from turn.write(request.options)
        decoded = decoded_values(written, signature, request.prompt, self._similarity)
        call = to_call(written.text, written.last is None, turn.listing.compiled, tools.given)
        return turn.reply([call]), {key: own for key, own in decoded.items() if key in left or narrowed is shown}

    def _unsettled(self, request: Request, proposal: "Proposal") -> set[str]:
        compiled, name = request.offered.compiled, proposal.name
        _, taught, _, keys = self._coverage(compiled)
        copied = {slot.parameter for slot in self.lesson.tagger.slots[name] if slot.is_copied}
        left = proposal.derived | {
            key for key, own in proposal.certainty.items() if own < _UNSURE and key not in copied
        }
        for own in compiled.signatures[name].parameters:
            if own.name not in proposal.arguments and own.is_required:
                left.add(own.name)
            elif own.name not in taught[name] and own.name not in proposal.arguments:
                values = scalars(call_text(compiled, name, proposal.arguments).encode())
                left |= {own.name} if Mentions(keys, Words(request.prompt)).has(spelled(own.name), values) else set()
        return left

    def _examples(self, request: Request, name: str, left: set[str]) -> list[Example]:
        def is_apt(example: Example) -> bool:
            return example.calls[0].name == name and (not left or bool(left & example.calls[0].parameters.keys()))

        return self._coverage(request.offered.compiled).examples.nearest(request.prompt, _SHOWN, is_apt)

    def is_command(self, request: Request, proposal: "Proposal") -> float:
        """What the tagger gives to functions that aren't on offer counts against a command."""
        return proposal.is_command * sum(
            proposal.functions.get(name, 0.0) for name in request.offered.compiled.signatures
        )

    def decide(self, request: Request, proposal: "Proposal") -> Work[Decision]:
        thresholds, offered = request.options.thresholds, list(request.offered.compiled.signatures)
        share = max(sum(proposal.functions.get(name, 0.0) for name in offered), 1e-12)
        chances = {name: proposal.functions.get(name, 0.0) / share for name in offered}
        decision = verdict(self.is_command(request, proposal), chances, offered, thresholds)
        if proposal.is_several and decision.status != "not_a_command":
            return verdict(
                decision.is_command,
                dict.fromkeys(self._halves(request, offered), 0.5),
                offered,
                replace(thresholds, accept=0),  # each half dilutes the other
                is_torn=True,
            )
        if decision.status != "call":
            return decision
        reply, written = yield from self.call(request, proposal)
        (call,) = reply.calls
        unsure = [
            key
            for key, own in written.items()
            if not own.is_sure and not (key in proposal.derived and own.is_plausible)
        ]
        unsure += [key for key, own in proposal.certainty.items() if own < thresholds.choice and key not in written]
        confidence = proposal.confidence * float(np.prod([own.probability for own in written.values()]))
        return with_call(
            decision, call, unsure, confidence, {k: v for k, v in proposal.choices.items() if k in call.parameters}
        )

    def _halves(self, request: Request, offered: list[str]) -> list[str]:
        """The function of each half of a request for two things."""
        words, tagger = request.prompt.split(), self.lesson.tagger
        known = self._coverage(request.offered.compiled).known
        halves = (" ".join(half) for half in (words[: len(words) // 2], words[len(words) // 2 :]))
        return [scored.name for half in halves if (scored := tagger.score(half, known))]
