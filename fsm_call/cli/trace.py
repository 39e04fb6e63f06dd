"""The token trace of `run --verbose`."""

from fsm_call.cli.terminal import say
from fsm_call.decode.grammar import Choice, Move
from fsm_call.decode.writing import Trace
from fsm_call.tokens.matcher import Matcher
from fsm_call.tokens.vocabulary import Vocabulary


def tracer(vocabulary: Vocabulary) -> Trace:
    def trace(start: Matcher, choice: Choice | None, move: Move) -> None:
        matcher = start.copy()
        if choice is None:
            say("a new call")
        for index, token in enumerate([*move.tokens, *vocabulary.spell(move.unfed)]):
            how, text = (
                "chosen" if choice and not index else "forced",
                vocabulary.tokens[token].decode(errors="backslashreplace"),
            )
            say(
                f"  state {matcher._state:>6}  {len(matcher._allowed()):>7,} allowed  {how}  token {token:>6}  {text!r}"
            )
            matcher.advance(token)

    return trace
