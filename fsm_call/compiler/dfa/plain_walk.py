"""Check a whole text in plain Python. A process that only checks the tagger's calls then never loads numba."""

from functools import cache

from fsm_call.compiler.dfa.machine import INCREMENT, KEEP, NO_RULE, RESET, RETURN, UNBOUNDED, Ints

_ALWAYS = (0, 0, UNBOUNDED, KEEP)


class PlainWalk:
    def __init__(self, first: Ints, edges: Ints, rules: Ints) -> None:
        @cache
        def ways(state: int, byte: int) -> list[tuple[int, ...]]:
            """Each target with its rule."""
            return [
                (target, *(_ALWAYS if rule == NO_RULE else rules[rule].tolist()))
                for low, high, target, rule in edges[first[state] : first[state + 1]].tolist()
                if low <= byte <= high
            ]

        self._ways = ways

    def end_of(self, text: bytes) -> int | None:
        """The state after it, or -1 if it is rejected. None if it needs the stack, which only the kernels keep."""
        state, counters = 0, [0, 0]
        for byte in text:
            for target, counter, least, most, effect in self._ways(state, byte):
                if effect >= RETURN:
                    return None
                if least <= counters[counter] <= most:
                    state, counters[counter] = (
                        target,
                        0 if effect == RESET else counters[counter] + (effect == INCREMENT),
                    )
                    break
            else:
                return -1
        return state
