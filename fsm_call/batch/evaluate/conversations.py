"""Score conversations: records with `turns`, each of which has a `prompt` and what is `expected` after it."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from fsm_call import jsontext, limits
from fsm_call.batch.evaluate.cases import Expectation, expectations
from fsm_call.batch.evaluate.scoring import Report, Share, calls_of, is_right, score
from fsm_call.batch.evaluate.trust import Outcome, headline
from fsm_call.batch.journal import Row
from fsm_call.batch.prompts import Prompts, Record, json_values, record_of
from fsm_call.compiler.functions.model import Function
from fsm_call.errors import InputError
from fsm_call.judging.state import state_of


class Turn(NamedTuple):
    record: Record
    wanted: Expectation
    replaces: bool  # its call should amend the one before


def read_conversations(name: str, ignore_case: bool) -> list[list[Turn]]:
    """Nothing for a file of single cases."""
    if Path(name).suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return []
    text, found = jsontext.decode(jsontext.read_bytes(Path(name), limits.PROMPT_FILE_BYTES), name), list[list[Turn]]()
    for line, value in json_values(text, name) if '"turns"' in text else ():
        if not (isinstance(value, dict) and "turns" in value) and not found:
            return []
        turns = value.get("turns") if isinstance(value, dict) else None
        if not (isinstance(turns, list) and turns and all(isinstance(turn, dict) for turn in turns)):
            raise InputError(f'{name}: line {line}: "turns" must be a list of objects with "prompt" and "expected"')
        shared = {key: value[key] for key in value.keys() & {"now", "context"}}
        records = [record_of(shared | turn, name, line) for turn in turns]
        wanted = expectations(Prompts(name, "", records), None, ignore_case)
        found.append(list(map(Turn, records, wanted, (bool(turn.get("replaces")) for turn in turns))))
    return found


def score_conversations(
    conversations: list[list[Turn]], answer: Callable[[Record], Row], functions: Mapping[str, Function]
) -> Report:
    """A turn acts with the status `call`. A conversation is harmed by a wrong action, and stalled by a lacking one."""
    outcomes, verdicts, misses = list[Outcome](), Counter[str](), []
    for turns in conversations:
        row, faults = dict[str, object](), set[str]()
        for turn in turns:
            row = answer(turn.record._replace(previous=state_of(row)))
            is_action = row.get("status") == "call"
            outcome = Outcome(row if is_action else {"prompt": turn.record.prompt}, turn.wanted, functions)
            is_met = is_right(outcome.row, turn.wanted) and (not outcome.acts or ("replaces" in row) == turn.replaces)
            outcomes.append(outcome)
            if not is_met:
                faults.add("harmed" if calls_of(outcome.row) and outcome.acts else "stalled")
                misses += score([row], [turn.wanted]).misses or [
                    {"prompt": turn.record.prompt, "expected": turn.wanted.given, "got": row}
                ]
        verdicts[min(faults, default="right")] += 1
    shares = {
        f"conversations {kind}": Share(verdicts[kind], len(conversations)) for kind in ("right", "harmed", "stalled")
    }
    return Report({**shares}, misses, headline=headline(outcomes))
