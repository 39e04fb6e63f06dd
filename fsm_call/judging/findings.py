"""What the judge is given, and what it may ask for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fsm_call.proposal import Proposal, Span, Turn
from fsm_call.signature import Effect, Signature


class Functions(NamedTuple):
    """The functions on offer."""

    signatures: Mapping[str, Signature]
    lists: Mapping[str, Mapping[str, tuple[str, ...]]]  # the long enums that those lack, by function and parameter
    accepts: Callable[
        [str, dict[str, Any]], bool
    ]  # whether a function takes these values, with some required ones missing


class Need(NamedTuple):
    """A text that the judge needs checked proposals for."""

    turn: Turn
    text: str
    name: str | None = None  # of the function, if that is settled
    asked: tuple[str, ...] = ()  # the parameters that an answer is about


class Signals(NamedTuple):
    """What speaks for a candidate. A calibration weighs these into its confidence."""

    bias: float = 1.0
    check: float = 0.0  # the checker's log odds
    fit: float = 0.0  # its log odds for the function, whatever the values
    command: float = 0.0  # the log odds that the text is a command, by the tagger or the sentence encoder
    opening: float = 0.0  # those that a language model would call by itself
    function: float = 0.0  # the log probability of the function
    values: float = 0.0  # and of the values, by their proposer
    is_agreed: float = 0.0  # two proposers came to it
    is_pointed: float = 0.0  # only the checker did
    is_variant: float = 0.0  # none did, and code changed one value
    has_unused: float = 0.0
    only_reads: float = 0.0
    # For a function that changes something, the guard's log probability of no prohibition, question or retraction,
    no_denial: float = 0.0
    no_remark: float = 0.0  # and no remark
    lacks_a_value: float = 0.0  # that is required
    has_rejected: float = 0.0  # words for a parameter that give no value


class Candidate(NamedTuple):
    """A proposal, checked and accounted for."""

    proposal: Proposal
    effect: Effect
    signals: Signals
    unused: tuple[Span, ...] = ()  # dates, amounts and names that it doesn't use
    check_of_rest: float | None = None  # the checker's log odds for the text without those
    is_checked: bool = True  # the checker knows its language, and could read all of it
    may_be_asked: float = 1.0  # the guard's probability that the text neither forbids it nor only asks about it
    is_typical: bool | None = None  # of its function's examples, where those can tell
    is_denied: bool = False  # it would change something, and a tagger sees no command in the request


class Findings(NamedTuple):
    """The answer to a need."""

    candidates: Sequence[Candidate] = ()  # rivals, of which one at most is right
    functions: Mapping[str, float] = {}  # the probability of each, by the first proposer
    is_learned: bool = False  # that proposer is a tagger
    further: Sequence[Candidate] = ()  # the calls after the only candidate, where several are allowed
    requests: Sequence[str] = ()  # the function for each part of a text that asks for more calls than are allowed
