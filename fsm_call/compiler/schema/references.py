"""Resolve `$ref` within one document. The registry has no way to fetch another."""

import re
from typing import Any

from fsm_call.jsontext import spell

# What the library raises when it walks over a malformed schema.
_MALFORMED = (AttributeError, TypeError, ValueError, KeyError, IndexError)
_REFERENCE = re.compile(r'"\$ref": "([^"]*)"')


class References:
    """The base against which references resolve. The library is only loaded for the first one."""

    def __init__(self, root: dict[str, Any], resolver: Any = None, scopes: tuple[Any, ...] = ()) -> None:
        self._root = root
        self._resolver = resolver
        self._is_root = resolver is None
        self._scopes = scopes  # schemas with an id of their own, entered since `resolver` was made
        self._start: Any = root
        self._fallback: References | None = None  # for a schema that was pasted in with `$defs` of its own
        self._texts: dict[str, str] = {}
        self._found: dict[str, tuple[Any, References] | None] = {}

    def inside(self, schema: dict[str, Any]) -> "References":
        if schema is self._start:
            return self
        if isinstance(schema.get("$id", schema.get("id")), str):
            return References(self._root, self._resolver, (*self._scopes, schema))
        if "$defs" not in schema and "definitions" not in schema:
            return self
        inner, pasted = References(self._root, self._resolver, self._scopes), References(schema)
        inner._fallback, pasted._fallback = pasted, self
        return inner

    def lookup(self, reference: str) -> tuple[Any, "References"] | None:
        if reference not in self._found:
            found = self._pointed(reference) or self._resolve(reference)
            self._found[reference] = found or (self._fallback.lookup(reference) if self._fallback else None)
        return self._found[reference]

    def meaning(self, reference: str) -> tuple[str, ...] | None:
        """The texts of a definition and of all that it refers to. None unless those are all plain `#/$defs/name`."""
        names, texts = [reference], []
        for name in names:
            if name not in self._texts:
                self._texts[name] = spell(found[0]) if (found := self._pointed(name)) else '"$id"'
            if '"$id"' in (text := self._texts[name]) or '"id": "' in text:
                return None
            texts.append(name + text)
            names += [own for own in dict.fromkeys(_REFERENCE.findall(text)) if own not in names]
        return tuple(texts)

    def _pointed(self, reference: str) -> tuple[Any, "References"] | None:
        """The usual `#/$defs/name`, without the library's cost."""
        steps = reference.split("/")
        if (
            self._scopes
            or not self._is_root
            or len(steps) != 3
            or steps[0] != "#"
            or "%" in reference
            or "~" in reference
        ):
            return None
        table = self._root.get(steps[1]) if steps[1] in ("$defs", "definitions") else None
        return (table[steps[2]], self) if isinstance(table, dict) and steps[2] in table else None

    def _resolve(self, reference: str) -> tuple[Any, "References"] | None:
        from referencing import Registry
        from referencing.exceptions import Unresolvable
        from referencing.jsonschema import DRAFT202012, specification_with

        draft = specification_with(str(self._root.get("$schema")), default=DRAFT202012)
        try:
            if self._resolver is None:
                self._resolver = Registry().resolver_with_root(draft.create_resource(self._root))
            resolver = self._resolver
            for scope in self._scopes:
                resolver = resolver.in_subresource(draft.create_resource(scope))
            found = resolver.lookup(reference)
        except (Unresolvable, *_MALFORMED):
            return None
        there = References(self._root, found.resolver)
        there._fallback = self._fallback
        there._start = found.contents  # the lookup has already entered it
        return found.contents, there
