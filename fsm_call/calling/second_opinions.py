"""Two short questions to the language model about whether a request is a command. Each has a prompt of its own."""

import numpy as np

from fsm_call.calling.shortlist import Shortlister
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.schema.parameters import Signature
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import CallFormat
from fsm_call.decoding.scoring import log_likelihood
from fsm_call.models.runtime.sequence import Work
from fsm_call.values.identifiers import spaced

_READ = 24  # tokens of a request whose likelihood is taken; a command is plain by then
_DESCRIBED = 200  # characters of a description
_ASKED = 400  # and of a request
_SUREST = 15.0  # the bound on a log ratio, which grows with the request's length
_QUESTIONS = "answer_question"
_CATCH_ALLS = {
    _QUESTIONS: "Answer a question of general knowledge, or give advice.",
    "other_request": "Handle small talk, or any request that no other function covers.",
}


class SecondOpinions:
    def __init__(self, codec: Codec, shortlister: Shortlister, form: CallFormat) -> None:
        self._codec, self._shortlister, self._form = codec, shortlister, form

    def suit(self, shown: CompiledSet) -> bool:
        return self._form.chooses_itself and shown.signatures.keys().isdisjoint(_CATCH_ALLS)

    def likelihood(self, prompt: str, function: Signature) -> Work[float]:
        """The log of how much likelier it is after this function's description than after a question-answering one's.

        Names, which dilute a cosine, cancel out.
        """
        if len(tokens := self._codec.continuation(f":\n{self._codec.shield(prompt[:_ASKED])}")[:_READ]) < 2:
            return 0.0
        specific = yield from log_likelihood(self._asking_for(function.name, function.description), tokens)
        general = yield from log_likelihood(self._asking_for(_QUESTIONS, _CATCH_ALLS[_QUESTIONS]), tokens)
        return float(np.clip(specific - general, -_SUREST, _SUREST))

    def _asking_for(self, name: str, description: str) -> tuple[int, ...]:
        ability = self._codec.shield(f"{spaced(name)}. {description[:_DESCRIBED]}")
        return tuple(self._codec.encode(f"The assistant can do this: {ability}\nA user asks it to do that"))

    def preference(self, prompt: str, shown: CompiledSet, is_recurring: bool) -> Work[float]:
        """The log odds that it names one of these functions, when functions for everything else are on offer too."""
        described = (
            *((name, function.description) for name, function in shown.signatures.items()),
            *_CATCH_ALLS.items(),
        )
        chances = yield from self._shortlister.by_name(
            [{"role": "user", "content": prompt[:_ASKED]}], described, is_recurring
        )
        offered, others = (np.logaddexp.reduce(part) for part in np.split(chances, [len(shown.signatures)]))
        return float(np.clip(offered - others, -20, 20))
