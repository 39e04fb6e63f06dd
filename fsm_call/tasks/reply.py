"""A reply in plain text."""

import codecs
from dataclasses import dataclass, field

from fsm_call.checkpoint.template import Message, Template
from fsm_call.functions.call import Call
from fsm_call.generate.constraint import Move
from fsm_call.generate.free_text import FreeText
from fsm_call.generate.loop import Generator
from fsm_call.generate.picking import Argmax
from fsm_call.prompt.codec import Codec
from fsm_call.prompt.conversation import render_plain
from fsm_call.runtime.sequence import Open, Work
from fsm_call.tasks.request import Options


@dataclass
class Reply:
    text: str | None = None
    calls: list[Call] = field(default_factory=list)
    truncated: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


def reply_in_text(messages: list[Message], options: Options, codec: Codec, template: Template) -> Work[Reply]:
    prompt = codec.encode(render_plain(template, codec.shield(messages)))
    sequence = yield Open((), prompt)
    decoder, pieces = codecs.getincrementaldecoder("utf-8")("replace"), list[str]()

    def watch(_: object, move: Move) -> None:
        pieces.append(decoder.decode(move.text))
        if options.on_text:
            options.on_text(pieces[-1])

    generator = Generator(sequence, codec.vocabulary, Argmax(codec.vocabulary.tokens), watch=watch)
    output = yield from generator.generate(FreeText(codec).start, min(options.max_tokens, sequence.room))
    return Reply("".join(pieces), [], output.last is None, len(prompt), sequence.generated + bool(output.last))
