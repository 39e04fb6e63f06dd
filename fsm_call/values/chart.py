"""A small chart parser. It knows nothing of dates or numbers: rules say which neighbouring items make a larger one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

_MOST_ITEMS = 300  # that start at one token; only a text made to be ambiguous comes near it


class Item(NamedTuple):
    kind: str
    start: int  # token
    end: int
    value: Any = None  # hashable; None for a word that only links others
    parts: tuple["Item", ...] = ()


class Rule(NamedTuple):
    """`pattern` lists kinds, such as "the? ordinal of|in month": `|` gives alternatives, and `?` allows none.

    `build` gets the parser's context and the values of the items that have one. It may refuse them with None.
    """

    kind: str
    pattern: str
    build: Callable[..., Any]


@dataclass
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)


class Grammar:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._root = _Node()  # of a trie of all patterns
        for rule in rules:
            places = [[*place.rstrip("?").split("|"), *[""] * place.endswith("?")] for place in rule.pattern.split()]
            for kinds in product(*places):
                node = self._root
                for kind in filter(None, kinds):
                    node = node.following.get(kind) or node.following.setdefault(kind, _Node())
                node.rules.append(rule)

    def parse(self, words: Sequence[Item], length: int, context: Any) -> list[Item]:
        """Every item that the rules make of these. It goes from the end, so that all that follows an item is known."""
        chart: list[list[Item]] = [[] for _ in range(length + 1)]
        for word in words:
            chart[word.start].append(word)
        for start in reversed(range(length)):
            items = chart[start]
            seen = {item[:4] for item in items}
            for item in items:  # it grows meanwhile
                pending: list[tuple[_Node, tuple[Item, ...]]] = (
                    [(node, (item,))] if (node := self._root.following.get(item.kind)) else []
                )
                for node, parts in pending:
                    end = parts[-1].end
                    for rule in node.rules:
                        try:
                            value = rule.build(context, *[part.value for part in parts if part.value is not None])
                        except (OverflowError, ValueError):  # such as a date past the year 9999
                            value = None
                        if value is not None and (key := (rule.kind, start, end, value)) not in seen:
                            seen.add(key)
                            items += [Item(*key, parts)] if len(items) < _MOST_ITEMS else []
                    if following := node.following:
                        pending += [(following[n.kind], (*parts, n)) for n in chart[end] if n.kind in following]
        return [item for items in chart for item in items]
