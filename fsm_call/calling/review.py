"""Judge a proposal: remove guessed values and needless further calls, and mark doubts.

The rules are the same for the tagger and the language model. Review never rewrites a value, and never removes
anything that its proposer was sure of. docs/decisions.md has an example of each rule.

Other modules of this folder can change a call too: `learned` settles what the tagger could not, `dialogue` joins a
reply to the call before it, and `weighing` and `reply` hold back calls and guessed required values.
"""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from fsm_call.calling.request import Request
from fsm_call.compiler.conformity import call_text, in_declared_order
from fsm_call.compiler.functions.call import Call
from fsm_call.compiler.narrowing import without_required
from fsm_call.compiler.schema.floats import with_floats
from fsm_call.compiler.schema.parameters import Parameter
from fsm_call.proposal import Proposal
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of, is_today, kind_of, leaves

# Below this probability of being written, a value that nobody stated is a guess. Only the tagger's are calibrated.
GUESS = {"language model": 0.9, "tagger": 0.5, "previous": 0.0}
_NOTHING: tuple[Any, ...] = (None, [])
_SURE_IN_A_LIST = 0.99  # a model without a tool format writes its calls in a list, and goes on in it too readily


class Review:
    """For the proposals of one request."""

    def __init__(self, request: Request, instructions: str | None) -> None:
        self._request = request
        self._compiled = request.offered.outline
        self._sure = request.options.thresholds.choice
        self._background = Evidence("\n".join(filter(None, [instructions, request.context])), request.setting)

    def call(self, proposal: Proposal) -> Call:
        """With its doubts in `unsure`, and what was removed in `left_out`.

        A required value that is a guess has to stay for the call to be valid, and is in `missing` too.
        """
        name, left_out, missing = proposal.name, list[str](), list[str]()
        values = in_declared_order(self._compiled, name, proposal.values)
        lacking = [p.name for p in self._compiled.signatures[name].parameters if p.is_required and p.name not in values]
        schema = without_required(self._compiled) if lacking else self._compiled
        for key in [key for key in values if not proposal.is_truncated and self._is_guess(proposal, key)]:
            rest = {other: value for other, value in values.items() if other != key}
            # A schema of values may ask for every key, and allow an empty one for what the text lacks.
            shorter = [rest, *(values | {key: nothing} for nothing in _NOTHING if self._request.is_extraction)]
            shorter = shorter[field_of(self._compiled.signatures[name].parameters, key).is_required :]
            if (kept := next((v for v in shorter if schema.accepts(call_text(schema, name, v))), None)) is not None:
                values, left_out = kept, [*left_out, key]
            elif not proposal.arguments[key].options or proposal.arguments[key].probability < self._sure:
                missing.append(key)
        unsure = [
            key
            for key in values
            if proposal.is_truncated or key in missing or key not in left_out and self._is_doubtful(proposal, key)
        ]
        unsure += [key for key, chance in proposal.absences.items() if chance < self._sure and key not in lacking]
        function = self._request.offered.given.by_name[name]
        if self._compiled.stored.omitted or function.has_regex_format:  # some constraints were left to be checked now
            from fsm_call.compiler.schema.checking import check_call

            check_call(schema.functions.by_name[name].parameters, call_text(self._compiled, name, values))
        values = with_floats(values, self._compiled.tree(name).arguments.shapes)
        return Call(name, values, proposal.is_truncated, unsure, left_out, [*lacking, *missing], function.definition)

    def admits(self, proposal: Proposal, earlier: Sequence[Proposal], has_tool_format: bool) -> bool:
        """Whether a call may follow others. One that the model wasn't sure of opening must add something."""
        if proposal.is_truncated and earlier and self._request.options.is_budget_shared:
            return False  # an agent would run it, with the filler that closed it
        made = [(call.name, call.parameters) for call in self._request.calls_so_far]
        made += [(other.name, other.values) for other in earlier]
        if (
            not made
            or proposal.opening >= (0.5 if has_tool_format else _SURE_IN_A_LIST)
            or self._adds_something(proposal, made)
        ):
            return True
        if proposal.opening > 0.5:
            logging.getLogger(__name__).warning("left out a further call to %s, which added nothing", proposal.name)
        return False

    def _adds_something(self, proposal: Proposal, made: list[tuple[str, dict[str, Any]]]) -> bool:
        """Whether it has a stated value that each earlier call to its function lacks."""
        stated = {key: value for key, value in proposal.values.items() if self.is_stated(proposal, key)}
        if proposal.is_truncated or (proposal.arguments and not stated):
            return False
        alike = [values for name, values in made if name == proposal.name]
        return all(any(other.get(key) != value for key, value in stated.items()) for other in alike)

    def is_stated(self, proposal: Proposal, key: str) -> bool:
        """Whether the conversation has some of an argument's value."""
        argument = proposal.arguments[key]
        if argument.source == "previous":
            return True
        if isinstance(argument.value, bool):  # "only a dry run" states `dry_run`
            return any(self._has(word, field_of((), key)) for word in spaced(key).split() if len(word) > 2)
        return bool(argument.span) or any(self._has(*part) for part in self._parts(proposal, key))

    def _is_guess(self, proposal: Proposal, key: str) -> bool:
        argument, parts = proposal.arguments[key], list(self._parts(proposal, key))
        if argument.value in _NOTHING or self.is_stated(proposal, key):
            return False
        # However sure a model is of these, they only stand for "none", or come from what it was shown.
        is_filler = (argument.value == "null" and self._request.is_extraction) or any(
            is_today(value, kind_of(p), self._request.setting) for value, p in parts
        )
        parameter = field_of(self._compiled.signatures[proposal.name].parameters, key)
        is_filler |= argument.value == "" and (parameter.is_required or self._request.is_extraction)
        has_numbers = any(mention.sort == "amount" for text in self._request.evidence for mention in text.mentions)
        is_number = parameter.is_required and parameter.is_numeric and not parameter.choices
        is_filler |= is_number and not has_numbers and argument.source != "tagger"
        return (
            is_filler or argument.is_from_example or argument.probability * argument.presence < GUESS[argument.source]
        )

    def _is_doubtful(self, proposal: Proposal, key: str) -> bool:
        argument = proposal.arguments[key]
        if argument.is_overruled or argument.is_ambiguous or argument.probability < self._sure:
            return True
        # A choice among listed values may rest on any words: "it's too dark" asks for a light to be on.
        free = [(value, parameter) for value, parameter in self._parts(proposal, key) if not parameter.choices]
        unstated = (
            []
            if argument.span or argument.source == "previous"
            else [value for value, parameter in free if not self._has(value, parameter)]
        )
        # Small models invent strings as surely as they copy them. A number may be worked out, as 10 from "ten each".
        return any(isinstance(value, str) or self._skips_a_number(proposal) for value in unstated)

    def _skips_a_number(self, proposal: Proposal) -> bool:
        """Whether the prompt has a number that went into no argument."""
        prompt = self._request.evidence[0]
        sources = [prompt.find(*part) for key in proposal.arguments for part in self._parts(proposal, key)]
        used = [source.span for source in sources if source]
        used += [
            argument.span for argument in proposal.arguments.values() if argument.span and argument.source == "tagger"
        ]
        amounts = [
            mention.span
            for mention in prompt.mentions
            if mention.sort == "amount" and (not mention.is_incidental or mention.readings[0].unit)
        ]
        return any(all(end <= first or last <= start for start, end in used) for first, last in amounts)

    def _has(self, value: Any, parameter: Parameter) -> bool:
        """That the background says what day it is doesn't ask for that day."""
        is_background = not is_today(value, kind_of(parameter), self._request.setting)
        return any(
            text.find(value, parameter) for text in [*self._request.evidence, *[self._background] * is_background]
        )

    def _parts(self, proposal: Proposal, key: str) -> Iterator[tuple[Any, Parameter]]:
        return leaves(proposal.arguments[key].value, field_of(self._compiled.signatures[proposal.name].parameters, key))
