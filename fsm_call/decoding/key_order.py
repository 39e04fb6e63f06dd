"""Let the model write a key that it has already passed over.

An automaton takes keys in declared order, but a model follows the order of the request. In "Kitchen light green at 35
percent" it writes `color`, and the automaton then forbids `brightness`, which is declared earlier.

So where a member ends, the model is asked whether it wants a passed key next. If so, the members that belong after that
key are set aside, the automaton goes back to the key's place, and they are put back once its value is written. The
model sees its own order, and the automaton sees the declared one.
"""

from collections.abc import Callable, Iterable
from functools import partial
from os.path import commonprefix
from typing import NamedTuple

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.decoding.constraint import Spot
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.scanner import Member, members, name_in
from fsm_call.decoding.scoring import Favourites, Path
from fsm_call.jsontext import spell
from fsm_call.models.runtime.sequence import Work
from fsm_call.values.kinds import parameter_at

Ask = Callable[[list[Path], Callable[[Path], bool]], Work[Favourites]]


class Jump(NamedTuple):
    """Decoding goes on from another text."""

    so_far: bytes  # the text so far, to the end of its last value
    text: bytes  # as the automaton sees it
    added: bytes  # what the model sees next


class _Detour(NamedTuple):
    start: int  # of the late member
    before: bytes  # the text without it
    aside: bytes  # the members that follow it


class KeyOrder:
    """For one call."""

    def __init__(self, compiled: CompiledSet, codec: Codec) -> None:
        self.lost: set[tuple[str, ...]] = set()  # keys that the model wanted, and that can't stand with the others
        self._compiled = compiled
        self._codec = codec
        self._detours: list[_Detour] = []

    def jump(
        self, spot: Spot, written: bytes, added: bytes, ask: Ask, chosen: int = 0, is_wish: bool = False
    ) -> Work[Jump | None]:
        """Where to go, if `added` ends a member. Its first `chosen` bytes are what the model wanted most.

        A wish is text that the mask forbade, such as a comma after the last declared key. If it ends a valid value,
        there always is a jump, since otherwise the value would run on.
        """
        if b"," not in added and b"}" not in added:
            return None
        found = members(text := written + added)
        ends = {member.end: member for member in found if member.end and member.end >= len(written) and member.path[1:]}
        for end, member in sorted(ends.items()):
            so_far, tail = text[:end], added[: end - len(written)]
            if is_wish and not self._endings(so_far):
                return None
            is_late = bool(self._detours and self._detours[-1].start == member.start)
            whole = self._rejoined(so_far, member) if is_late else so_far
            has_closed = text[end : end + 1] == b"}" and len(tail) < chosen
            passed = {} if has_closed else self._passed(whole, member)
            if not (passed or is_late or is_wish):
                continue
            onward = {key: tail + b", %b:" % spell(key).encode() for key in self._declared(whole, member)}
            paths = {key: path for key, text in onward.items() if (path := spot.tokens_for(text)) is not None}
            starts_of_keys = {key: _distinct(paths[key], paths.values()) for key in passed if key in paths}
            value, comma = (spot.tokens_for(tail + mark) or () for mark in (b"", b","))
            in_value = len(commonprefix([value, comma]))  # tokens that hold only the value
            is_given = partial(self._is_given, in_value)
            favourites = {} if has_closed else (yield from ask([*starts_of_keys.values(), comma], is_given))
            if key := next((key for key, stem in starts_of_keys.items() if _follows(stem, in_value, favourites)), None):
                start = passed[key]
                if self._takes(opened := whole[:start] + b"%b:" % spell(key).encode()):
                    self._detours.append(_Detour(start, whole, whole[start:]))
                    return Jump(so_far, opened, onward[key])
                self.lost.add((*member.path[1:-1], key))
            if is_late or is_wish:
                endings, goes_on = self._endings(whole), _follows(comma, in_value, favourites)
                if goes_on and not onward:  # too deep for its keys to be known here
                    self.lost.add(member.path[1:])
                mark = b"," if b"," in endings and (goes_on or b"}" not in endings) else b"}"
                return Jump(so_far, whole + mark, tail + mark)
        return None

    def _is_given(self, in_value: int, path: Path) -> bool:
        """Its last token is a part of the value, or the quote that opens any key."""
        return len(path) <= in_value or self._codec.vocabulary.text(path[-1:]) == b' "'

    def without_detours(self, text: bytes) -> bytes:
        """A call that was cut short, without the late member that it was cut in."""
        if not self._detours:
            return text
        cursor = self._compiled.cursor()
        cursor.advance_text(before := self._detours[0].before)
        return before + cursor.closing()

    def _rejoined(self, text: bytes, late: Member) -> bytes:
        detour = self._detours.pop()
        whole = text + b", " + detour.aside
        if self._endings(whole):
            return whole
        self.lost.add(late.path[1:])
        return detour.before

    def _passed(self, text: bytes, last: Member) -> dict[str, int]:
        """The keys that the open object has passed over, each with the place where it belongs."""
        starts = {member.path[-1]: member.start for member in members(text) if member.owner == last.owner}
        passed, following = {}, None
        for key in reversed(self._declared(text, last)):
            following = starts.get(key, following)
            if following and key not in starts and (*last.path[1:-1], key) not in self.lost:
                passed[key] = following
        return passed

    def _declared(self, text: bytes, member: Member) -> list[str]:
        holder = parameter_at(self._compiled.signatures[name_in(text)].parameters, member.path[1:-1])
        return [parameter.name for parameter in holder.fields]

    def _endings(self, text: bytes) -> list[bytes]:
        """What may follow a member."""
        return [mark for mark in (b",", b"}") if self._takes(text + mark)]

    def _takes(self, text: bytes) -> bool:
        return self._compiled.cursor().advance_text(text)


def _distinct(path: Path, every: Iterable[Path]) -> Path:
    """Up to the first token that no other key shares."""
    return path[: 1 + max((len(commonprefix([path, other])) for other in every if other != path), default=len(path))]


def _follows(path: Path, start: int, favourites: Favourites) -> bool:
    return all(favourites.get(path[:count]) == path[count] for count in range(start, len(path)))
