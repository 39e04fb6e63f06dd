"""Resolve `$ref` within one document. The registry has no way to fetch another."""

from typing import Any

# What the library raises when it walks over a malformed schema.
_MALFORMED = (AttributeError, TypeError, ValueError, KeyError, IndexError)


class References:
    """The base against which references resolve. The library is only loaded for the first one."""

    def __init__(self, root: dict[str, Any], resolver: Any = None, scopes: tuple[Any, ...] = ()) -> None:
        self._root = root
        self._resolver = resolver
        self._scopes = scopes  # schemas with an id of their own, entered since `resolver` was made
        self._start: Any = root
        self._found: dict[str, tuple[Any, References] | None] = {}

    def inside(self, schema: dict[str, Any]) -> "References":
        if schema is self._start or not isinstance(schema.get("$id", schema.get("id")), str):
            return self
        return References(self._root, self._resolver, (*self._scopes, schema))

    def lookup(self, reference: str) -> tuple[Any, "References"] | None:
        if reference not in self._found:
            self._found[reference] = self._resolve(reference)
        return self._found[reference]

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
        there._start = found.contents  # the lookup has already entered it
        return found.contents, there
