"""How well a model does on the examples that were held back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from fsm_call.batch.evaluate.cases import from_own
from fsm_call.batch.evaluate.scoring import Report, Share, score
from fsm_call.batch.evaluate.trust import Outcome, headline
from fsm_call.calling.engine import Engine
from fsm_call.calling.request import Options, Request
from fsm_call.calling.tools import Tools
from fsm_call.compiler.functions.example import Example
from fsm_call.errors import InputError
from fsm_call.judging.decision import ABSTAINING
from fsm_call.values.setting import Place

_ENOUGH = 100  # commands, for a share to be within ten points
_TOKENS = 128  # of a call here, so that one that runs on can't take the training's time


@dataclass(frozen=True)
class Learned:
    """What `learn` returns. Strings are compared without their letter case."""

    before: Report | None  # the language model alone, on as many held-back commands as there was time for
    after: Report | None  # on the held-back examples, before training went on with them too
    contradictions: list[tuple[str, str]]  # the places of examples with the same words and different calls
    steps: int
    planned_steps: int
    is_generated: bool = False  # what was held back came from templates
    faults: list[str] | None = None  # of a training that went on from a folder: the examples that its tagger misses

    @staticmethod
    def tried(report: Report) -> int:
        """How many commands a report is about."""
        share = report.figures.get("whole calls")
        return share.of if isinstance(share, Share) else 0

    def lines(self) -> list[str]:
        misses = self.after.misses[: 10 if self.is_generated else None] if self.after else []
        lines = Report({}, misses, headline=self.after.headline).lines() if self.after else []
        lines += [
            f"contradiction: {first} and {second} have the same words, and different calls"
            for first, second in self.contradictions
        ]
        if self.faults is not None:
            outcome = (
                f"the tagger misses {len(self.faults):,} examples; those that hold word for word still get their calls"
            )
            lines += [*self.faults, outcome if self.faults else "the tagger gets every example right"]
        for when, report in (("before", self.before), ("after", self.after)) if self.faults is None else ():
            figures = (
                [f"{name} {value}" for name, value in report.figures.items() if name != "commands kept"]
                if report
                else []
            )
            lines.append(f"{when}: {', '.join(figures) or 'not measured, for want of time or of examples'}")
        if self.is_generated:
            lines.append(
                "these figures are on generated text: templates and values that were held back. `learn` can't know how "
                "real requests do, and they usually do worse; give it 40 real examples to find out"
            )
        elif self.after and 0 < (count := self.tried(self.after)) < _ENOUGH:
            lines.append(
                f"from {count} commands, `learn` can't know the true figure to within {100 / count**0.5:.0f} points"
            )
        cut = f"trained for {self.steps:,} of {self.planned_steps:,} steps; more --minutes would allow the rest"
        return lines + [cut] * (self.steps < self.planned_steps)


def measure(engine: Engine, tools: Tools, examples: Sequence[Example], deadline: float) -> Report | None:
    """How an engine does on as many of the examples as it gets through before the deadline."""
    rows, outcomes = [], []
    for example in takewhile(lambda _: time.monotonic() < deadline, examples):
        request = Request.of_prompt(example.prompt, tools, Options(max_tokens=_TOKENS), setting=Place().at(example.now))
        wanted, row = from_own(example.calls[0].to_dict() if example.calls else None, True), {"prompt": example.prompt}
        try:
            decision = engine.finish(engine.decide(request))
            outcomes.append(outcome := Outcome(decision.to_dict(), wanted, tools.given.by_name))
            if not example.calls:
                row["status"] = decision.status if decision.status in ABSTAINING else "call"
            else:  # an example that lacks a required value is right if a decision lacks it too
                call = decision.call if outcome.lacking else engine.finish(engine.reply(request)).calls[0]
                row |= call.to_dict() if call else {}
        except InputError as error:
            row["error"] = str(error)
        rows.append((row, wanted))
    return replace(score(*map(list, zip(*rows, strict=True))), headline=headline(outcomes)) if rows else None
