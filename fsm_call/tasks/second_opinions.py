"""Two short questions to the language model about whether a request is a command. Each has a prompt of its own."""

from functools import lru_cache

import numpy as np

from fsm_call.automaton import CompiledSet
from fsm_call.checkpoint.template import Template
from fsm_call.errors import PromptError
from fsm_call.evidence.words import spaced
from fsm_call.generate.scoring import log_likelihood, log_probabilities
from fsm_call.jsontext import spell
from fsm_call.prompt.codec import Codec
from fsm_call.prompt.formats import CallFormat
from fsm_call.prompt.prompter import Prompter
from fsm_call.runtime.sequence import Open, Work
from fsm_call.schema.parameters import Signature

_READ = 24  # tokens of a request whose likelihood is taken; a command is plain by then
_DESCRIBED = 200  # characters of a description
_ASKED = 400  # and of a request
_CATCH_ALLS = {
    "answer_question": "Answer a question of general knowledge, or give advice.",
    "other_request": "Handle small talk, or any request that no other function covers.",
}


class SecondOpinions:
    def __init__(self, codec: Codec, template: Template, form: CallFormat) -> None:
        self._codec, self._template, self._form = codec, template, form
        self._prompter = lru_cache(maxsize=32)(self._with_catch_alls)

    def likelihood(self, prompt: str, function: Signature) -> Work[float]:
        """The log of how much likelier its description makes a token. Names, which dilute a cosine, cancel out."""
        codec, ability = self._codec, f"{spaced(function.name)}. {function.description[:_DESCRIBED]}"
        described = codec.encode(f"The assistant can do this: {codec.shield(ability)}\nA user asks it to do that")
        blank = codec.encode("The assistant can do anything.\nA user asks it to do something")
        if len(tokens := codec.continuation(f":\n{codec.shield(prompt[:_ASKED])}")[:_READ]) < 2:
            return 0.0
        gain = (yield from log_likelihood(tuple(described), tokens)) - (yield from log_likelihood(tuple(blank), tokens))
        return gain / (len(tokens) - 1)

    def preference(self, prompt: str, shown: CompiledSet, is_recurring: bool) -> Work[float | None]:
        """The log odds that it names one of these functions, when functions for everything else are on offer too."""
        if not self._form.is_native or shown.signatures.keys() & _CATCH_ALLS:
            return None
        prefix, rest = self._prompter(shown).prompt([{"role": "user", "content": prompt[:_ASKED]}])
        names = [self._codec.exact(f" {spell(name)},".encode()) for name in (*shown.signatures, *_CATCH_ALLS)]
        (chances,) = yield from log_probabilities((yield Open(prefix, rest, is_recurring)), [names])
        own, others = (np.logaddexp.reduce(part) for part in np.split(chances, [len(shown.signatures)]))
        return float(np.clip(own - others, -20, 20))

    def _with_catch_alls(self, shown: CompiledSet) -> Prompter:
        described = {name: own.description[:_DESCRIBED] for name, own in shown.signatures.items()} | _CATCH_ALLS
        tools = [{"name": name, "description": description} for name, description in described.items()]
        try:
            return Prompter(self._codec, self._template, self._form, tools)
        except PromptError:  # some templates insist on parameters
            empty = {"parameters": {"type": "object", "properties": {}}}
            return Prompter(self._codec, self._template, self._form, [tool | empty for tool in tools])
