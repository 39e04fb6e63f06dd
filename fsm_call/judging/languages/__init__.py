"""The words of a dialogue, and its questions: one table for each language that the reader knows."""

from importlib import import_module

from fsm_call.judging.languages.table import Phrasebook


def phrasebook_of(language: str) -> Phrasebook:
    phrasebook: Phrasebook = import_module(f"fsm_call.judging.languages.{language}").PHRASEBOOK
    return phrasebook
