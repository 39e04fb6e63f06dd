"""What each prompt of a file should give."""

from pathlib import Path
from typing import Any, NamedTuple, get_args

from fsm_call import jsontext, limits
from fsm_call.batch.evaluate.matching import Expected
from fsm_call.batch.prompts import Prompts, json_values
from fsm_call.errors import InputError
from fsm_call.judging.decision import ABSTAINING, Status


class Expectation(NamedTuple):
    calls: list[Expected]
    status: str | None = None  # if one was recorded
    options: list[str] | None = None
    given: Any = None  # as written, for the list of misses

    @property
    def is_command(self) -> bool:
        return bool(self.calls) or self.status not in (None, *ABSTAINING)


def expectations(prompts: Prompts, answers: str | None, ignore_case: bool = False) -> list[Expectation]:
    """A record has `expected`, or it is BFCL's and has its answer under the same id in another file."""
    beside = Path(prompts.name).parent / "possible_answer" / Path(prompts.name).name
    answers = answers or (str(beside) if beside.is_file() else None)
    truths = {}
    if answers:
        text = jsontext.decode(jsontext.read_bytes(Path(answers), limits.PROMPT_FILE_BYTES), answers)
        truths = {
            str(row.get("id")): row.get("ground_truth")
            for _, row in json_values(text, answers)
            if isinstance(row, dict)
        }
    found = []
    for record in prompts.records:
        extra, place = record.extra or {}, f"{prompts.name}: line {record.line}"
        truth = extra.get("ground_truth", truths.get(str(record.id), [] if "irrelevance" in str(record.id) else None))
        if "expected" not in extra and truth is None:
            raise InputError(f'{place}: has no "expected", and no answers file has its id')
        try:
            found.append(from_own(extra["expected"], ignore_case) if "expected" in extra else from_bfcl(truth))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f'{place}: expected null, {{"name", "parameters"}}, a list of those, or a {{"status"}}'
            ) from None
    return found


def from_bfcl(truth: Any) -> Expectation:
    return Expectation(
        [Expected(name, dict(arguments), True) for call in truth for name, arguments in call.items()], given=truth
    )


def from_own(expected: Any, ignore_case: bool = False) -> Expectation:
    status = options = None
    calls = expected or []
    if isinstance(expected, dict):
        status, options = expected.get("status"), expected.get("options")
        calls = expected.get("calls", [expected] if "name" in expected or not status else [])
    if status not in (None, *get_args(Status)):
        raise ValueError(status)
    wanted = [Expected(c["name"], dict(c.get("parameters", c.get("arguments", {}))), False, ignore_case) for c in calls]
    return Expectation(wanted, status, options and list(map(str, options)), expected)
