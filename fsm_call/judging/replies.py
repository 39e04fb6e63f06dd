"""What a short reply means. It only counts as a yes or a no if the phrasebook accounts for every word of it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from fsm_call.judging.languages import phrasebook_of
from fsm_call.proposal import Span, extent
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.languages import CODES
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.names import names_of
from fsm_call.values.words import tokens_of

Words = tuple[str, ...]
# Question marks and trailing dots are not among these, since they take an assent back.
_PUNCTUATION = regex.compile(r"[,!¡;\-–—\uFE0F\p{Emoji_Modifier}]|(?<!\.)\.(?!\.)")
_LINKS = ("a", "the", "in", "on", "at", "for", "from", "until", "with", "about")


def words_of(text: str) -> Words:
    """Without case, accents, apostrophes and plain punctuation. "Yesss" is "yes"."""
    text = regex.sub(r"(\p{L})\1{2,}", r"\1", _PUNCTUATION.sub(" ", regex.sub("['’]", "", text)))
    return tuple(token.key for token in tokens_of(text))


@cache
def _phrases(listed: str) -> frozenset[Words]:
    return frozenset(filter(None, map(words_of, listed.split(","))))


def _consists_of(words: Words, needed: str, allowed: str) -> bool:
    """Whether the words are a run of these phrases, with at least one of the `needed`."""
    if len(words) > 40:  # nobody's yes is that long, and the search is quadratic
        return False
    reached = {0: False}  # each place that some run ends at, and whether one such run has a needed phrase
    for end in range(1, len(words) + 1):
        for start, has_needed in list(reached.items()):
            if (is_needed := words[start:end] in _phrases(needed)) or words[start:end] in _phrases(allowed):
                reached[end] = reached.get(end, False) or has_needed or is_needed
    return reached.get(len(words), False)


def is_assent(reply: str, language: str = "en", function: str = "") -> bool:
    """Whether a reply is assent and nothing else. It may name the `function`'s own action, as in "yes, delete it".

    It is in one language, or mixes English with the `language` of the conversation.
    """
    words, kinds = words_of(reply), _kinds_of_action(function)
    for codes in (*((code,) for code in CODES), ("en", language)):
        books = list(map(phrasebook_of, codes))
        verbs = [verb for book in books for kind in kinds for verb in book.verbs[kind].split(",")]
        actions = [f"{verb} {thing}" for verb in verbs for book in books for thing in ("", *book.objects.split(","))]
        assent, courtesy = ",".join(book.assent for book in books), ",".join(book.courtesy for book in books)
        cancelling = [book.cancelling for book in books if words_of(spaced(function))[:1] == ("cancel",)]
        if _consists_of(words, ",".join([assent, *actions, *cancelling]), courtesy):
            return not any(words in _phrases(book.irony) for book in books)
    return False


def _kinds_of_action(function: str) -> list[str]:
    named = {(word,) for word in words_of(spaced(function))}
    return [kind for kind, verbs in phrasebook_of("en").verbs.items() if named & _phrases(verbs)]


def is_refusal(reply: str, is_only_no: bool = False) -> bool:
    """Whether a reply calls the matter off, as "no thanks" and "ok, cancel" do. With `is_only_no`, it must say no."""
    return any(
        _consists_of(
            words_of(reply), book.no if is_only_no else f"{book.no},{book.refusal}", f"{book.courtesy},{other}"
        )
        for book in map(phrasebook_of, CODES)
        for other in (book.assent, book.correcting)  # with both, it may be "no wait, yes"
    )


def picked(reply: Evidence, options: Sequence[Any]) -> Any:
    """The option that a short reply names: by its place, as "the second one" does, or by a word of its own."""
    around, lexicon = reply.surroundings, lexicon_of(reply.language)
    if len(around.keys) > 5 or has_phrase(reply.text, f"{around.cues.denials},?"):
        return None
    if all(isinstance(option, str) and option[:1].isalpha() for option in options):
        named = names_of(tuple(options)).mentioned_in(reply.text, by_any_word=True)
        if len(meant := set(options).intersection(*(name.names for name in named))) == 1 and named:
            return meant.pop()
    places = [place for key in around.keys for place in lexicon.meanings(key, "ordinal")]
    book = phrasebook_of(reply.language)
    places += [len(options)] * has_phrase(reply.text, book.last)
    is_dated = any(lexicon.meanings(key, kind) for key in around.keys for kind in ("month", "day_name"))
    is_only_a_place = not is_dated and all(
        lexicon.knows(k) or has_phrase(k, f"{book.last},{book.courtesy}") for k in around.keys
    )
    return options[places[0] - 1] if len(places) == 1 and places[0] <= len(options) and is_only_a_place else None


def is_skip(reply: str) -> bool:
    """Whether a reply declines to give a value."""
    return any(_consists_of(words_of(reply), book.skipping, book.courtesy) for book in map(phrasebook_of, CODES))


def beside(text: str, values: Sequence[Span]) -> str:
    """A text without its values' words."""
    for start, end in values:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def is_correcting(reply: Evidence, values: Sequence[Span]) -> bool:
    """Whether a reply has a word such as "sorry" beside its values."""
    return has_phrase(beside(reply.text, values), phrasebook_of(reply.language).correcting)


def _has_outside(reply: Evidence, items: Sequence[Span], listed: str) -> bool:
    """The "and" of "make it Ann and Bob" is inside the run of items."""
    return bool(items) and has_phrase(beside(reply.text, [extent(items)]), listed)


def says_to_add(reply: Evidence, items: Sequence[Span]) -> bool:
    """Whether a reply has a word such as "also" outside its run of items."""
    return _has_outside(reply, items, phrasebook_of(reply.language).adding)


def changes_a_list(reply: Evidence, items: Sequence[Span]) -> bool:
    """Whether a reply has a word such as "also" or "without" outside its run of items."""
    return says_to_add(reply, items) or _has_outside(reply, items, phrasebook_of(reply.language).removing)


def is_bare(reply: Evidence, values: Sequence[Span]) -> bool:
    """Whether a reply has only small words beside its values, as "no, sorry, on Monday" has."""
    book, links = phrasebook_of(reply.language), lexicon_of(reply.language).language.links
    text = beside(reply.text, [*values, *(mention.span for mention in reply.mentions if mention.is_denied)])
    small = [book.courtesy, book.no, book.assent, book.correcting, reply.surroundings.cues.denials]
    small += [links[link] for link in _LINKS]
    return not (words := words_of(text)) or _consists_of(words, ",".join(small), "")


def has_phrase(text: str, listed: str) -> bool:
    words = words_of(text)
    return any(
        words[start : start + len(phrase)] == phrase for phrase in _phrases(listed) for start in range(len(words))
    )


def ends_with_phrase(text: str, listed: str) -> bool:
    words = words_of(text)
    return any(words[-len(phrase) :] == phrase for phrase in _phrases(listed))
