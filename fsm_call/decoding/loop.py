"""The decode loop, for any constraint."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from fsm_call.decoding.constraint import Choice, Move
from fsm_call.decoding.drafting.drafter import Drafter, TextTest
from fsm_call.decoding.picking import Pick, Picker
from fsm_call.models.runtime.sequence import TokenSequence, Work
from fsm_call.compiler.tokens.vocabulary import Vocabulary

_BYTES_A_TOKEN = 8  # a longer ending is taken not to fit, and isn't worked out
Watch = Callable[[Choice | None, Move], None]  # sees each move, and the choice that it was picked at, if any


class Picked(NamedTuple):
    """A choice that was made."""

    choice: Choice
    offset: int  # bytes before it
    tokens: int  # tokens before it
    pick: Pick


@dataclass
class Output:
    text: bytes
    picks: list[Picked] = field(default_factory=list)
    last: Move | None = None  # not yet pushed, since that depends on what follows; None if it was cut short
    paused: Move | None = None  # goes on from where it paused


@dataclass
class Generator:
    sequence: TokenSequence
    vocabulary: Vocabulary
    picker: Picker
    drafter: Drafter | None = None
    watch: Watch | None = None

    def generate(
        self, move: Move, budget: int, pause: TextTest | None = None, drafts_end: TextTest = lambda _: False
    ) -> Work[Output]:
        """Decode from a constraint's first move, within `budget` tokens, or to a choice where `pause` holds.

        Nothing is drafted past a choice where `drafts_end` holds.
        """
        output, choice, used = Output(b""), None, 0
        while True:
            if self.watch and (choice or move.tokens or move.unfed):
                self.watch(choice, move)
            output.text += move.text
            used += len(move.tokens)
            if move.choice is None:
                if used + len(move.unfed) <= budget or used + len(self.vocabulary.spell(move.unfed)) <= budget:
                    output.last = move
                    return output
                return self._cut_short(output, move, budget)
            self.sequence.push(move.tokens)
            choice = move.choice
            if pause and pause(output.text):
                return Output(output.text, paused=Move((), output.text, choice))
            if used >= budget and choice.may_close(output.text):
                output.picks.append(Picked(choice, len(output.text), used, Pick(-1, 1.0)))
                return self._cut_short(output, move, budget)
            draft = self.drafter.at(choice, output.text, drafts_end) if self.drafter else None
            # A variable would keep the logits of the whole batch alive through the next pass.
            pick = self.picker.pick(choice, (yield from self.sequence.answer(choice, draft)), output.text)
            output.picks.append(Picked(choice, len(output.text), used, pick))
            move = choice.move(pick.token)

    def _cut_short(self, output: Output, last: Move, budget: int) -> Output:
        """Go back to the last choice from which the shortest ending fits, as far as the constraint allows."""
        open_picks = list(takewhile(lambda own: own.choice.may_close(output.text[: own.offset]), output.picks[::-1]))
        text, kept = output.text, len(output.picks)
        for picked in open_picks:
            spare, is_earliest = budget - picked.tokens, picked is open_picks[-1]
            closing, kept = picked.choice.closing(None if is_earliest else _BYTES_A_TOKEN * max(spare, 0)), kept - 1
            if closing is not None and (is_earliest or len(self.vocabulary.spell(closing)) <= spare):
                text = output.text[: picked.offset] + closing
                break
        return Output(text, output.picks[:kept], last if text == output.text and last.choice is None else None)
