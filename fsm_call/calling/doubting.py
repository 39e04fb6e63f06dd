"""Look over a decoded call for values that the request doesn't bear out."""

import json
import re

from fsm_call.calling.doubts import DecodedValue
from fsm_call.decoding.scanner import scalars
from fsm_call.decoding.drafting.spans import unused_numbers
from fsm_call.decoding.words import Words, canonical, spaced
from fsm_call.encoder.similarity import Similarity
from fsm_call.compiler.schema.parameters import Parameter, Signature
from fsm_call.calling.turn import WrittenCall

_NUMBER_AND_WORD = re.compile(r"([0-9]+(?:\.[0-9]+)?)[ -]?([^\W\d_]+)")
_SIBLINGS, _SYNONYMS = 0.62, 0.8  # the cosines from which two words are taken for units of one kind, and for one unit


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

    def is_sibling(word: str) -> bool:
        stem = word.removesuffix("s") or word
        if not own or any(other.startswith(stem[:5]) for other in own):
            return False
        return bool(
            _SIBLINGS <= max(similarity.cosines(similarity.embed(own), w).max() for w in (word, stem)) < _SYNONYMS
        )

    found = _NUMBER_AND_WORD.findall(prompt.lower())[:8]
    return {canonical(number.encode()) for number, word in found if is_sibling(word)}
