"""The weights that turn scores into probabilities. `fsm-call eval --fit` writes such a file."""

import os
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from fsm_call import jsontext, limits
from fsm_call.errors import InputError
from fsm_call.encoder.similarity import CALL_FEATURES, FEATURES, Table

SHIPPED = Path(__file__).with_name("calibration.json")
_ALL = len(FEATURES) + len(CALL_FEATURES)
_WithCall = Annotated[list[FiniteFloat], Field(min_length=_ALL, max_length=_ALL)]
_WithOpinions = Annotated[list[FiniteFloat], Field(min_length=7, max_length=7)]


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    encoder: str
    is_command: Annotated[list[FiniteFloat], Field(min_length=len(FEATURES), max_length=len(FEATURES))]
    with_call: _WithCall  # the same, once a call is decoded
    with_lone_call: _WithCall  # the same in a set of one, where a misfit has no rival to be measured against
    function: tuple[FiniteFloat, FiniteFloat]  # of the model's log probability, and of the cosine
    closed_value: tuple[FiniteFloat, FiniteFloat]  # the same
    free_value: tuple[FiniteFloat, FiniteFloat, FiniteFloat]  # bias, log probability, whether the request holds it
    # Files from before these have none of them, and go on without.
    closed_marks: tuple[FiniteFloat, FiniteFloat] = (0, 0)  # of a value that the request names, and of the decoded one
    # Bias, the log odds so far, and the signals.
    with_own_choice: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    with_opinions: _WithOpinions | None = None
    with_lone_opinions: _WithOpinions | None = None


def load_calibration(path: str | os.PathLike[str] | None) -> Calibration:
    name = os.fspath(path or SHIPPED)
    text = jsontext.decode(jsontext.read_bytes(Path(name), limits.DEFINITION_BYTES), name)
    try:
        return Calibration.model_validate(jsontext.parse(text, name))
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{name}: is not a calibration file: {'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        ) from None


def softmax(scores: Table) -> Table:
    weights = np.exp(scores - scores.max())
    shares: Table = weights / weights.sum()
    return shares


def sigmoid(score: float | Table) -> float:
    return float(softmax(np.array([0.0, score]))[1])
