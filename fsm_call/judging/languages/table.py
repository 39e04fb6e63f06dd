"""What a language's phrasebook holds. Phrases are separated by commas, and matched without case and accents."""

from typing import NamedTuple


class Questions(NamedTuple):
    """Templates for `str.format`."""

    how_many: str  # for a number whose name is a plural
    value: str  # for a {subject}, which is a noun phrase
    clause: str  # for a {subject} such as "when it starts"
    date: str
    time: str
    datetime: str
    duration: str
    period: str
    time_on: str  # for the time on a {day}
    which: str  # of some {choices} for a {subject}
    yes_or_no: str
    state: str  # for a boolean whose name is a {subject} such as "locked"
    between: str  # the range from {low} to {high}, and then the {question}
    at_least: str
    at_most: str
    did_you_mean: str
    call: str  # whether to make a {call}
    functions: str  # which of some {actions} is wanted
    confirm: str
    rest: str  # whether to make a {call} without some {unused} words
    quotation: str  # around a {text}
    yes: str
    no: str


class Phrasebook(NamedTuple):
    assent: str
    no: str
    refusal: str  # calls a matter off, as a no does
    courtesy: str  # may stand beside either, and means nothing alone
    irony: str  # made of words of assent, and no assent
    verbs: dict[str, str]  # for some kinds of action, the words by which an assent may name it
    objects: str  # that may follow such a verb
    cancelling: str  # assent to a function that cancels; for any other they are refusals
    correcting: str  # may stand around a corrected value, and name no action
    places: str  # refer to where the last call was about
    references: str  # to something on the screen or in the last call
    pointers: str  # make a reference of the noun after them, as in "the selected task"
    adding: str  # an item to the last call's list
    removing: str  # one from it, or denying a value; these stand before it
    ending: str  # say that a new day is for the end alone
    keeping: str  # the rest of a call as it is
    skipping: str  # an optional value
    last: str  # of some options
    questions: Questions
