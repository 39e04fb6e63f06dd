"""The token trace of `run --verbose`."""

from functools import partial

from fsm_call.batch.answers import Settings
from fsm_call.calling.engine import Engine, Tuning
from fsm_call.cli.terminal import say
from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.constraint import Choice, Move
from fsm_call.decoding.dfa_constraint import DfaChoice
from fsm_call.models.runtime.scheduler import Batching


def traced_engine(settings: Settings) -> Engine:
    engine = settings.engine(Tuning(Batching(pass_tokens=1)))  # one prompt at a time reads better
    engine.caller.trace = partial(_trace, engine.codec.vocabulary)
    return engine


def _trace(vocabulary: Vocabulary, written: bytes, choice: Choice | None, move: Move) -> None:
    place = choice or move.choice
    if not isinstance(place, DfaChoice):
        seen = vocabulary.text(move.tokens) + move.unfed
        chosen = vocabulary.text(move.tokens[:1]) if choice else b""
        for how, part in (("chosen", chosen), ("forced", seen[len(chosen) :])):
            if part:
                say(f"  {how}  {part.decode(errors='backslashreplace')!r}")
        return
    cursor = place.constraint.cursor_after(written)
    for index, token in enumerate([*move.tokens, *vocabulary.spell(move.unfed)]):
        how = "chosen" if choice and not index else "forced"
        text = vocabulary.tokens[token].decode(errors="backslashreplace")
        say(f"  state {cursor.state:>6}  {len(cursor.allowed()):>7,} allowed  {how}  token {token:>6}  {text!r}")
        cursor.advance(token)
