"""The two sentence encoders that the checker and the guard are built on, and which one a text needs."""

from fsm_call.models.checkpoint.bundles import bundled_encoders
from fsm_call.values.lexicon import language_of, lexicon_of
from fsm_call.values.words import tokens_of

BASES = {
    "english": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}


def base_for(text: str, preferred: str | None) -> str:
    """Which of `BASES` a text needs. `preferred` is the user's language.

    The multilingual encoder also serves, less well, for languages that the checker wasn't trained on.
    """
    tokens, letters = tokens_of(text), [letter for letter in text if letter.isalpha()]
    language, keys = language_of(tokens, preferred), {token.key for token in tokens}
    english, own = (len(keys & lexicon_of(code).common_words) for code in ("en", language))
    is_other_script = 2 * sum(map(str.isascii, letters)) < len(letters)
    may_be_own = preferred not in (None, "en") and not english
    return "multilingual" if is_other_script or may_be_own or own > english else "english"


def stand_in_for(base: str) -> str:
    """The base itself, unless a bundle has only the other one."""
    other = next(name for name in BASES if name != base)
    return other if BASES[base] not in bundled_encoders() and BASES[other] in bundled_encoders() else base
