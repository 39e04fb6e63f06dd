"""The weights that turn scores into probabilities. `fsm-call eval --fit` writes such a file."""

import os
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from fsm_call import jsontext, limits
from fsm_call.encoder.similarity import FEATURES
from fsm_call.errors import InputError
from fsm_call.judging.confidence import Weights
from fsm_call.judging.findings import Signals
from fsm_call.judging.policy import Thresholds
from fsm_call.notices import notice

SHIPPED = Path(__file__).with_name("calibration.json")
_STALE = ("with_call", "with_lone_call", "with_question", "with_own_choice", "with_opinions", "with_lone_opinions")


class Stage(BaseModel):
    """The weights for one kind of findings."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    call: Annotated[list[FiniteFloat], Field(min_length=len(Signals._fields), max_length=len(Signals._fields))]
    command: Annotated[list[FiniteFloat], Field(min_length=7, max_length=7)]


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[3] = 3
    encoder: str
    is_scaled: bool = False  # its cosines are first put on the scale of the shipped encoder
    is_command: Annotated[list[FiniteFloat], Field(min_length=len(FEATURES), max_length=len(FEATURES))]
    function: tuple[FiniteFloat, FiniteFloat]  # of the model's log probability, and of the fit
    value: tuple[FiniteFloat, FiniteFloat, FiniteFloat]  # bias, log probability, whether the conversation has it
    untaught: Stage
    learned: Stage
    reply: Stage
    least_confidence: Annotated[float, Field(ge=0, le=1)] | None = None  # for a call, if `eval --fit` was given a share

    @cached_property
    def weights(self) -> dict[str, Weights]:
        stages = {"untaught": self.untaught, "learned": self.learned, "reply": self.reply}
        return {name: Weights(stage.call, stage.command) for name, stage in stages.items()}

    def least(self, thresholds: Thresholds) -> float:
        """The confidence that a call needs."""
        return thresholds.confidence if self.least_confidence is None else self.least_confidence

    def for_encoder(self, encoder: str | None) -> "Calibration":
        if not encoder or encoder == self.encoder:
            return self
        return self.model_copy(update={"encoder": encoder, "is_scaled": True})


def _migrated(stored: Any, name: str) -> Any:
    """A file of version 1 or 2 keeps its weights for the signals that remain, and gets the shipped others."""
    if not isinstance(stored, dict) or stored.get("version", 1) not in (1, 2):
        return stored
    notice(f"{name}: was fitted before there was a checker, so that has its usual weights; `eval --fit` refits them")
    kept = {key: weights for key, weights in stored.items() if key not in (*_STALE, "closed_value", "closed_marks")}
    shipped = load_calibration(None).model_dump(include={"version", "untaught", "learned", "reply"})
    return {"value" if key == "free_value" else key: weights for key, weights in kept.items()} | shipped


def load_calibration(path: str | os.PathLike[str] | None) -> Calibration:
    name = os.fspath(path or SHIPPED)
    text = jsontext.decode(jsontext.read_bytes(Path(name), limits.DEFINITION_BYTES), name)
    try:
        return Calibration.model_validate(_migrated(jsontext.parse(text, name), name))
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{name}: is not a calibration file: {'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        ) from None
