"""Lists of an enum's values: "all", "both", "all except", and several names in a row."""

from collections.abc import Sequence
from typing import NamedTuple

from fsm_call.proposal import Span, extent, overlap
from fsm_call.values.evidence import Evidence
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.names import Named, names_of

_GAP = 3  # small words between an exception and its name, or between two names of a run
_REACH = 8  # words from "all" to its "except"


class Listed(NamedTuple):
    """The values that one phrase gives."""

    span: Span
    names: tuple[str, ...]
    is_sure: bool = True
    is_quantified: bool = True  # it has a word such as "all"


def _is_joined(request: Evidence, first: Span, second: Span) -> bool:
    """Whether only commas and words such as "and the" stand between two spans."""
    lexicon, keys = lexicon_of(request.language), request.surroundings.keys
    between = keys[request.surroundings.places(first)[1] : request.surroundings.places(second)[0]]
    return len(between) <= _GAP and all(
        key in ",&/+" or any(lexicon.meanings(key, kind) for kind in ("and", "the", "in", "for", "on"))
        for key in between
    )


def run_of(request: Evidence, named: Sequence[Named], member: Span) -> list[Named]:
    """The names that stand in a row with the one at `member`."""
    runs = list[list[Named]]()
    for name in named:
        if runs and _is_joined(request, runs[-1][-1].span, name.span):
            runs[-1].append(name)
        else:
            runs.append([name])
    return next((run for run in runs if any(overlap(name.span, member) for name in run)), [])


def excepted(request: Evidence, offered: tuple[str, ...]) -> Listed | None:
    """What "all rooms but the kitchen" leaves of these names. None if the request excepts none of them."""
    around, cues = request.surroundings, request.surroundings.cues
    for place in range(len(around.keys)):
        if not (length := around.starting(place, cues.exceptions)):
            continue
        before = range(max(place - _REACH, 0), place)
        quantifier = next((at for at in before[::-1] if around.starting(at, f"{cues.all},{cues.everyone}")), None)
        cue = around.span(place, place + length + around.starting(place + length, cues.denials))
        if quantifier is None and around.starting(place, cues.clause_breaks):  # a plain "but"
            continue
        named = [
            name
            for name in names_of(offered).mentioned_in(request.text, by_any_word=True)
            if name.span[0] >= cue[1] and len(name.names) < len(offered)
        ]
        if named and _is_joined(request, cue, named[0].span):
            run = run_of(request, named, named[0].span)
            kept = tuple(name for name in offered if all(name not in other.names for other in run))
            start = cue if quantifier is None else around.span(quantifier, quantifier + 1)
            is_sure = bool(kept) and all(len(other.names) == 1 for other in run)
            return Listed(extent([start, run[-1].span]), kept or offered, is_sure, quantifier is not None)
    return None


def quantified(request: Evidence, offered: tuple[str, ...], within: Span | None = None) -> Listed | None:
    """What "all", "everyone" or "both bedrooms" takes of these names."""
    around, cues = request.surroundings, request.surroundings.cues
    for place in range(*around.places(within or (0, len(request.text)))):
        is_both = bool(around.starting(place, cues.both))
        if not (length := around.starting(place, f"{cues.all},{cues.everyone},{cues.both}")):
            continue
        span, following = around.span(place, place + length), around.keys[place + length : place + length + 2]
        if any(overlap(span, mention.span) for mention in request.mentions):  # "every Friday", or "all day"
            continue
        kinds = [found for noun in following if noun.endswith("s") and (found := names_of(offered).match(noun))]
        names = kinds[0] if kinds and len(kinds[0]) > 1 else offered
        has_exception = any(around.starting(at, cues.exceptions) for at in range(place, len(around.keys)))
        return Listed(span, names, not has_exception and (len(names) == 2 or not is_both))
    return None
