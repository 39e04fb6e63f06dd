"""Draft how an output goes on, so that one pass can verify several choices.

Drafts only save passes: the model still makes every choice. A draft is text, extended piece by piece, likeliest first,
and then cut into the tokens that the decode loop would feed.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING

from fsm_call.decoding.constraint import CallChoice, Choice
from fsm_call.models.runtime.sequence import Draft, Room
from fsm_call.models.runtime.tree import TokenTree

if TYPE_CHECKING:  # it imports numba
    from fsm_call.compiler.tokens.matcher import Cursor

_TRIES = 80
Propose = Callable[[bytes, "Cursor"], list[tuple[bytes, float]]]  # pieces that may follow a text, with rough chances


class Drafter:
    def __init__(self, propose: Propose) -> None:
        self._propose = propose

    def at(self, choice: Choice, written: bytes, lead: tuple[int, ...] = ()) -> Draft | None:
        """`lead` has the tokens from the sequence's end to the choice."""
        if not isinstance(choice, CallChoice) or choice.escape:
            return None
        return lambda tree, room: self._plant(tree, room, tree.grow(tree.root, lead, choice), choice, written)

    def _plant(self, tree: TokenTree, room: Room, root: int, choice: CallChoice, written: bytes) -> None:
        order = count()
        heap = [(-1.0, next(order), b"", choice.cursor)]
        for _ in range(_TRIES):
            if not heap or tree.drafted >= room.tokens:
                return
            cost, _, text, cursor = heapq.heappop(heap)
            forced, cursor = cursor.forced(), cursor.copy()
            cursor.advance_text(forced)
            text += forced
            steps = list(self._steps(choice, text, cursor.is_finished))
            missing = tree.missing(root, [token for tokens, _ in steps for token in tokens])
            if tree.drafted + missing > room.tokens or not _pays(-cost, missing, room):
                continue
            place = root
            for tokens, reached in steps:
                place = tree.grow(place, tokens, reached)
            for addition, chance in () if cursor.is_finished else self._propose(written + text, cursor):
                ahead = cursor.copy()
                if _pays(-cost * chance, 1, room) and ahead.advance_text(addition):
                    heapq.heappush(heap, (cost * chance, next(order), text + addition, ahead))

    def _steps(self, choice: CallChoice, text: bytes, is_whole: bool) -> Iterator[tuple[tuple[int, ...], Choice]]:
        """The tokens up to each later choice, if the model writes this text."""
        # A closing or joining mark would merge with whatever follows it, which isn't known yet.
        unsettled = (
            not is_whole and text.endswith((b'"', b"]", b"}", b"_")) and not text.endswith((b' "', b'["', b'{"'))
        )
        while text:
            tokens = choice.tokens_for(text)
            if not tokens or (unsettled and len(tokens) == 1) or not choice.allows(tokens[0]):
                return
            move = choice.move(tokens[0])
            if not isinstance(move.choice, CallChoice) or not text.startswith(move.text):
                return
            choice, text = move.choice, text[len(move.text) :]
            yield move.tokens, choice


def _pays(chance: float, tokens: int, room: Room) -> bool:
    """A draft that comes true saves a pass, and its tokens had to be fed anyway."""
    return chance >= (1 - chance) * tokens * room.cost
