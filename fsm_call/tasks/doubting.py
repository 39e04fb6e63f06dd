"""Look over a decoded call for values that the request doesn't bear out."""

import json
import re

from fsm_call.decisions.doubts import DecodedValue
from fsm_call.evidence.scanner import scalars
from fsm_call.evidence.spans import unused_numbers
from fsm_call.evidence.words import Words, canonical, spaced
from fsm_call.relevance.similarity import Similarity
from fsm_call.schema.parameters import Parameter, Signature
from fsm_call.tasks.turn import WrittenCall

_NUMBER_AND_WORD = re.compile(r"([0-9]+(?:\.[0-9]+)?)[ -]?([^\W\d_]+)")
_SIBLINGS = 0.62  # the cosine from which two words are taken for units of one kind


def decoded_values(
    call: WrittenCall, function: Signature, prompt: str, similarity: Similarity
) -> dict[str, DecodedValue]:
    _, arguments = json.loads(call.text).values()
    parameters = {own.name: own for own in function.parameters}
    passed_over = set(
        unused_numbers(Words(prompt), [s for s in scalars(call.text) if len(s.path) > 1 and s.kind != "key"])
    )
    found = {}
    for own in (own for own in call.arguments if own.name in arguments):
        parameter, value = parameters.get(own.name), arguments[own.name]
        found[own.name] = DecodedValue(
            own.probability, own.is_given, bool(parameter and parameter.is_required), own.overruled
        )
        if parameter and parameter.is_numeric and value is not None:
            foreign = _in_other_units(prompt, parameter, similarity)
            is_copied = canonical(str(value).encode()) in foreign
            found[own.name] = found[own.name]._replace(may_be_derived=passed_over <= foreign, has_other_unit=is_copied)
    return found


def _in_other_units(prompt: str, parameter: Parameter, similarity: Similarity) -> set[bytes]:
    """The numbers before a word that is much like one of the parameter's, and yet is none of them."""
    own = re.findall(r"[^\W\d_]{3,}", f"{spaced(parameter.name)} {parameter.description}".lower())[:40]
    return {
        canonical(number.encode())
        for number, word in _NUMBER_AND_WORD.findall(prompt.lower())[:8]
        if own
        and not any(other.startswith(word.removesuffix("s")[:5]) for other in own)
        and similarity.cosines(similarity.embed(own), word).max() >= _SIBLINGS
    }
