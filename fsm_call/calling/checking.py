"""Run the checker on proposals: the shipped one, or the one that `learn` adapted to these functions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fsm_call.calling.request import Request
from fsm_call.encoder.bases import base_for, stand_in_for
from fsm_call.encoder.checker.network import shipped
from fsm_call.encoder.tagger.filling import Filler, Finding
from fsm_call.encoder.tagger.slots import READ, slots_by_schema
from fsm_call.judging.account import used_spans
from fsm_call.judging.findings import Need
from fsm_call.judging.replies import beside
from fsm_call.notices import notice
from fsm_call.proposal import Proposal, Span, extent, overlap
from fsm_call.values.evidence import Evidence
from fsm_call.values.lexicon import clauses_of

if TYPE_CHECKING:
    from fsm_call.encoder.tagger.folder import LearnedModel

_CLAUSES = 6  # a request with more is only checked as a whole


class Checking:
    """The checker for one text."""

    def __init__(self, request: Request, need: Need, learned: "LearnedModel | None") -> None:
        self._said, self._need, self._tools = request.evidence[0], need, request.offered
        # A reply of a word or two is in the language of its dialogue.
        text = f"{request.previous.prompt} {need.text}" if need.turn != "request" else need.text
        base = stand_in_for(wanted := base_for(text, request.setting.conventions.language))
        self.knows_the_language = base in (wanted, "multilingual")
        if not self.knows_the_language:
            notice("the bundle lacks the multilingual encoder, so it asks before every call in another language")
        adapted = learned.adapted if learned else None
        self._checker = adapted.checker if adapted and adapted.base == base else shipped(base)

    def check(self, proposals: Sequence[Proposal], said: Evidence | None = None) -> list[float | None]:
        """The log odds that each does all that was asked and nothing else. None where the text is too long."""
        calls = [(self._tools.outline.signatures[proposal.name], proposal) for proposal in proposals]
        return self._checker.check(said or self._said, calls, self._need.turn, self._need.asked)

    def check_without(self, proposal: Proposal, spans: Sequence[Span]) -> float | None:
        """The same for the text without some of its words."""
        return self.check([proposal], _blanked(self._said, spans))[0]

    def check_together(self, proposals: Sequence[Proposal]) -> list[float | None]:
        """The same for several calls. Each is checked on the clauses that suit it best, and every clause needs one."""
        clauses = clauses_of(self._said.text, self._said.language)
        runs = [(first, last) for first in range(len(clauses)) for last in range(first, len(clauses))]
        runs = runs if len(clauses) <= _CLAUSES else [(0, len(clauses) - 1)]
        own, covered = list[float | None](), [-float("inf")] * len(clauses)
        for proposal in proposals:
            twins = [other for other in proposals if other.name == proposal.name and other is not proposal]
            marked, found = _with_words_of(proposal, twins), []
            for first, last in runs:
                kept = extent(clauses[first : last + 1])
                if all(overlap(span, kept) for span in used_spans([proposal])) or (first, last) == (
                    0,
                    len(clauses) - 1,
                ):
                    score = self.check_without(marked, [(0, kept[0]), (kept[1], len(self._said.text))])
                    found += [] if score is None else [score]
                    for place in range(first, last + 1) if score is not None else ():
                        covered[place] = max(covered[place], found[-1])
            own.append(max(found, default=None))
        return [score if score is None else min(score, *covered) for score in own]

    def point(self, name: str, within: Span | None = None) -> tuple[float, Proposal] | None:
        """The log odds that a function fits, and the values that the checker finds for it."""
        said = _blanked(self._said, [(0, within[0]), (within[1], len(self._said.text))]) if within else self._said
        pointed = self._checker.point(said, self._tools.outline.signatures[name], self._need.turn, self._need.asked)
        return pointed and (pointed.fit, self._filled(name, pointed.findings, said))

    def whole_answer(self) -> Proposal | None:
        """The whole text as the value that was asked for. None if it gives no such value."""
        name, text = str(self._need.name), self._said.text
        span = len(text) - len(text.lstrip(' "“')), len(text.rstrip(' .!"”'))
        slots = [
            s for s in slots_by_schema(self._tools.outline.signatures[name]) if s.parameter in self._need.asked[:1]
        ]
        if len(slots) != 1 or span[0] >= span[1]:
            return None
        finding = Finding(slots[0], READ, 1.0, [span], 1.0, [0.0] * len(slots[0].constants))
        return whole if (whole := self._filled(name, [finding], self._said)).arguments else None

    def _filled(self, name: str, findings: Sequence[Finding], said: Evidence) -> Proposal:
        function, lists = self._tools.outline.signatures[name], self._tools.lists.get(name, {})
        filler = Filler(function, said, lists, self._need.turn != "request")
        return filler.propose(findings, self._checker.pieces.is_word)[0]


def _blanked(said: Evidence, spans: Sequence[Span]) -> Evidence:
    return Evidence(beside(said.text, spans), said.setting, language=said.language)


def _with_words_of(proposal: Proposal, twins: Sequence[Proposal]) -> Proposal:
    """With the words of other calls to its function marked too, as both cities are in "weather in Oslo and Lima"."""
    arguments = {}
    for key, argument in proposal.arguments.items():
        others = [twin.arguments[key] for twin in twins if key in twin.arguments]
        items = {
            span: own.value for own in (*others, argument) for span in own.spans if not isinstance(own.value, list)
        }
        arguments[key] = argument._replace(items=tuple(items.items())) if len(items) > 1 else argument
    return replace(proposal, arguments=arguments)
