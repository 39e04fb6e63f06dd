"""The decode loop, for any constraint."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.constraint import Choice, Move
from fsm_call.decoding.drafting.drafter import Drafter
from fsm_call.decoding.picking import Pick, Picker
from fsm_call.models.protocol import Scores
from fsm_call.models.runtime.sequence import TokenSequence, Work

_BYTES_A_TOKEN = 8  # a longer ending is taken not to fit, and isn't worked out
Watch = Callable[[bytes, Choice | None, Move], None]  # sees each move, after the text and the choice before it


class Picked(NamedTuple):
    """A choice that was made."""

    choice: Choice
    offset: int  # bytes before it
    tokens: int  # tokens before it
    pick: Pick


class Wish(NamedTuple):
    """What the model wanted to write at some place, and wasn't allowed to."""

    offset: int
    text: bytes


@dataclass
class Output:
    text: bytes
    picks: list[Picked] = field(default_factory=list)
    wishes: list[Wish] = field(default_factory=list)
    last: Move | None = None  # not yet pushed, since that depends on what follows; None if it didn't reach its end


Stop = Callable[[Output, Move], Work[bool]]  # whether to stop before this move; it may ask the model


@dataclass
class Generator:
    sequence: TokenSequence
    vocabulary: Vocabulary
    picker: Picker
    drafter: Drafter | None = None
    watch: Watch | None = None

    def generate(
        self,
        move: Move,
        budget: int,
        written: bytes = b"",
        until: Callable[[], object] = lambda: False,
        stops: Stop | None = None,
    ) -> Work[Output]:
        """Decode from the move after `written`, within `budget` tokens, or `until` something holds after a move."""
        output, choice, used = Output(written), None, 0
        while True:
            if stops and (yield from stops(output, move)):
                return output
            if self.watch and (choice or move.tokens or move.unfed):
                self.watch(output.text, choice, move)
            output.text += move.text
            used += len(move.tokens)
            if move.choice is None:
                if used + len(move.unfed) <= budget or used + len(self.vocabulary.spell(move.unfed)) <= budget:
                    output.last = move
                    return output
                return self._cut_short(output, move, budget)
            self.sequence.push(move.tokens)
            choice = move.choice
            if until():
                return output
            if used >= budget and choice.may_close(output.text):
                output.picks.append(Picked(choice, len(output.text), used, Pick(-1, {})))
                return self._cut_short(output, move, budget)
            draft = self.drafter.at(choice, output.text) if self.drafter else None
            # A variable would keep the logits of the whole batch alive through the next pass.
            move = choice.move(self._pick(choice, (yield from self.sequence.answer(choice, draft)), output, used))

    def _pick(self, choice: Choice, scores: Scores, output: Output, used: int) -> int:
        pick = self.picker.pick(choice, scores, output.text)
        output.picks.append(Picked(choice, len(output.text), used, pick))
        if (wanted := choice.forbidden_favourite(scores)) is not None:
            output.wishes.append(Wish(len(output.text), choice.says(wanted)))
        return pick.token

    def _cut_short(self, output: Output, last: Move, budget: int) -> Output:
        """Go back to the last choice from which the shortest ending fits, as far as the constraint allows."""
        open_picks = list(takewhile(lambda at: at.choice.may_close(output.text[: at.offset]), output.picks[::-1]))
        text, kept = output.text, len(output.picks)
        for picked in open_picks:
            spare, is_earliest = budget - picked.tokens, picked is open_picks[-1]
            closing, kept = picked.choice.closing(None if is_earliest else _BYTES_A_TOKEN * max(spare, 0)), kept - 1
            if closing is not None and (is_earliest or len(self.vocabulary.spell(closing)) <= spare):
                text = output.text[: picked.offset] + closing
                break
        is_whole = text == output.text and last.choice is None
        wishes = [wish for wish in output.wishes if text.startswith(output.text[: wish.offset + 1])]
        return Output(text, output.picks[:kept], wishes, last if is_whole else None)
