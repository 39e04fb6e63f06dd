"""Propose with a learned folder: its tagger settles what it can, and the language model writes the rest."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fsm_call.calling.calls import Caller, Turn
from fsm_call.calling.opinions import Opinion, log_odds_of
from fsm_call.calling.request import Request
from fsm_call.calling.tools import Tools
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import call_text, in_declared_order
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.narrowing import settle, subset, without_required
from fsm_call.decoding.mentions import Keys, Mentions
from fsm_call.decoding.scanner import scalars
from fsm_call.decoding.words import Words, spelled
from fsm_call.encoder.bases import BASES, base_for
from fsm_call.encoder.examples import ExampleIndex
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.slots import Slot, slots_by_schema
from fsm_call.judging.findings import Need
from fsm_call.judging.policy import EVEN
from fsm_call.judging.references import referents_of, with_referents
from fsm_call.models.runtime.sequence import Work
from fsm_call.notices import notice
from fsm_call.proposal import Argument, Proposal, Span, label
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of, kind_of
from fsm_call.values.lexicon import joints

if TYPE_CHECKING:  # the kernels are only imported once there is a tagger
    from fsm_call.encoder.tagger.folder import LearnedModel
    from fsm_call.encoder.tagger.tagging import Tagging
    from fsm_call.encoder.tagger.votes import Votes

_SHOWN = 6  # examples for the language model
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
        """What the tagger knows of a set. Descriptions, `required` and enums may change, since it only marks words."""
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

        tools, (start, end) = request.offered, within or (0, len(request.prompt))
        said = Evidence(" " * start + request.prompt[start:end], request.setting) if within else request.evidence[0]
        votes = None if question else self._votes
        vote = partial(votes.on_functions, said) if votes and among[1:] else np.asarray
        if not (scored := self.model.tagger.score(request.prompt, among, question, within, vote)):
            return None
        function, lists = tools.outline.signatures[scored.name], tools.lists.get(scored.name, {})
        if votes and not within:
            scored = votes.on_spans(said, scored, function, self.model.adapted)
        return self.model.tagger.tag(scored, Filler(function, said, lists, is_reply=bool(question)))

    @cached_property
    def _votes(self) -> "Votes | None":
        from fsm_call.encoder.tagger.votes import Votes

        # They were fitted on the folder's encoder, whichever one `--encoder` names now.
        own = self._similarity if self._similarity.name == self.model.encoder else Similarity(self.model.encoder)
        return Votes(self.model.votes, self.model.tagger, own) if self.model.votes else None

    def tag_each(self, request: Request) -> list["Tagging"]:
        """A tagging for each call that may be made. An empty list leaves the whole request to the language model."""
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
        """The taggings of a request for several things. It is cut where the piece before is most surely one command."""
        known, (start, end) = self._coverage(request.offered.outline).known, within
        found, lone = [], []
        for left, right in joints(request.prompt[start:end], request.setting.conventions.language)[:_JOINTS]:
            first, rest = (
                self._tag(request, known, within=part) for part in ((start, start + left), (start + right, end))
            )
            if not (first and rest):
                continue
            chance = first.is_command * first.sureness * rest.is_command * (rest.is_several or rest.sureness)
            if chance >= EVEN and not first.is_several:
                found.append((chance, first, rest, start + right))
            lone += [a for a, b in ((first, rest), (rest, first)) if b.is_command < EVEN < a.is_command]
        if not found:  # the other words may only be small talk
            return [part for part in lone if not part.is_several][:1]
        _, first, rest, cut = max(found, key=lambda entry: entry[0])
        others = [rest] if not rest.is_several else self._parts(request, (cut, end), depth - 1) if depth else []
        return [first, *others] if others else []

    def opinion(self, request: Request, need: Need) -> Work[Opinion | None]:
        """The tagger's view of a text. None leaves it to the other proposers."""
        taggings = [self._tag_for(request, need)] if need.name else self.tag_each(request)
        if not (taggings and (tagging := taggings[0])):
            return None
        if not need.name and tagging.is_command < EVEN and self._is_foreign(request):
            return None
        parts = list(filter(None, taggings))
        proposals = [part.proposal for part in parts] if need.name else []
        for part in () if need.name else parts:
            proposals.append((yield from self._for_a_decision(request, part)))
        # What the tagger gives to functions that aren't on offer counts against a command.
        offered = [need.name] if need.name else request.offered.outline.signatures
        chances = {name: sum(part.functions.get(name, 0.0) for part in parts) / len(parts) for name in offered}
        share = max(sum(chances.values()), 1e-12)
        command = 0.0 if need.name and need.turn == "request" else log_odds_of(min(p.is_command for p in parts) * share)
        functions = {name: chance / share for name, chance in chances.items()}
        opinion = Opinion(proposals, functions, command, 0.0, True, tagging.parts if tagging.is_several else ())
        if self._votes and not (need.name or parts[1:]):
            return opinion._replace(is_typical=partial(self._votes.is_typical, request.evidence[0]))
        return opinion

    def _is_foreign(self, request: Request) -> bool:
        """Whether an English tagger has a request in another language, which the language model may know."""
        is_english = self.model.encoder == BASES["english"] and self.model.has_language_model
        return is_english and base_for(request.prompt, None) != "english"

    def _tag_for(self, request: Request, need: Need) -> "Tagging | None":
        """The tagging of a text whose function is settled."""
        from fsm_call.encoder.tagger.tagging import question_words

        name, is_reply = str(need.name), need.turn != "request"
        if name not in self._coverage(request.offered.outline).seen or (is_reply and not self.model.takes_replies):
            return None
        return self._tag(request, [name], question_words(name, need.asked) if is_reply else ())

    def proposal_for(self, request: Request, name: str) -> Proposal | None:
        """The tagger's values for a function that wasn't its first choice."""
        tagging = self._tag_for(request, Need("request", request.prompt, name))
        return tagging and tagging.proposal

    def _for_a_decision(self, request: Request, tagging: "Tagging") -> Work[Proposal]:
        """A decision can ask, so the language model only writes what has no words and no choices to try."""
        function, tagged = request.offered.outline.signatures[tagging.proposal.name], tagging.proposal
        open_keys = self._unsettled(request, tagging, may_lack=True) - tagged.rejected.keys()
        parameters = [field_of(function.parameters, key) for key in open_keys]
        if not self.model.has_language_model or all(
            p.choices or p.names or kind_of(p) and not p.is_numeric for p in parameters
        ):
            return replace(tagged, absences=tagged.absences | dict.fromkeys(open_keys, EVEN))
        return (yield from self.propose(request, tagging, may_lack=True))[0]

    def propose(
        self, request: Request, tagging: "Tagging", may_lack: bool = False
    ) -> Work[tuple[Proposal, Turn | None]]:
        """The tagger's proposal, completed, and the language model's turn if that was needed.

        If the call `may_lack` required values, the language model isn't asked to make them up.
        """
        tools, referents = request.offered, referents_of(None, request.context, request.offered.functions)
        tagged = with_referents(tagging.proposal, request.evidence[0], referents, tools.functions)
        unsettled = self._unsettled(request, tagging._replace(proposal=tagged), may_lack)
        name, text = tagged.name, call_text(tools.outline, tagged.name, tagged.values)
        is_valid = tools.accepts(name, tagged.values) if may_lack else tools.outline.accepts(text)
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
            elif key in tagged.rejected and key not in tagging.derived:  # its words name nothing on offer
                argument = argument._replace(probability=0.0, span=None, items=())
            elif key not in tagging.derived and not argument.span:  # the tagger saw no sign of it
                argument = argument._replace(presence=min(argument.presence, 1 - tagged.absences.get(key, 0.0)))
            arguments[key] = argument._replace(is_overruled=True) if key in forbidden else argument
        absences = tagged.absences | written.absences | dict.fromkeys([*forbidden, *tagging.derived], 0.0)
        absences |= {key: 1 - argument.probability for key, argument in tagged.arguments.items() if key in unsettled}
        absences = {key: probability for key, probability in absences.items() if key not in arguments}
        rejected = {key: span for key, span in tagged.rejected.items() if key not in arguments}
        return replace(written, arguments=arguments, absences=absences, rejected=rejected, source="tagger"), turn

    def _unsettled(self, request: Request, tagging: "Tagging", may_lack: bool) -> set[str]:
        """The parameters for the language model: those the tagger can't write, or that no example had, or that lack."""
        outline, proposal, unsettled = (
            request.offered.outline,
            tagging.proposal,
            tagging.derived - tagging.proposal.arguments.keys(),
        )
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
    """A proposal made valid with no language model: invalid values go, and lacking ones get the shortest value."""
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
    absences = {key: chance for key, chance in absences.items() if key not in arguments}
    return Proposal(name, arguments, absences, source="tagger")


def _is_one_wish(parts: Sequence["Tagging"]) -> bool:
    """Whether some parts make up one call, as "I need a car. I'll pick it up at six" do."""
    given = {(key, a.span or label(a.value)) for part in parts for key, a in part.proposal.arguments.items()}
    return len({part.proposal.name for part in parts}) == 1 and len(given) == len(dict(given))


def _layout(slots: Sequence["Slot"]) -> set[tuple[object, ...]]:
    """What must stay the same for a tagger to fill some slots. A list of names may become any string, and back."""
    return {
        (
            slot.path,
            slot.kind == "number" or slot.kind == "choice" and not isinstance(slot.choices[0], str),
            slot.kind == "opaque",
        )
        for slot in slots
    }
