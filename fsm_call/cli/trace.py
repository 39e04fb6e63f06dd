"""The token trace of `run --verbose`."""

from fsm_call.batch.answers import Settings
from fsm_call.cli.terminal import say
from fsm_call.generate.constraint import Choice, Move
from fsm_call.generate.dfa_constraint import DfaChoice, DfaConstraint
from fsm_call.generate.loop import Watch
from fsm_call.prompt.formats import OPENING
from fsm_call.runtime.scheduler import Batching
from fsm_call.tasks.engine import Engine, Tuning
from fsm_call.tokens.vocabulary import Vocabulary


def traced_engine(settings: Settings) -> Engine:
    engine = settings.engine(Tuning(Batching(pass_tokens=1)))  # one prompt at a time reads better
    engine.caller.trace = lambda constraint: _watcher(constraint, engine.codec.vocabulary)
    return engine


def _watcher(constraint: DfaConstraint, vocabulary: Vocabulary) -> Watch:
    def watch(choice: Choice | None, move: Move) -> None:
        cursor = choice.cursor.copy() if isinstance(choice, DfaChoice) else constraint.cursor_after(OPENING.encode())
        if choice is None:
            say("a new call")
        for index, token in enumerate([*move.tokens, *vocabulary.spell(move.unfed)]):
            how = "chosen" if choice and not index else "forced"
            text = vocabulary.tokens[token].decode(errors="backslashreplace")
            say(f"  state {cursor.state:>6}  {len(cursor.allowed()):>7,} allowed  {how}  token {token:>6}  {text!r}")
            cursor.advance(token)

    return watch
