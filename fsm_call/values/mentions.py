"""What the reader finds in a text."""

from typing import Any, Literal, NamedTuple

from fsm_call.proposal import Half, Span

Sort = Literal["date", "time", "datetime", "amount", "unit", "digits", "recurrence"]
Edge = Literal["start", "end"] | None
# What an amount is, where its words say: a level, or a change that goes up, down, or in no stated direction.
Change = Literal["level", "up", "down", "either"] | None


class Mention(NamedTuple):
    sort: Sort
    span: Span
    readings: tuple[Any, ...]  # several if the words are ambiguous, the likeliest first
    is_incidental: bool = False  # it is a piece of something else, as the 3 of "March 3" is
    is_vague: bool = False  # the words leave some of it open, as "a few minutes" does
    edge: Edge = None  # of a period or a range
    phrase: Span | None = None  # of that whole period or range
    borrows: tuple[Span, ...] = ()  # the other words that it rests on, such as a day that stands apart from its time
    is_derived: bool = False  # its words say something else, from which it follows: an end from a length, say
    half: Half = None  # for a date and time of which only one was said
    modifier: str = ""  # a word beside it that changes its meaning, and that no rule took
    is_denied: bool = False  # as in "not tomorrow"
    change: Change = None
    direction: Change = None  # that its clause has, for an amount that isn't marked as a change itself

    @property
    def is_period(self) -> bool:
        """Whether it is one end of a phrase that names both at once, as "last week" does."""
        return self.span == self.phrase
