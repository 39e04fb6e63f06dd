"""The weights that turn scores into probabilities. `fsm-call eval --fit` writes such a file."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from fsm_call import jsontext, limits
from fsm_call.encoder.similarity import CALL_FEATURES, FEATURES
from fsm_call.errors import InputError

SHIPPED = Path(__file__).with_name("calibration.json")
_ALL = len(FEATURES) + len(CALL_FEATURES)
_WithCall = Annotated[list[FiniteFloat], Field(min_length=_ALL, max_length=_ALL)]
_WithOpinions = Annotated[list[FiniteFloat], Field(min_length=7, max_length=7)]


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[2] = 2
    encoder: str
    is_scaled: bool = False  # its cosines are first put on the scale of the shipped encoder
    is_command: Annotated[list[FiniteFloat], Field(min_length=len(FEATURES), max_length=len(FEATURES))]
    with_call: _WithCall  # the same, once a call is decoded
    with_lone_call: _WithCall  # the same in a set of one, where a misfit has no rival to be measured against
    function: tuple[FiniteFloat, FiniteFloat]  # of the model's log probability, and of the fit
    value: tuple[FiniteFloat, FiniteFloat, FiniteFloat]  # bias, log probability, whether the conversation has it
    # Bias, the log odds so far, and the signals. None if no case had those signals, which are then not used.
    with_question: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    with_own_choice: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    with_opinions: _WithOpinions | None = None
    with_lone_opinions: _WithOpinions | None = None

    def for_encoder(self, encoder: str | None) -> "Calibration":
        if not encoder or encoder == self.encoder:
            return self
        return self.model_copy(update={"encoder": encoder, "is_scaled": True})


def _migrated(stored: Any) -> Any:
    """Version 1 weighed the values of enums apart from the others. Now its weights for the others serve for all."""
    if not isinstance(stored, dict) or stored.get("version", 1) != 1:
        return stored
    kept = {key: weights for key, weights in stored.items() if key not in ("closed_value", "closed_marks")}
    return {"value" if key == "free_value" else key: weights for key, weights in kept.items()} | {"version": 2}


def load_calibration(path: str | os.PathLike[str] | None) -> Calibration:
    name = os.fspath(path or SHIPPED)
    text = jsontext.decode(jsontext.read_bytes(Path(name), limits.DEFINITION_BYTES), name)
    try:
        return Calibration.model_validate(_migrated(jsontext.parse(text, name)))
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{name}: is not a calibration file: {'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        ) from None
