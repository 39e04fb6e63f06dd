"""Match some words of a request with the names on offer, through case, accents, punctuation and typos."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fsm_call.proposal import Span
from fsm_call.values.identifiers import spaced

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*[+#]*")
_ACCENTS = re.compile("[\u0300-\u036f'’]")
_LONGEST = 6  # words of a name that is looked for in a whole request


class Match(NamedTuple):
    name: str  # the nearest, even if it is far
    is_sure: bool


def _key(text: str) -> str:
    plain = text.lower() if text.isascii() else unicodedata.normalize("NFKD", text.casefold())
    return " ".join(_WORD.findall(_ACCENTS.sub("", plain)))


class Names:
    def __init__(self, names: Sequence[str]) -> None:
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_key[_key(spaced(name) if name[:1].islower() else name)].append(name)
        self._keys = list(self._by_key)

    def match(self, words: str) -> Match:
        """It is sure if just one name is these words, has them among its own, or is a slip of the hand away."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        for key in dict.fromkeys((_key(words), _key(re.sub(r"['’]s$", "", words)))):
            if names := self._by_key.get(key):
                return Match(words, True) if words in names else Match(names[0], len(names) == 1)
        if key and (found := [other for other in self._keys if key in other and f" {key} " in f" {other} "]):
            return self._one_of(found, True)
        near = process.extract(key, self._keys, scorer=OSA.distance, score_cutoff=2, limit=2)
        if slips := [other for other, _, _ in near if _is_a_slip(key, other, OSA.distance(key, other))]:
            return self._one_of(slips, len(near) == 1 or near[1][1] > near[0][1] + 1)
        nearest = process.extractOne(key, self._keys, scorer=OSA.normalized_distance)
        return self._one_of([nearest[0] if nearest else self._keys[0]], False)

    def _one_of(self, keys: Sequence[str], is_sure: bool) -> Match:
        names = [name for key in keys for name in self._by_key[key]]
        return Match(names[0], is_sure and len(names) == 1)

    def spelled_in(self, text: str) -> list[tuple[Span, str]]:
        """Each name that the text has in full, with its place. Longer ones come first."""
        words = list(_WORD.finditer(text))
        keys, found = [_key(word[0]) for word in words], []
        for count in range(_LONGEST, 0, -1):
            for first in range(len(words) - count + 1):
                names = self._by_key.get(" ".join(keys[first : first + count]), ())
                found += [((words[first].start(), words[first + count - 1].end()), name) for name in names]
        return found


def _is_a_slip(typed: str, name: str, edits: int) -> bool:
    """ "Katherine" for "Katharine" is one. "Mario" for "Maria" and "Daniela" for "Daniel" are other names."""
    if typed.replace(" ", "") == name.replace(" ", ""):
        return True
    if re.findall(r"\d+", typed) != re.findall(r"\d+", name):
        return False
    is_swap = sorted(typed) == sorted(name)
    if len(name) < 9:
        return (
            edits == 1
            and len(name) >= 4
            and (is_swap or len(name) >= 5 and typed[-1] == name[-1] and (len(typed) != len(name) or len(name) >= 7))
        )
    return edits == 1 or len(name) >= 12


def has_form_of(words: str, name: str) -> bool:
    """As "locking it" has of "lock". A name with a capital has no forms, and with another word is another name."""
    stems = name, name.removesuffix("e"), name + name[-1:]
    forms = {name, *(stem + ending for stem in stems for ending in ("s", "ed", "ing"))}
    return name.islower() and not forms.isdisjoint(_WORD.findall(words.lower()))


@lru_cache(maxsize=64)
def names_of(names: tuple[str, ...]) -> Names:
    return Names(names)
