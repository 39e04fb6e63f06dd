"""A function set as one model is shown it and writes calls to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.sets import with_key
from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.constraint import CallConstraint, Shortcuts
from fsm_call.decoding.dfa_constraint import DfaConstraint
from fsm_call.decoding.drafting.precedents import Precedents
from fsm_call.decoding.mentions import Keys
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import CallFormat
from fsm_call.decoding.prompt.prompter import Prompter
from fsm_call.decoding.scanner import NAMED
from fsm_call.decoding.syntax.constraint import NotatedConstraint
from fsm_call.signature import Signature
from fsm_call.values.kinds import every_leaf


class Listing:
    """What the model is shown of some functions."""

    def __init__(self, prompter: Prompter, shown: Sequence[Signature], names: Sequence[str]) -> None:
        """It has the parameters of `shown`, and all the `names`."""
        self.prompter, self.names = prompter, names
        self.leaves = [leaf for function in shown for leaf in every_leaf(function.parameters)]


class Allowed:
    """The calls that the model may write, in its format."""

    def __init__(self, compiled: CompiledSet, form: CallFormat, codec: Codec, shortcuts: Shortcuts) -> None:
        self.compiled, self.keys = with_key(compiled, form.key), Keys(compiled.signatures)
        self._format, self._codec, self._shortcuts = form, codec, shortcuts
        self.precedents = Precedents()  # the model's own calls so far
        self.constraint = self._constraint(shortcuts)

    @cached_property
    def dense(self) -> CallConstraint:
        """It asks for every logit, which a draw on a GPU needs."""
        return self._constraint(replace(self._shortcuts, sparse_head=False))

    def _constraint(self, shortcuts: Shortcuts) -> CallConstraint:
        """A budget never cuts into the name."""
        if self._format.notation:
            return NotatedConstraint(self.compiled.cursor(), self._format.notation, self._codec, shortcuts)
        enders = _enders(self._codec.vocabulary, self._format)
        return DfaConstraint(
            self.compiled.cursor(), self._codec, shortcuts, enders, lambda text: bool(NAMED.match(text))
        )


@lru_cache(maxsize=8)
def _enders(vocabulary: Vocabulary, form: CallFormat) -> dict[int, bytes]:
    """The tokens that end a call and run on into the model's text after it, each with its part inside the call.

    Qwen nearly always ends on one like `"}}\\n`. Without them its strings would run on.
    """
    tails = [tail.encode() for tail in (form.between, form.end) if tail]
    found = {}
    braces = np.flatnonzero(vocabulary.arrays.data == ord("}"))
    for token in sorted(set((np.searchsorted(vocabulary.arrays.offsets, braces, "right") - 1).tolist())):
        inside, brace, beyond = vocabulary.tokens[token].rpartition(b"}")
        if beyond and any(tail.startswith(brace + beyond) for tail in tails):
            found[token] = inside + brace
        elif beyond and any(tail.startswith(beyond) for tail in tails):  # the call has more members, such as an id
            found[token] = inside + brace + brace
    return found
