"""The log of decisions, which `learn` reads as examples. docs/teaching.md describes its format."""

import os
from typing import Any

from fsm_call.call import Call
from fsm_call.calling.request import Request
from fsm_call.errors import InputError
from fsm_call.jsontext import spell
from fsm_call.judging.decision import ACTING, Decision
from fsm_call.judging.state import State
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of, leaves

VERSION = 1


class Log:
    """A file that only its owner can read. Each decision is one appended write, so processes can share it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._append([])  # a path that can't be written is refused at once

    def add(self, request: Request, decision: Decision) -> None:
        shared: dict[str, Any] = {"log": VERSION, "now": request.setting.now.isoformat(timespec="seconds")}
        shared |= {"context": request.context} if request.context else {}
        row = {"prompt": request.prompt, **shared, "decision": decision.to_dict()}
        is_reply = request.previous.stage != "idle" and decision.state.prompt != request.prompt
        if is_reply:
            row["previous"] = {"state": request.previous.model_dump(mode="json", exclude_defaults=True)}
            row |= {} if _stands(request.previous, decision.state) else {"withdraws": request.previous.prompt}
        elif decision.source == "fallback" and decision.status in ACTING and not request.previous.drafts:
            row["expected"] = [call.to_dict() for call in filter(None, [decision.call, *decision.further])]
        settled = _settled(request, decision) if is_reply else None
        self._append([row, *([{"prompt": decision.state.prompt, **shared, "expected": settled}] if settled else [])])

    def _append(self, rows: list[dict[str, Any]]) -> None:
        try:
            with open(self._path, "ab", 0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write("".join(spell(row) + "\n" for row in rows).encode())
        except OSError as error:
            raise InputError(f"{os.fspath(self._path)}: the log can't be written: {error.strerror}") from None


def _stands(before: State, after: State) -> bool:
    """Whether a reply left the earlier calls as they were, apart from further values."""
    return all(
        any(new.name == old.name and (new.values | old.values) == new.values for new in after.drafts)
        for old in before.drafts
    )


def _settled(request: Request, decision: Decision) -> dict[str, Any] | None:
    """What the first request of an exchange meant, now that the user has confirmed, completed or corrected its call.

    It gets only the values that it gave itself. If the user changed one to something new, they may just have changed
    their mind, and that teaches nothing.
    """
    call, understood = decision.call, decision.state.understood
    if decision.status != "call" or not call or decision.further or understood is None:
        return None
    said, values = Evidence(decision.state.prompt, request.setting), {}
    for key, value in call.parameters.items():
        parts = leaves(value, field_of(request.offered.outline.signatures[call.name].parameters, key))
        if understood.get(key) == value or all(not isinstance(p[0], bool | None) and said.find(*p) for p in parts):
            values[key] = value
    return Call(call.name, values).to_dict() if understood.keys() <= values.keys() else None
