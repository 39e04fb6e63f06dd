"""Values that a parameter's own description suggests, and that the request has too.

A description often lists sample values. Small models skip such a parameter, though they fill it rightly once its key
is written. Most shared words are no value, so these are only candidates, for the model to judge.
"""

import re
from collections import Counter
from typing import NamedTuple

from fsm_call.decoding.words import spaced
from fsm_call.compiler.schema.parameters import Parameter, Signature

_WORD = re.compile(r"[^\W\d_]+")
_MOST = 6
_LONGEST = 3  # words
_READ = 60  # words of a request


class Suggestion(NamedTuple):
    key: str
    value: str
    words: range  # in the request


def optional_strings(function: Signature) -> list[Parameter]:
    return [own for own in function.parameters if own.types == {"string"} and not (own.is_required or own.choices)]


def suggestions(function: Signature, request: str) -> list[Suggestion]:
    """A word that is in its key, or in many descriptions, tells nothing."""
    described = {own.name: _WORD.findall(own.description.lower()) for own in function.parameters}
    spread = Counter(word for words in described.values() for word in set(words))
    said, found = list(_WORD.finditer(request))[:_READ], []
    for parameter in optional_strings(function):
        text, key = f" {' '.join(described[parameter.name])} ", spaced(parameter.name).lower().split()
        for first in range(len(said)):
            for last in range(first, min(first + _LONGEST, len(said))):
                value = request[said[first].start() : said[last].end()]
                edges = said[first][0].lower(), said[last][0].lower()
                if (
                    f" {value.lower()} " in text
                    and all(spread[word] <= 2 for word in edges)
                    and value.lower() not in key
                ):
                    found.append(Suggestion(parameter.name, value, range(first, last + 1)))
    return sorted(found, key=lambda own: -len(own.value))[:_MOST]
