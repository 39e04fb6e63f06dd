"""A dialogue with no model: each text's proposals are written down, as the words that fill each parameter."""

import re
from dataclasses import replace
from typing import NamedTuple

from fsm_call.calling.tools import Tools
from fsm_call.compiler.sets import compile_set
from fsm_call.encoder.tagger.filling import Filler, Finding
from fsm_call.encoder.tagger.slots import READ, slots_by_schema
from fsm_call.judging.account import unused_spans
from fsm_call.judging.case import Case
from fsm_call.judging.confidence import Weights
from fsm_call.judging.findings import Candidate, Findings, Need, Signals
from fsm_call.judging.judge import judge
from fsm_call.judging.policy import Thresholds
from fsm_call.judging.references import referents_of, with_referents
from fsm_call.judging.review import Review
from fsm_call.judging.state import state_of
from fsm_call.proposal import Argument
from fsm_call.values.evidence import Evidence
from tests.support import BYTES, SETTING

PEOPLE = {"enum": ["Ann Lee", "Ann Roth", "Robert Miller", "Priya Shah"], "type": "string"}
TEXT, MOMENT, DAY = ({"type": "string"} | more for more in ({}, {"format": "date-time"}, {"format": "date"}))


def function(name, description, required, effect="destructiveHint", is_so=False, **properties):
    schema = {"type": "object", "properties": properties, "required": required.split()}
    return {"name": name, "description": description, "parameters": schema, "annotations": {effect: is_so}}


APP = [
    function(
        "create_event",
        "Add an event.",
        "title start",
        title=TEXT,
        start=MOMENT,
        end=MOMENT,
        guests={"type": "array", "items": PEOPLE},
    ),
    function("move_event", "Move an event.", "title new_start", title=TEXT, new_start=MOMENT),
    function("delete_event", "Delete an event.", "title", is_so=True, title=TEXT),
    function("pay", "Pay someone.", "to amount", is_so=True, to=PEOPLE, amount={"type": "number"}),
    function("add_task", "Add a task.", "title", title=TEXT, due=DAY, owner=PEOPLE),
    function("log_expense", "Log an expense.", "what amount", what=TEXT, amount={"type": "number"}),
    function("set_heating", "Set the heating.", "celsius", celsius={"type": "number", "minimum": 5, "maximum": 30}),
    function("change_heating", "Change the heating.", "delta", delta={"type": "number"}),
    function(
        "set_lock",
        "Lock the door.",
        "locked",
        locked={"type": "boolean", "description": "True to lock, false to unlock."},
    ),
    function("report", "Show a report.", "from to", "readOnlyHint", True, **{"from": DAY, "to": DAY}),
    function("undo", "Undo the last change.", ""),
]
# The confidence is the checker's probability, and nothing else counts.
_WEIGHTS = Weights([float(name == "check") for name in Signals._fields], [0, 1, 0, 0, 0, 0, 0])


class Read(NamedTuple):
    """One way to read a text. Its words stand in brackets, as in "[title:dentist] [start:friday at 3pm]"."""

    name: str
    marked: str
    turn: str = "request"
    check: float = 4.0
    check_of_rest: float | None = None
    is_typical: bool | None = None
    is_denied: bool = False
    unspoken: dict = {}  # values that no words give
    source: str = "tagger"

    @property
    def text(self):
        return re.sub(r"\[\w+:|\]", "", self.marked)


def tools_of(definitions):
    compiled = compile_set(definitions, BYTES, False)
    return Tools(compiled.functions, compiled, {}, lambda: compiled, False)


TOOLS = tools_of(APP)


def proposal_of(read, tools=TOOLS, setting=SETTING):
    signature, spans = tools.outline.signatures[read.name], {}
    for mark in re.finditer(r"\[(\w+):([^\]]*)\]", read.marked):
        start = len(read._replace(marked=read.marked[: mark.start()]).text)
        spans.setdefault(mark[1], []).append((start, start + len(mark[2])))
    findings = [
        Finding(slot, READ, 1.0, spans.get(slot.parameter, []), 1.0, [0.0] * len(slot.constants))
        for slot in slots_by_schema(signature)
    ]
    filler = Filler(signature, Evidence(read.text, setting), {}, read.turn != "request")
    proposal = filler.propose(findings, lambda _: False)[0]
    for key, value in read.unspoken.items():
        proposal = proposal.with_argument(key, Argument(value, 1.0, read.source))
    return replace(proposal, source=read.source)


def decide(previous, *reads, tools=TOOLS, context=None, confirms=True, is_several=False, **thresholds):
    """The decision on a text, which is given bare or as the ways to read it."""
    text, reads = (reads[0], reads[1:]) if isinstance(reads[0], str) else (reads[0].text, reads)
    state, functions, found = state_of(previous), tools.functions, {}
    review, limits = Review(functions, [Evidence(text, SETTING)], Evidence("", SETTING), 0.8), Thresholds(**thresholds)
    case = Case(
        state, review, limits, dict.fromkeys(("untaught", "learned", "reply"), _WEIGHTS), limits.confidence, confirms
    )
    referents = referents_of(state.drafts[-1] if state.stage == "after a call" else None, context, functions)
    while isinstance(verdict := judge(case, found), Need):
        own = [r for r in reads if (r.turn, r.text) == verdict[:2] and verdict.name in (None, r.name)]
        said = Evidence(verdict.text, SETTING)
        proposals = [with_referents(proposal_of(read, tools), said, referents, functions) for read in own]
        candidates = [
            Candidate(
                proposal,
                tools.given.by_name[read.name].effect,
                Signals(check=read.check),
                unused_spans(said, proposals if is_several else [proposal], functions),
                read.check_of_rest,
                is_typical=read.is_typical,
                is_denied=read.is_denied,
            )
            for read, proposal in zip(own, proposals, strict=True)
        ]
        shares = {name: sum(read.name == name for read in own) / len(own) for name in functions.signatures if own}
        found[verdict] = (
            Findings(candidates[:1], shares, further=candidates[1:]) if is_several else Findings(candidates, shares)
        )
    return verdict
