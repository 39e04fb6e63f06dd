"""Propose with a learned folder: its tagger settles what it can, and the language model writes the rest."""

import logging
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fsm_call.calling.calls import Caller, Turn
from fsm_call.calling.conformity import call_text, checked, in_declared_order
from fsm_call.calling.narrowing import settle, subset
from fsm_call.calling.request import Request
from fsm_call.calling.weighing import Intent
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.decoding.mentions import Keys, Mentions
from fsm_call.decoding.scanner import scalars
from fsm_call.decoding.words import Words, spelled
from fsm_call.encoder.examples import ExampleIndex
from fsm_call.encoder.similarity import Similarity
from fsm_call.models.runtime.sequence import Work
from fsm_call.proposal import Proposal

if TYPE_CHECKING:  # the kernels are only imported once there is a tagger
    from fsm_call.encoder.tagger.folder import LearnedModel
    from fsm_call.encoder.tagger.tagging import Tagging

_SHOWN = 6  # examples for the language model
_UNSURE = 0.5  # below this probability, a value that examples don't always copy goes to the language model
_log = logging.getLogger(__name__)


class _Coverage(NamedTuple):
    """How a function set stands to the one that was learned."""

    known: list[str]  # unchanged
    seen: dict[str, set[str]]  # of those with examples, the parameters that the examples have
    examples: ExampleIndex
    keys: Keys


class LearnedProposer:
    def __init__(self, model: "LearnedModel", caller: Caller, similarity: Similarity) -> None:
        self.model = model
        self._caller = caller
        self._similarity = similarity
        self._coverage = lru_cache(maxsize=32)(self._compare)

    def _compare(self, compiled: CompiledSet) -> _Coverage:
        now = {name: function.as_tool() for name, function in compiled.functions.by_name.items()}
        then = self.model.functions
        known = [name for name in now if now[name] == then.get(name)]
        changes = {"new": now.keys() - then.keys(), "changed": (now.keys() & then.keys()) - set(known)}
        if said := "; ".join(f"{what}: {', '.join(sorted(names))}" for what, names in changes.items() if names):
            _log.warning("the functions differ from the learned ones (%s); the language model takes those", said)
        if gone := then.keys() - now.keys():
            _log.warning("learned functions are not on offer: %s", ", ".join(sorted(gone)))
        examples = checked((e for e in self.model.examples if len(e.calls) == 1 and e.calls[0].name in known), compiled)
        seen: dict[str, set[str]] = {}
        for (call,) in (example.calls for example in examples):
            seen.setdefault(call.name, set()).update(call.parameters)
        return _Coverage(known, seen, ExampleIndex(examples, self._similarity), Keys(compiled.signatures))

    def tag(self, request: Request) -> "Tagging | None":
        """None leaves the whole request to the language model."""
        compiled, tagger = request.offered.compiled, self.model.tagger
        known, seen, _, _ = self._coverage(compiled)
        if not known or request.messages[-1]["role"] != "user" or not (scored := tagger.score(request.prompt, known)):
            return None
        tagging = tagger.tag(scored)
        if tagging.is_several and request.options.max_calls > 1:
            return None
        if max(compiled.signatures, key=lambda name: tagging.functions.get(name, 0.0)) not in known:
            return None
        if len(seen) < len(compiled.signatures):  # the tagger can't tell what it has seen no example of
            cosines = self._similarity.match(compiled, request.prompt).cosines
            if list(compiled.signatures)[int(np.argmax(cosines))] not in seen or tagging.proposal.name not in seen:
                return None
        return tagging

    def intent(self, request: Request, tagging: "Tagging") -> Intent:
        """What the tagger gives to functions that aren't on offer counts against a command."""
        chances = {name: tagging.functions.get(name, 0.0) for name in request.offered.compiled.signatures}
        share = max(sum(chances.values()), 1e-12)
        if tagging.is_several and (halves := self._halves(request)):
            split = {name: halves.count(name) / len(halves) for name in chances}
            return Intent(tagging.is_command * share, split, halves[-1])
        return Intent(tagging.is_command * share, {name: chance / share for name, chance in chances.items()})

    def _halves(self, request: Request) -> list[str]:
        """The function of each half of a request for two things."""
        words, known = request.prompt.split(), self._coverage(request.offered.compiled).known
        halves = (" ".join(half) for half in (words[: len(words) // 2], words[len(words) // 2 :]))
        return [scored.name for half in halves if (scored := self.model.tagger.score(half, known))]

    def propose(self, request: Request, tagging: "Tagging") -> Work[tuple[Proposal, Turn | None]]:
        """The tagger's proposal, completed. The turn is the language model's, if it was needed."""
        compiled, tagged, unsettled = request.offered.compiled, tagging.proposal, self._unsettled(request, tagging)
        name, values = tagged.name, in_declared_order(compiled, tagged.name, tagged.values)
        if not unsettled and compiled.accepts(call_text(compiled, name, values)):
            return replace(tagged, arguments={key: tagged.arguments[key] for key in values}), None
        shown, values = subset(compiled, (name,)), {key: value for key, value in values.items() if key not in unsettled}
        absent = {parameter.name for parameter in compiled.signatures[name].parameters} - values.keys() - unsettled
        forbidden: set[str] = set()
        if not (narrowed := settle(shown, name, values, sorted(absent), sorted(tagging.derived))):
            forbidden = {key for key, value in values.items() if not settle(shown, name, {key: value})}
            valid = {key: value for key, value in values.items() if key not in forbidden}
            if not (narrowed := settle(shown, name, valid, sorted(absent), sorted(forbidden))):  # they clash
                narrowed, forbidden = shown, set(values)
        listing = self._caller.listing(shown, narrowed, False)
        turn = yield from self._caller.open(request, listing, self._examples(request, name, unsettled | forbidden))
        written, arguments = (yield from turn.propose()), {}
        for key, argument in written.arguments.items():
            if key in values and values[key] == argument.value:
                argument = tagged.arguments[key]
            arguments[key] = argument._replace(is_overruled=True) if key in forbidden else argument
        absences = tagged.absences | written.absences | dict.fromkeys([*forbidden, *tagging.derived], 0.0)
        absences |= {key: 1 - argument.probability for key, argument in tagged.arguments.items() if key in unsettled}
        absences = {key: probability for key, probability in absences.items() if key not in arguments}
        return replace(written, arguments=arguments, absences=absences), turn

    def _unsettled(self, request: Request, tagging: "Tagging") -> set[str]:
        compiled, proposal = request.offered.compiled, tagging.proposal
        _, seen, _, keys = self._coverage(compiled)
        copied = {slot.parameter for slot in self.model.tagger.slots[proposal.name] if slot.is_copied}
        chances = proposal.absences | {key: argument.probability for key, argument in proposal.arguments.items()}
        unsettled = tagging.derived | {key for key, chance in chances.items() if chance < _UNSURE and key not in copied}
        for parameter in compiled.signatures[proposal.name].parameters:
            if parameter.name in proposal.arguments:
                continue
            if parameter.is_required:
                unsettled.add(parameter.name)
            elif parameter.name not in seen[proposal.name]:
                values = scalars(call_text(compiled, proposal.name, proposal.values).encode())
                if Mentions(keys, Words(request.prompt, request.setting)).has(spelled(parameter.name), values):
                    unsettled.add(parameter.name)
        return unsettled

    def _examples(self, request: Request, name: str, unsettled: set[str]) -> list[Example]:
        def is_apt(example: Example) -> bool:
            return example.calls[0].name == name and (
                not unsettled or bool(unsettled & example.calls[0].parameters.keys())
            )

        return self._coverage(request.offered.compiled).examples.nearest(request.prompt, _SHOWN, is_apt)
