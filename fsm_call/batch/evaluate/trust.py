"""What an app's owner needs to know of decisions: how often they act unasked, act wrongly, or hold back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fsm_call.batch.evaluate.cases import Expectation
from fsm_call.batch.evaluate.scoring import Share, calls_of, is_right
from fsm_call.batch.journal import Row
from fsm_call.compiler.functions.model import Function
from fsm_call.encoder.guard import effect_of
from fsm_call.judging.decision import ACTING

THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
FAULTS = ("unasked actions", "wrong calls", "right calls held back")


class Outcome(NamedTuple):
    """A decision's row, beside what was expected of it."""

    row: Row
    wanted: Expectation
    functions: Mapping[str, Function]

    @property
    def lacking(self) -> set[str]:
        """The required parameters that the expected call itself lacks."""
        return {
            key
            for call in self.wanted.calls
            if call.name in self.functions
            for key in self.functions[call.name].parameters.get("required", ())
            if key not in call.arguments
        }

    @property
    def acts(self) -> bool:
        return any(effect_of(self.functions[call["name"]]) != "reads" for call in calls_of(self.row))

    @property
    def is_wrong(self) -> bool:
        """Whether an app that ran its calls would do something wrong or unasked. Reading unasked does no harm."""
        return not is_right(self.row, self.wanted) and (
            bool(self.wanted.calls) or (not self.wanted.is_command and self.acts)
        )


def headline(outcomes: Sequence[Outcome]) -> dict[str, Share]:
    """The three figures that say what an app gets."""
    commands = [outcome for outcome in outcomes if outcome.wanted.calls and not outcome.lacking]
    acted = [outcome for outcome in outcomes if outcome.row.get("status") in ACTING]
    actions = [outcome for outcome in acted if outcome.wanted.calls or outcome.is_wrong]
    tried = [outcome for outcome in commands if outcome.row.get("status") in ACTING]
    return {
        "commands done": Share(sum(not outcome.is_wrong for outcome in tried), len(commands)),
        "actions that were wrong or unasked": Share(sum(outcome.is_wrong for outcome in actions), len(actions)),
        "commands held back": Share(len(commands) - len(tried), len(commands)),
    }


def figures(outcomes: Sequence[Outcome]) -> dict[str, Share]:
    found = _faults(outcomes, [outcome.row.get("status") in ACTING for outcome in outcomes])
    incomplete = [outcome for outcome in outcomes if outcome.lacking]
    named = sum(set(outcome.row.get("missing", ())) == outcome.lacking for outcome in incomplete)
    called = sum(outcome.row.get("status") in ACTING for outcome in incomplete)
    found["missing values named"] = Share(named, len(incomplete))
    found["incomplete requests called"] = Share(called, len(incomplete))
    return {name: share for name, share in found.items() if share.of}


def by_threshold(outcomes: Sequence[Outcome]) -> dict[float, dict[str, Share]]:
    """The faults of an app that ignores the status, and runs each whole call that has this much confidence."""
    rows = [outcome.row for outcome in outcomes]
    confidences = [row["confidence"] if calls_of(row) and not row.get("missing") else -1 for row in rows]
    return {least: _faults(outcomes, [confidence >= least for confidence in confidences]) for least in THRESHOLDS}


def _faults(outcomes: Sequence[Outcome], runs: Sequence[bool]) -> dict[str, Share]:
    unasked, wrong, held = list[bool](), list[bool](), list[bool]()
    for outcome, is_run in zip(outcomes, runs, strict=True):
        if not outcome.wanted.is_command:
            unasked.append(is_run and outcome.acts)
        elif outcome.wanted.calls:
            is_wrong = bool(calls_of(outcome.row)) and not is_right(outcome.row, outcome.wanted)
            wrong.append(is_run and is_wrong)
            held += [] if outcome.lacking else [not (is_run or is_wrong)]
    return {name: Share(sum(found), len(found)) for name, found in zip(FAULTS, (unasked, wrong, held), strict=True)}
