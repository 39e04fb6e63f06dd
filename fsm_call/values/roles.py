"""What a parameter is to its function: one end of a period, a change or a level, about the past or the future.

Definitions are nearly always in English, so only that is read here.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from fsm_call.signature import Owner, Parameter
from fsm_call.values.identifiers import spaced
from fsm_call.values.mentions import Edge
from fsm_call.values.setting import Tense

_STARTS = re.compile(r"\b(from|start(s|ing)?|begin(s|ning)?|since|after|first|min|check ?in|pick ?up)\b")
_ENDS = re.compile(r"\b(to|end(s|ing)?|until|till|through|finish|stop|before|last|max|check ?out|drop ?off)\b")
_VISIT = re.compile(r"^(arrival|departure)( date)?$")
_LODGING = re.compile(r"\b(room|hotel|stay|guest|night|accommodation)s?\b")
_JOURNEY = re.compile(r"\b(flight|train|bus|ferry|journey|shuttle|transfer)s?\b")
_STAY = re.compile(r"\b(arrival|departure|check.?in|pick.?up|stay|trip|rent\w*|reservation)\b")
_FUTURE = re.compile(r"\b(due|deadline|expir\w+|schedul\w+|plan\w*|remind\w*|book|reserve|upcoming|forecast|will)\b")
_HAPPENED = re.compile(r"\b(was|were|paid|spent|bought|sold|taken|birth|ha(s|ve) \w+ed)\b|^\w+[^\We]ed (on|at)\b")
_ABOUT_THE_PAST = re.compile(r"^log\b|\b(report|history|usage|statement|sales|spending|expenses?|transactions?)\b")
_RECORDS = re.compile(r"^record\b(?!.*\b(show|program\w*|tv|channel|video|audio|meeting|call)\b)")
_MOVES = re.compile(r"^(move|reschedule|postpone|snooze|defer)\b")
_SIGNED = re.compile(r"\b(negative|signed)\b")
_CHANGE = re.compile(r"\b(delta|change|adjustment|increment|diff(erence)?|by)\b")
_LEVEL = re.compile(r"^set\b|\b(target|new|level|absolute)\b")
_REBATE = re.compile(r"\b(discount|rebate|markdown)\b")  # its level is worded as a change: "20% off"
_BOUND = re.compile(r"\b(max\w*|min(imum)?|most|least|limit|budget|threshold|than|above|below|under|over)\b")


class Role(NamedTuple):
    edge: Edge = None
    partner: str = ""  # the parameter for the other edge
    tense: Tense = None  # that its dates are in, whatever the request's
    measure: Literal["level", "change", "signed change"] | None = None
    is_bound: bool = False  # so that "at least 5" is 5
    words: str = ""  # its name and description, in lower case

    @property
    def is_stay(self) -> bool:
        return bool(_STAY.search(self.words))


def role_of(parameter: Parameter) -> Role:
    takes_negative = any(not shape.low or shape.low.value < 0 for shape in parameter.numbers)
    return _role(parameter.name, parameter.description[:400], takes_negative, parameter.owner)


@lru_cache(maxsize=8192)
def _role(key: str, description: str, takes_negative: bool, owner: Owner) -> Role:
    name, function = spaced(key).lower(), spaced(owner.name).lower()
    words, about = f"{name} {description.lower()}", f"{function} {owner.description.lower()}"
    tense: Tense = None
    if _FUTURE.search(words):
        tense = "future"
    elif (
        _HAPPENED.search(words)
        or not _FUTURE.search(about)
        and any(cue.search(about) for cue in (_HAPPENED, _ABOUT_THE_PAST, _RECORDS))
    ):
        tense = "past"
    measure: Literal["level", "change", "signed change"] | None = None
    if _CHANGE.search(name) or (_SIGNED.search(words) and _CHANGE.search(f"{words} {about}")):
        says_direction = re.search(r"^(increase|decrease|raise|lower|reduce)\b", function) or "direction" in owner.keys
        measure = "signed change" if takes_negative and (_SIGNED.search(words) or not says_direction) else "change"
    elif (_LEVEL.search(function) or _LEVEL.search(words)) and not _REBATE.search(f"{function} {words}"):
        measure = "level"
    tense = tense or ("future" if _MOVES.search(function) else None)
    edge, partner = _edge(key, owner)
    tense = tense or ("ahead" if partner and not owner.only_reads else None)
    return Role(edge, partner, tense, measure, bool(_BOUND.search(words)), words)


def _edge(key: str, owner: Owner) -> tuple[Edge, str]:
    """Two parameters are a pair if their names differ only in a word for a start and one for an end."""

    def split(name: str) -> tuple[Edge, str]:
        words = spaced(name).lower()
        edge: Edge = "start" if _STARTS.search(words) else "end" if _ENDS.search(words) else None
        return edge, " ".join(_ENDS.sub("", _STARTS.sub("", words)).split())

    # A stay starts with the arrival, and a journey ends with it.
    visit = {found[1]: other for other in owner.keys if (found := _VISIT.search(spaced(other).lower()))}
    about = spaced(" ".join([owner.name, owner.description, *owner.keys])).lower()
    if len(visit) == 2 and key in visit.values() and _LODGING.search(about) and not _JOURNEY.search(about):
        return ("start", visit["departure"]) if key == visit["arrival"] else ("end", visit["arrival"])
    edge, rest = split(key)
    partners = [other for other in owner.keys if edge and split(other) == ("end" if edge == "start" else "start", rest)]
    return (edge, partners[0]) if partners else ("end" if re.search(r"\b(end|until)\b", spaced(key)) else None, "")
