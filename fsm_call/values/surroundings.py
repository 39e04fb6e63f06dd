"""What the words around a mention say about it: its tense, a modifier, a denial, or the direction of a change."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache

from fsm_call.proposal import Span
from fsm_call.values.languages.table import Language
from fsm_call.values.mentions import Change
from fsm_call.values.words import Token, keys_of

_REACH = 40  # tokens on either side, of a clause that runs on
_LONGEST = 3  # tokens of a cue


@cache
def phrases_of(listed: str) -> frozenset[tuple[str, ...]]:
    return frozenset(filter(None, map(keys_of, listed.split(","))))


class Surroundings:
    """For one text. Places are counted in tokens."""

    def __init__(self, tokens: Sequence[Token], language: Language) -> None:
        self.keys, self._tokens, self._articles = tuple(token.key for token in tokens), tokens, language.links["the"]
        self.cues, self._zone_words = (cues := language.cues), language.links["zone_word"]
        self._from = language.links["from"]
        self._links = ",".join(language.links[link] for link in ("on", "at", "from", "ending", "for"))
        self._starts = [token.start for token in tokens]
        self._breaks = [
            place
            for place, token in enumerate(tokens)
            if (token.key in ",;.?!" and self._is_spaced(place)) or self.starting(place, cues.clause_breaks)
        ]

    def _is_spaced(self, place: int) -> bool:
        """Whether a mark has a space after it, which the one inside 1.50 lacks."""
        return place + 1 == len(self._tokens) or self._tokens[place + 1].start > self._tokens[place].end

    def places(self, span: Span) -> tuple[int, int]:
        return bisect_left(self._starts, span[0]), bisect_left(self._starts, span[1])

    def span(self, start: int, end: int) -> Span:
        return self._tokens[start].start, self._tokens[end - 1].end

    def starting(self, place: int, listed: str) -> int:
        """The length of the longest of these phrases that starts here, or 0."""
        phrases = phrases_of(listed)
        counts = range(min(_LONGEST, len(self.keys) - place), 0, -1)
        return next((count for count in counts if self.keys[place : place + count] in phrases), 0)

    def ending(self, place: int, listed: str) -> int:
        """The same for one that ends here."""
        phrases = phrases_of(listed)
        return next((n for n in range(min(_LONGEST, place), 0, -1) if self.keys[place - n : place] in phrases), 0)

    def clause(self, start: int, end: int) -> range:
        before, after = bisect_left(self._breaks, start), bisect_right(self._breaks, end - 1)
        first = self._breaks[before - 1] + 1 if before else 0
        last = self._breaks[after] if after < len(self._breaks) else len(self.keys)
        return range(max(first, start - _REACH), min(last, end + _REACH))

    def is_pronoun(self, start: int, end: int) -> bool:
        """Whether a number word stands for a thing, as in "the big one"."""
        words = " ".join(self.keys[max(start - 2, 0) : end])
        return bool(self.cues.pronoun and end == start + 1 and re.search(self.cues.pronoun, words))

    def is_past(self, start: int, end: int) -> bool:
        """Whether the clause around these words has a verb in the past."""
        clause, cues = self.clause(start, end), self.cues
        if any(self.starting(place, cues.politeness) for place in clause):
            return False
        words = " ".join(self.keys[clause.start : clause.stop])
        is_regular = bool(cues.past_verb and re.search(cues.past_verb, words))
        return is_regular or any(self.starting(place, cues.past) for place in clause)

    def modifier(self, start: int, end: int, is_amount: bool, has_clock: bool = False) -> str:
        """A word that touches these and changes what they mean."""
        before = start - (self.keys[start - 1 : start] == ("-",))  # as in "mid-March"
        if count := self.ending(before, self.cues.comparisons if is_amount else self.cues.modifiers_before):
            return " ".join(self.keys[before - count : before])
        if is_amount:
            return ""
        # A zone that no table has: "Narnia time".
        is_named = (
            end < len(self.keys) and self._tokens[end].is_capitalised and self.starting(end + 1, self._zone_words)
        )
        listed = f"{self.cues.modifiers_after},{self._zone_words * has_clock}"
        return " ".join(self.keys[end : end + (2 if is_named else self.starting(end, listed))])

    def dangling(self, start: int, end: int, is_range: bool) -> str:
        """The link after a time at which a text breaks off, as in "at 3pm on". "From 3pm on" is whole."""
        is_last = end + self.starting(end, self._links) == len(self.keys)
        return " ".join(self.keys[end:]) if is_last and (is_range or not self.ending(start, self._from)) else ""

    def is_denied(self, start: int) -> bool:
        """Whether a word such as "not" stands before this place, or before an article there."""
        return any(
            self.ending(place, self.cues.denials) for place in (start, start - self.ending(start, self._articles))
        )

    def change(self, start: int, end: int) -> Change:
        """What the words that touch an amount make of it."""
        cues, keys = self.cues, self.keys
        more, less = self.starting(end, cues.more), self.starting(end, cues.less)
        after = end + max(more, less)
        # In "put 12 up to 5" and "move 12 up 3", the direction belongs to the next number.
        is_passed_on = self.starting(after, f"{cues.to},{cues.by}") or "".join(keys[after : after + 1]).isdecimal()
        if self.ending(start, cues.to):
            return "level"
        if (more or less) and not (is_passed_on and self.starting(end, f"{cues.up},{cues.down}")):
            return "up" if more > less else "down"
        if keys[start - 1 : start] == ("+",):
            return "up"
        if self.ending(start, cues.by):
            return self.direction(start, end) or "either"
        return None

    def direction(self, start: int, end: int) -> Change:
        """The one that an amount's clause names. If it names both, that of the nearest word before the amount."""
        ways: dict[Change, str] = {
            "up": f"{self.cues.up},{self.cues.more}",
            "down": f"{self.cues.down},{self.cues.less}",
        }
        found = [(place, way) for place in self.clause(start, end) for way in ways if self.starting(place, ways[way])]
        if len({way for _, way in found}) > 1:
            found = [(place, way) for place, way in found if place < start][-1:]
        return found[0][1] if found else None
