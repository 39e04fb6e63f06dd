"""Which of several records with the same words count."""

import re
from collections.abc import Sequence

from fsm_call.batch.prompts import Record
from fsm_call.compiler.functions.example import Example
from fsm_call.values.evidence import folded


def wording_of(prompt: str) -> tuple[str, ...]:
    """The same for prompts that only differ in letter case and plain punctuation."""
    return tuple(re.findall(r"\d[\d.,:]*\d|\w+|[^\s.,;:!?¡¿'\"]", folded(prompt)))


def joined(earlier: Sequence[Example], added: Sequence[Example]) -> list[Example]:
    """An added example replaces the earlier ones with its words, but one that needs a context only its like.

    A log is read again and again, so its examples replace none that the user gave.
    """
    given = {wording_of(example.prompt) for example in (*earlier, *added) if not example.is_automatic}
    latest = {(wording_of(example.prompt), example.origin): example for example in added if example.is_automatic}
    added = [own for (words, _), own in latest.items() if words not in given] + [e for e in added if not e.is_automatic]
    new = {(wording_of(example.prompt), origin) for example in added for origin in (example.origin, "situated")}
    return [*(example for example in earlier if (wording_of(example.prompt), example.origin) not in new), *added]


def still_unlabelled(records: Sequence[Record], examples: Sequence[Example]) -> list[Record]:
    """The latest record of each wording that no example has."""
    latest = {wording_of(record.prompt): record for record in records}
    for example in examples:
        latest.pop(wording_of(example.prompt), None)
    return sorted(latest.values(), key=lambda record: record.line)
