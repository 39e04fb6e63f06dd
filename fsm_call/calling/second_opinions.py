"""Two short questions to the language model about whether a request is a command. Each has a prompt of its own."""

from functools import lru_cache

import numpy as np

from fsm_call.calling.calls import Caller, brief
from fsm_call.compiler.schema.parameters import Signature
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.prompter import Prompter
from fsm_call.decoding.scoring import log_likelihood, log_probabilities
from fsm_call.jsontext import spell
from fsm_call.models.runtime.sequence import Open, Work
from fsm_call.values.identifiers import spaced

_READ = 24  # tokens of a request whose likelihood is taken; a command is plain by then
_DESCRIBED = 200  # characters of a description
_ASKED = 400  # and of a request
_QUESTIONS = "answer_question"
_CATCH_ALLS = {
    _QUESTIONS: "Answer a question of general knowledge, or give advice.",
    "other_request": "Handle small talk, or any request that no other function covers.",
}


class SecondOpinions:
    def __init__(self, codec: Codec, caller: Caller) -> None:
        self._codec, self._caller = codec, caller
        self._beside_catch_alls = lru_cache(maxsize=256)(self._prompter)

    def suit(self, function: Signature) -> bool:
        return self._caller.format.chooses_itself and function.name not in _CATCH_ALLS

    def both(self, prompt: str, function: Signature, is_recurring: bool) -> list[Work[float]]:
        """The preference, and the request's log likelihood as one for the function and as a question.

        Names, which dilute a cosine, cancel out between the last two.
        """
        tokens = self._codec.continuation(f":\n{self._codec.shield(prompt[:_ASKED])}")[:_READ]
        prefixes = (
            self._asking_for(function.name, function.description),
            self._asking_for(_QUESTIONS, _CATCH_ALLS[_QUESTIONS]),
        )
        return [
            self._preference(prompt, function, is_recurring),
            *(log_likelihood(prefix, tokens) for prefix in prefixes),
        ]

    def _asking_for(self, name: str, description: str) -> tuple[int, ...]:
        ability = self._codec.shield(f"{spaced(name)}. {description[:_DESCRIBED]}")
        return tuple(self._codec.encode(f"The assistant can do this: {ability}\nA user asks it to do that"))

    def _preference(self, prompt: str, function: Signature, is_recurring: bool) -> Work[float]:
        """The log odds that it names this function, when functions for everything else are on offer too."""
        prefix, rest = self._beside_catch_alls(function.name, function.description).prompt(
            [{"role": "user", "content": prompt[:_ASKED]}]
        )
        paths = [self._codec.exact(f" {spell(name)},".encode()) for name in (function.name, *_CATCH_ALLS)]
        chances = yield from log_probabilities((yield Open(prefix, rest, is_recurring, prefix)), paths)
        return float(np.clip(chances[0] - np.logaddexp.reduce(chances[1:]), -20, 20))

    def _prompter(self, name: str, description: str) -> Prompter:
        return self._caller.prompter([brief(*entry) for entry in ((name, description), *_CATCH_ALLS.items())])
