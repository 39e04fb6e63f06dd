"""Where a dialogue stands. A decision carries its state, and the next request brings it back as `previous`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from fsm_call.errors import InputError

Stage = Literal["idle", "awaiting a value", "awaiting a choice", "awaiting a confirmation", "after a call"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Doubt(_Frozen):
    """Why a parameter has to be asked about."""

    kind: Literal[
        "missing",  # it has no value
        "invalid",  # its words give none that it takes
        "time",  # it has a day, and needs a time
        "which",  # its words may mean any of `rivals`
        "proposed",  # its value may be right, and a yes settles that
    ]
    rivals: tuple[Any, ...] = ()


class Draft(_Frozen):
    """A call, as far as it is known."""

    name: str
    values: dict[str, Any] = {}
    doubts: dict[str, Doubt] = {}
    is_destructive: bool = False


class State(_Frozen):
    stage: Stage = "idle"
    drafts: tuple[Draft, ...] = ()  # the calls that it is about
    options: tuple[str, ...] = ()  # the functions of a choice; with a draft, the question is whether to make that call
    unused: tuple[str, ...] = ()  # the words that the drafts don't carry out, until the user agrees to that
    replaces: Draft | None = None  # the call that the first draft amends
    prompt: str = ""  # that began the exchange
    understood: dict[str, Any] | None = None  # the values that this prompt gave at first, if they stand for all of it
    language: str = "en"  # of its questions


IDLE = State()


class _Call(BaseModel):
    name: str | None = None
    parameters: dict[str, Any] = {}
    missing: list[str] = []
    unsure: list[str] = []

    def draft(self, is_destructive: bool) -> Draft:
        doubts = {key: Doubt(kind="proposed" if key in self.parameters else "missing") for key in self.unsure}
        doubts = dict.fromkeys(self.missing, Doubt(kind="missing")) | doubts
        return Draft(name=str(self.name), values=self.parameters, doubts=doubts, is_destructive=is_destructive)


class _Row(_Call):
    status: str | None = None
    calls: list[_Call] = []
    options: tuple[str, ...] = ()
    prompt: str = ""
    is_destructive: bool = False
    state: State | None = None


_STAGES: dict[str | None, Stage] = {
    "call": "after a call",
    "confirm": "awaiting a confirmation",
    "clarify": "awaiting a choice",
    "clarify_arguments": "awaiting a value",
    None: "awaiting a value",  # of a bare `{name, parameters, missing}`
}


def state_of(previous: Any) -> State:
    """The state after a `Decision`, after its row, or after a bare `{name, parameters, missing}`."""
    if previous is None or isinstance(state := getattr(previous, "state", previous), State):
        return IDLE if previous is None else state
    try:
        row = _Row.model_validate(previous)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, ('previous', *problem['loc'])))}: {problem['msg']}") from None
    drafts = tuple(call.draft(row.is_destructive) for call in row.calls or [row] if call.name)
    shown = [(draft.name, draft.values) for draft in drafts]
    # An app may have edited the row's call, and then that is the one its user saw.
    if row.state and shown == [(draft.name, draft.values) for draft in row.state.drafts[: len(shown)]]:
        return row.state
    stage = _STAGES.get(row.status, "idle")
    if stage == "idle" or not (row.options and row.prompt if stage == "awaiting a choice" else drafts):
        return IDLE
    return State(stage=stage, drafts=drafts, options=row.options, prompt=row.prompt)
