"""A turn of a conversation: calls where a function fits, and plain text otherwise."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fsm_call.checkpoint.template import Message
from fsm_call.decode.calibration import sigmoid
from fsm_call.decode.conversation import render_plain
from fsm_call.decode.engine import Ask
from fsm_call.decode.picking import finite
from fsm_call.decode.pipeline import Pipeline, Task
from fsm_call.decode.results import Call, Thresholds
from fsm_call.decode.scheduler import Job
from fsm_call.decode.tape import Work


@dataclass
class Reply:
    text: str | None = None
    calls: list[Call] = field(default_factory=list)
    truncated: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _AnyToken:
    def ask(self, place: int, on_device: bool) -> Ask:
        return Ask(place, np.empty(0, np.int32), True)


def wants_call(pipeline: Pipeline, task: Task, thresholds: Thresholds) -> bool:
    """After a tool's result the request still fits, so another call needs the higher threshold."""
    pipeline.check(task.request)
    weights = pipeline.calibration.is_command
    is_command = sigmoid(pipeline.fit(task).best(weights) @ weights)
    return is_command >= (thresholds.accept if task.history[-1]["role"] == "tool" else thresholds.reject)


def with_calls(pipeline: Pipeline, job: Job, task: Task) -> Work[Reply]:
    calls = yield from pipeline.calls(job, task)
    (tape,) = job.tapes
    return Reply(None, calls, calls[-1].truncated, tape.shared + tape.given, tape.length - tape.given + 1)


def with_text(
    pipeline: Pipeline, job: Job, messages: Sequence[Message], max_tokens: int, emit: Callable[[str], None]
) -> Work[Reply]:
    """Greedy text, up to the first of the model's end tokens."""
    language, question = pipeline.model.language, _AnyToken()
    prompt = language.encode(render_plain(language.template, language.shield(list(messages))))
    tape = yield from pipeline.open_tape(job, (), prompt, lasting=False)
    decoder, pieces = codecs.getincrementaldecoder("utf-8")("replace"), list[str]()
    for _ in range(min(max_tokens, pipeline.model.context - len(prompt))):
        token = int(finite((yield from tape.answer(question))[1]).argmax())
        if (spelled := language.reply_text(token)) is None:
            return Reply("".join(pieces), [], False, len(prompt), len(pieces) + 1)
        tape.push([token])
        pieces.append(decoder.decode(spelled))
        emit(pieces[-1])
    return Reply("".join(pieces), [], True, len(prompt), len(pieces))
