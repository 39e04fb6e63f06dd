"""Read YAML as JSON values. `on`, `no`, `007` and dates stay text."""

import re
from typing import Any

import yaml

from fsm_call import limits
from fsm_call.errors import InputError

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,400}|(?=\.[0-9]))(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
_MOST_VALUES = 5_000_000  # aliases may multiply them


def parse(text: str, name: str) -> Any:
    return _Converter(name).value(_composed(text, name), 0)


def items(text: str, name: str) -> list[tuple[int, Any]]:
    """Those of a list, each with its line. A prompt, alone or under its key, is text whatever it spells."""
    root = _composed(text, name)
    if isinstance(root, yaml.MappingNode) and [key.value for key, _ in root.value] == ["prompts"]:
        root = root.value[0][1]
    if not isinstance(root, yaml.SequenceNode):
        raise InputError(f"{name}: line 1: expected a YAML list of prompts")
    converter = _Converter(name, text_key="prompt")
    return [(own.start_mark.line + 1, converter.value(own, 1, is_text=True)) for own in root.value]


def lines_of_texts(text: str) -> dict[str, int]:
    """The first line on which each key and each value stands, in a document that `parse` takes."""
    scalars = [event for event in yaml.parse(text, yaml.BaseLoader) if isinstance(event, yaml.ScalarEvent)]
    return {event.value: event.start_mark.line + 1 for event in reversed(scalars) if event.start_mark}


def _composed(text: str, name: str) -> Any:
    try:
        if (root := yaml.compose(text, yaml.BaseLoader)) is None:
            raise InputError(f"{name}: is empty")
        return root
    except (yaml.YAMLError, RecursionError) as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", str(error).partition("\n")[0])
        raise InputError(f"{name}: {f'line {mark.line + 1}: ' if mark else ''}invalid YAML: {cause}") from None


class _Converter:
    def __init__(self, name: str, text_key: str | None = None) -> None:
        self._name, self._text_key, self._count = name, text_key, 0

    def value(self, node: Any, depth: int, is_text: bool = False) -> Any:
        self._count += 1
        if depth > limits.JSON_NESTING or self._count > _MOST_VALUES:
            raise self._error(node, f"over the limit of {limits.JSON_NESTING} levels or {_MOST_VALUES:,} values")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(own, depth + 1) for own in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        if node.style or is_text or node.start_mark.buffer.startswith("!!str", node.start_mark.pointer):
            return node.value
        if number := _NUMBER.fullmatch(node.value):
            return float(node.value) if number[1] or number[2] else int(node.value)
        return _WORDS.get(node.value.lower(), node.value)

    def _mapping(self, node: Any, depth: int) -> dict[str, Any]:
        merged, own = dict[str, Any](), dict[str, Any]()
        for key, inner in node.value:
            if not isinstance(key.value, str) or key.value in own:
                raise self._error(key, "a key that is repeated, or is no text")
            value = self.value(inner, depth + 1, depth == 1 and key.value.lower() == self._text_key)
            value = "null" if key.value == "type" and inner.value == "null" else value  # it names the type
            parts = value if isinstance(value, list) else [value]
            if key.value == "<<" and all(isinstance(part, dict) for part in parts):
                merged = {name: found for part in reversed(parts) for name, found in part.items()}
            else:
                own[key.value] = value
        return merged | own

    def _error(self, node: Any, cause: str) -> InputError:
        return InputError(f"{self._name}: line {node.start_mark.line + 1}: invalid YAML: {cause}")
