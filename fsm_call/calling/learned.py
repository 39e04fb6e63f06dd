"""Propose with a learned folder: its tagger settles what it can, and the language model writes the rest."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fsm_call.calling.calls import Caller, Turn
from fsm_call.calling.request import Request, Tools
from fsm_call.calling.restraint import is_asked_for
from fsm_call.calling.weighing import Intent
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import call_text, in_declared_order
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.narrowing import settle, subset, without_required
from fsm_call.decoding.mentions import Keys, Mentions
from fsm_call.decoding.scanner import scalars
from fsm_call.decoding.words import Words, spelled
from fsm_call.encoder.examples import ExampleIndex
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.slots import Slot, slots_by_schema
from fsm_call.models.runtime.sequence import Work
from fsm_call.notices import notice
from fsm_call.proposal import Argument, Proposal, Span, label
from fsm_call.values.evidence import Evidence
from fsm_call.values.lexicon import joints

if TYPE_CHECKING:  # the kernels are only imported once there is a tagger
    from fsm_call.encoder.tagger.folder import LearnedModel
    from fsm_call.encoder.tagger.tagging import Tagging

_SHOWN = 6  # examples for the language model
_UNSURE = 0.5  # below this probability, the pieces of a request aren't taken for commands of their own
_JOINTS = 8  # that are tried


class _Coverage(NamedTuple):
    """How a function set stands to the one that was learned."""

    known: list[str]  # with the same parameters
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
        """Descriptions, `required` and the values of enums may change, since the tagger only marks words."""
        now, slots = compiled.signatures, self.model.tagger.slots
        known = [name for name in now if name in slots and _layout(slots_by_schema(now[name])) == _layout(slots[name])]
        changes = {"new": now.keys() - slots.keys(), "changed": (now.keys() & slots.keys()) - set(known)}
        if said := "; ".join(f"{what}: {', '.join(sorted(names))}" for what, names in changes.items() if names):
            notice(f"the functions differ from the learned ones ({said}); the language model takes those")
        if gone := slots.keys() - now.keys():
            notice(f"learned functions are not on offer: {', '.join(sorted(gone))}")
        examples = [e for e in self.model.examples if len(e.calls) == 1 and e.calls[0].name in known]
        seen = {name: set(keys) for name, keys in self.model.seen.items() if name in known}
        return _Coverage(known, seen, ExampleIndex(examples, self._similarity), Keys(now))

    def _tag(
        self, request: Request, among: Sequence[str], question: Sequence[str] = (), within: Span | None = None
    ) -> "Tagging | None":
        from fsm_call.encoder.tagger.filling import Filler

        if not (scored := self.model.tagger.score(request.prompt, among, question, within)):
            return None
        tools, (start, end) = request.offered, within or (0, len(request.prompt))
        evidence = Evidence(" " * start + request.prompt[start:end], request.setting) if within else request.evidence[0]
        return self.model.tagger.tag(
            scored, Filler(tools.outline.signatures[scored.name], evidence, tools.lists.get(scored.name, {}))
        )

    def tag_each(self, request: Request) -> list["Tagging"]:
        """One for each call that may be made. None leave the whole request to the language model."""
        outline = request.offered.outline
        known, seen, _, _ = self._coverage(outline)
        if not known or request.messages[-1]["role"] != "user" or not (tagging := self._tag(request, known)):
            return []
        if max(outline.signatures, key=lambda name: tagging.functions.get(name, 0.0)) not in known:
            return []
        if len(seen) < len(outline.signatures):  # the tagger can't tell what it has seen no example of
            cosines = self._similarity.match(outline, request.prompt).cosines
            if list(outline.signatures)[int(np.argmax(cosines))] not in seen or tagging.proposal.name not in seen:
                return []
        parts = self._parts(request, (0, len(request.prompt))) if tagging.is_several else [tagging]
        if _is_one_wish(parts) and parts[0].proposal.name == tagging.proposal.name:
            return [tagging._replace(is_several=False)]
        if request.options.max_calls == 1 or not (parts or self.model.has_language_model):
            return [tagging._replace(parts=[part.proposal.name for part in parts])]
        return parts[: request.options.max_calls]

    def _parts(self, request: Request, within: Span, depth: int = 3) -> list["Tagging"]:
        """Of a request for several things. It is cut where the piece before is most surely one command."""
        known, (start, end) = self._coverage(request.offered.outline).known, within
        found, lone = [], []
        for left, right in joints(request.prompt[start:end], request.setting.conventions.language)[:_JOINTS]:
            first, rest = (
                self._tag(request, known, within=part) for part in ((start, start + left), (start + right, end))
            )
            if not (first and rest):
                continue
            chance = first.is_command * first.sureness * rest.is_command * (rest.is_several or rest.sureness)
            found += [(chance, first, rest, start + right)] * (chance >= _UNSURE and not first.is_several)
            lone += [a for a, b in ((first, rest), (rest, first)) if b.is_command < _UNSURE < a.is_command]
        if not found:  # the other words may only be small talk
            return [part for part in lone if not part.is_several][:1]
        _, first, rest, cut = max(found, key=lambda entry: entry[0])
        others = [rest] if not rest.is_several else self._parts(request, (cut, end), depth - 1) if depth else []
        return [first, *others] if others else []

    def tag_reply(self, request: Request, name: str, asked: Sequence[str] | None) -> "Tagging | None":
        """For one function: as an answer about these parameters, or with None as a request of its own."""
        from fsm_call.encoder.tagger.tagging import question_words

        if name not in self._coverage(request.offered.outline).seen or (
            asked is not None and not self.model.takes_replies
        ):
            return None
        return self._tag(request, [name], () if asked is None else question_words(name, asked))

    def is_asked_for(self, request: Request, names: Sequence[str]) -> float:
        """A tagger that takes replies was also trained on mentions."""
        return is_asked_for(request, names, self._coverage(request.offered.outline).examples, self.model.takes_replies)

    def intent(self, request: Request, taggings: Sequence["Tagging"]) -> Intent:
        """What the tagger gives to functions that aren't on offer counts against a command."""
        offered, tagging = request.offered.outline.signatures, taggings[0]
        chances = {name: float(np.mean([part.functions.get(name, 0.0) for part in taggings])) for name in offered}
        share = max(sum(chances.values()), 1e-12)
        is_command = min(part.is_command for part in taggings) * share
        if tagging.is_several:
            names = list(tagging.parts) or [tagging.proposal.name]
            return Intent(is_command, {name: names.count(name) / len(names) for name in offered}, names[-1])
        return Intent(is_command, {name: chance / share for name, chance in chances.items()})

    def propose(
        self, request: Request, tagging: "Tagging", may_lack: bool = False
    ) -> Work[tuple[Proposal, Turn | None]]:
        """The tagger's proposal, completed, and the language model's turn if that was needed.

        If the call `may_lack` required values, the language model isn't asked to make them up.
        """
        tools, tagged, unsettled = request.offered, tagging.proposal, self._unsettled(request, tagging, may_lack)
        name, text = tagged.name, call_text(tools.outline, tagged.name, tagged.values)
        is_valid = tools.outline.accepts(text) or may_lack and without_required(tools.outline).accepts(text)
        if is_valid and not unsettled:
            return tagged, None
        if not self.model.has_language_model:
            doubted = replace(tagged, absences=tagged.absences | dict.fromkeys(unsettled, 0.0))
            return doubted if is_valid else filled_in(tools, doubted, may_lack), None
        whole = subset(tools.compiled, (name,))
        whole = without_required(whole) if may_lack else whole
        values = {
            key: value for key, value in in_declared_order(whole, name, tagged.values).items() if key not in unsettled
        }
        absent = {parameter.name for parameter in whole.signatures[name].parameters} - values.keys() - unsettled
        forbidden: set[str] = set()
        if not (narrowed := settle(whole, name, values, sorted(absent), sorted(tagging.derived))):
            forbidden = {key for key, value in values.items() if not settle(whole, name, {key: value})}
            valid = {key: value for key, value in values.items() if key not in forbidden}
            if not (narrowed := settle(whole, name, valid, sorted(absent), sorted(forbidden))):  # they clash
                narrowed, forbidden = whole, set(values)
        turn = yield from self._caller.open(
            request, name, narrowed, self._examples(request, name, unsettled | forbidden)
        )
        written, arguments = (yield from turn.propose()), {}
        for key, argument in written.arguments.items():
            if key in values and values[key] == argument.value:
                argument = tagged.arguments[key]
            elif key not in tagging.derived and not argument.span:  # the tagger saw no sign of it
                argument = argument._replace(presence=min(argument.presence, 1 - tagged.absences.get(key, 0.0)))
            arguments[key] = argument._replace(is_overruled=True) if key in forbidden else argument
        absences = tagged.absences | written.absences | dict.fromkeys([*forbidden, *tagging.derived], 0.0)
        absences |= {key: 1 - argument.probability for key, argument in tagged.arguments.items() if key in unsettled}
        absences = {key: probability for key, probability in absences.items() if key not in arguments}
        return replace(written, arguments=arguments, absences=absences), turn

    def _unsettled(self, request: Request, tagging: "Tagging", may_lack: bool) -> set[str]:
        """What the tagger can't write, what the call needs, and what the request mentions but no example had."""
        outline, proposal, unsettled = request.offered.outline, tagging.proposal, set(tagging.derived)
        _, seen, _, keys = self._coverage(outline)
        for parameter in outline.signatures[proposal.name].parameters:
            if parameter.name in proposal.arguments:
                continue
            if parameter.is_required and not may_lack:
                unsettled.add(parameter.name)
            elif parameter.name not in seen[proposal.name]:
                values = scalars(call_text(outline, proposal.name, proposal.values).encode())
                if Mentions(keys, Words(request.prompt, request.setting)).has(spelled(parameter.name), values):
                    unsettled.add(parameter.name)
        return unsettled

    def _examples(self, request: Request, name: str, unsettled: set[str]) -> list[Example]:
        def is_apt(example: Example) -> bool:
            return example.calls[0].name == name and (
                not unsettled or bool(unsettled & example.calls[0].parameters.keys())
            )

        return self._coverage(request.offered.outline).examples.nearest(request.prompt, _SHOWN, is_apt)


def filled_in(tools: Tools, proposal: Proposal, may_lack: bool = False) -> Proposal:
    """Made valid with no language model: what it can't have goes, and what it lacks gets the shortest value."""
    whole, name = subset(tools.outline, (proposal.name,)), proposal.name
    whole = without_required(whole) if may_lack else whole
    valid = {key: value for key, value in proposal.values.items() if settle(whole, name, {key: value})}
    _, values = json.loads((settle(whole, name, valid) or whole).cursor().closing()).values()
    values |= {key: names[0] for key, names in tools.lists.get(name, {}).items() if values.get(key) == ""}
    arguments = {
        key: proposal.arguments[key] if key in valid and valid[key] == value else Argument(value, 0.0, "tagger")
        for key, value in values.items()
    }
    absences = proposal.absences | dict.fromkeys(proposal.arguments, 0.0)
    return Proposal(name, arguments, {key: chance for key, chance in absences.items() if key not in arguments})


def _is_one_wish(parts: Sequence["Tagging"]) -> bool:
    """As "I need a car. I'll pick it up at six" is: one function, and no parameter with two values."""
    given = {(key, a.span or label(a.value)) for part in parts for key, a in part.proposal.arguments.items()}
    return len({part.proposal.name for part in parts}) == 1 and len(given) == len(dict(given))


def _layout(slots: Sequence["Slot"]) -> set[tuple[object, ...]]:
    """A list of names may become any string, and the other way round."""
    return {
        (
            slot.path,
            slot.kind == "number" or slot.kind == "choice" and not isinstance(slot.choices[0], str),
            slot.kind == "opaque",
        )
        for slot in slots
    }
