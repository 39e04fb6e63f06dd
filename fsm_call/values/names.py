"""Match the words of a request with the names on offer, through case, accents, nicknames and slips of the hand."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from fsm_call.proposal import Span
from fsm_call.values.identifiers import spaced

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*[+#]*")
_ACCENTS = re.compile("[\u0300-\u036f'’]")
_LONGEST = 6  # words of a name that is looked for in a whole request
_SMALL_WORDS = frozenset(["a", "an", "the", "of", "in", "on", "to", "and", "for", "at", "de", "von", "van", "la"])
_OPPOSITES = ("north south east west", "left right", "front back rear", "upper lower", "upstairs downstairs")
IsWord = Callable[[str], bool]  # whether a word in lower case is a real word or name


class Named(NamedTuple):
    span: Span
    names: tuple[str, ...]  # that these words may mean


def _key(text: str) -> str:
    plain = text.lower() if text.isascii() else unicodedata.normalize("NFKD", text.casefold())
    return " ".join(_WORD.findall(_ACCENTS.sub("", plain)))


def _name_key(name: str) -> str:
    return _key(spaced(name) if name[:1].islower() or name.isupper() else name)


@cache
def _nicknames() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("nicknames.txt").read_text("utf-8").splitlines()
    return {name: others for name, *others in map(str.split, lines)}


class Names:
    def __init__(self, names: Sequence[str]) -> None:
        self._by_key, self._by_word = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        self._by_nickname = defaultdict[str, list[str]](list)
        self.are_people = all(name[:1].isupper() and " " in name for name in names)
        self._are_common = all(name.islower() for name in names)
        for name in names:
            self._by_key[key := _name_key(name)].append(name)
            words = key.split()
            for word in dict.fromkeys(words):
                self._by_word[word].append(name)
            for nickname in _nicknames().get(words[0], ()) if words and name[0].isupper() else ():
                self._by_nickname[nickname].append(name)
                self._by_nickname[" ".join([nickname, *words[1:]])] += [name] * (len(words) > 1)

    def match(self, words: str, is_word: IsWord = lambda _: False) -> tuple[str, ...]:
        """The names that some words may mean: in full, by some of their words, by a nickname, or with a typo."""
        key = _key(words)
        for spelling in dict.fromkeys((key, _key(re.sub(r"['’]s$", "", words)), key.removesuffix("s"))):
            if found := self._by_key.get(spelling) or self._having(spelling) or self._by_nickname.get(spelling):
                return (words,) if words in found else tuple(found)
        return tuple(self._mistyped(key, is_word))

    def _having(self, key: str) -> list[str]:
        """Those with these words in a row. The last may be an initial, as in "Anna K"."""
        first, *rest = key.split() or [""]
        ending = "" if rest and len(rest[-1]) == 1 and rest[-1].isalpha() else " "
        return [name for name in self._by_word.get(first, ()) if f" {key}{ending}" in f" {_name_key(name)} "]

    def _mistyped(self, key: str, is_word: IsWord) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        for table in (self._by_key, self._by_word):
            near = process.extract(key, list(table), scorer=OSA.distance, score_cutoff=2, limit=4)
            tests = (_is_a_slip, _differs_in_vowels) if self._are_common else (_is_a_slip,)
            if slips := [other for other, _, _ in near if any(test(key, other, is_word) for test in tests)]:
                return [name for other in slips for name in table[other]]
        return []

    def mentioned_in(self, text: str, by_any_word: bool = False) -> list[Named]:
        """Where a text has a name in full, or a person's by one word. With `by_any_word`, "back" is the back door."""
        words = list(_WORD.finditer(text))
        keys, found, first = [_key(re.sub(r"['’]s$", "", word[0])) for word in words], [], 0
        while first < len(words):
            for count in range(min(_LONGEST, len(words) - first), 0, -1):
                key = " ".join(keys[first : first + count])
                names = self._by_key.get(key) or self._by_key.get(key.removesuffix("s")) or self._by_nickname.get(key)
                if (self.are_people or by_any_word) and key not in _SMALL_WORDS and len(key) > 1:
                    names = self._by_key.get(key) or self._by_word.get(key) or names
                if names:
                    found.append(Named((words[first].start(), words[first + count - 1].end()), tuple(names)))
                    first += count - 1
                    break
            first += 1
        return found


def _is_a_slip(typed: str, name: str, is_word: IsWord) -> bool:
    """Whether one word of a name is mistyped. "Maria" for "Mario" and "Ireland" for "Iceland" are other names."""
    from rapidfuzz.distance import OSA

    if typed.replace(" ", "") == name.replace(" ", ""):
        return True
    pairs = [pair for pair in zip(typed.split(), name.split(), strict=False) if pair[0] != pair[1]]
    if typed.count(" ") != name.count(" ") or len(pairs) != 1:
        return False
    word, meant = pairs[0]
    if OSA.distance(word, meant) != 1 or len(meant) < 4 or not (word + meant).isalpha():
        return False
    if len(word) == len(meant) and sorted(word) != sorted(meant):  # only a vowel inside a long name: "Katherine"
        return (
            len(meant) >= 9 and word[-1] == meant[-1] and re.sub("[aeiouy]", "", word) == re.sub("[aeiouy]", "", meant)
        )
    return not is_word(word) and word not in _nicknames() and (len(word) == len(meant) or word[-1] == meant[-1])


def _differs_in_vowels(typed: str, name: str, is_word: IsWord) -> bool:
    """Whether a common word has a wrong vowel or lacks some, and so is no word: "kitchan", or "bthroom"."""
    others = set(typed.split()) - set(name.split())
    is_no_word = all(len(word) > 4 and word.isalpha() and not is_word(word) for word in others)
    return is_no_word and re.sub(r"\B[aeiou]", "", typed) == re.sub(r"\B[aeiou]", "", name)


def contrasts(text: str, name: str) -> bool:
    """Whether a text that lacks a name has a look-alike of it, such as "south bedroom" for `north_bedroom`."""
    from rapidfuzz.distance import OSA

    said, words = _key(text).split(), _name_key(name).split()
    if not words or f" {' '.join(words)} " in f" {' '.join(said)} ":
        return False
    lacking = [word for word in words if not any(has_form_of(other, word) for other in said)]
    for word in lacking:
        rivals = next((group.split() for group in _OPPOSITES if word in group.split()), [])
        for other in (other for other in said if other not in words):
            is_near = len(word) > 4 and OSA.distance(word, other) <= 1 + (len(word) > 6) and name[0].isupper()
            if other in rivals or (is_near and not _is_a_slip(other, word, lambda _: False)):
                return True
    # A first name with another surname.
    surname = re.search(rf"\b{re.escape(name.split()[0])} ([A-Z][a-z]+)\b(?<!day)", text) if " " in name else None
    return bool(surname and lacking and name[0].isupper() and _key(surname[1]) not in words)


def has_form_of(words: str, name: str) -> bool:
    """Whether the words have this name or an inflection of it, as "locking it" has of "lock"."""
    stems = name, name.removesuffix("e"), name + name[-1:]
    forms = {name, *(stem + ending for stem in stems for ending in ("s", "ed", "ing"))}
    return name.islower() and not forms.isdisjoint(_WORD.findall(words.lower()))


@lru_cache(maxsize=64)
def names_of(names: tuple[str, ...]) -> Names:
    return Names(names)
