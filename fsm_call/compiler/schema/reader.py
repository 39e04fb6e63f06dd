"""Read the keywords of one function's schema into shapes."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from fsm_call import limits
from fsm_call.compiler.functions.dialects import MEANINGS
from fsm_call.compiler.regex.ecma import PatternError
from fsm_call.compiler.regex.search import Pattern
from fsm_call.compiler.schema.enums import choices, constants, explained
from fsm_call.compiler.schema.formats import format_shape
from fsm_call.compiler.schema.keywords import IMPOSSIBLE, KIND_OF, Malformed, check_form
from fsm_call.compiler.schema.references import References
from fsm_call.compiler.schema.shapes import (
    ANYTHING,
    EVERY_SHAPE,
    NO_VALUE,
    WHOLE,
    Array,
    Constant,
    Cycle,
    Evaluated,
    KeyRule,
    Language,
    Number,
    Object,
    Refusal,
    Shape,
    Site,
    String,
    Values,
    Witness,
    capped,
    changed,
    meet,
    meet_all,
    subtract_all,
)
from fsm_call.compiler.schema.unevaluated import limit_items, limit_properties
from fsm_call.errors import InputError
from fsm_call.signature import Bound, exact

_OF_TYPE: dict[str, list[Shape]] = {
    "string": [String()],
    "number": [Number(floating=True)],
    "integer": [Number(steps=WHOLE)],
    "boolean": [Constant(True), Constant(False)],
    "null": [Constant(None)],
    "array": [Array()],
    "object": [Object()],
}


_BEYOND_TYPE = KIND_OF.keys() - {"type"}
_UNEVALUATED = {"unevaluatedItems", "unevaluatedProperties"}
_COMBINATORS = {"$ref", "allOf", "anyOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas", "dependencies"}
_ON_FREE_KEYS = ("minProperties", "maxProperties", "propertyNames", "patternProperties")
_MOST_OVERLAPS = 6  # branches of an anyOf under those; each combination of them evaluates other members


class Context(NamedTuple):
    place: str
    references: References
    test: Site | None = None  # the `not`, `if` or `oneOf` being evaluated, in which nothing is declared
    notes: bool = False  # an `unevaluated` keyword waits for what is evaluated here

    def at(self, step: str) -> "Context":
        return Context(self.place + step, self.references, self.test)


class Patterns:
    """Parsed patterns, and the plain types. Equal ones are the same object, so they are compiled once."""

    def __init__(self) -> None:
        self._patterns: dict[str, Pattern] = {}
        self._shapes: dict[tuple[str, bool], String] = {}
        self.of_type = {name: Values(shapes.copy) for name, shapes in _OF_TYPE.items()}

    def pattern(self, source: str) -> Pattern:
        if source not in self._patterns:
            self._patterns[source] = Pattern(source)
        return self._patterns[source]

    def shape(self, is_test: bool, source: str) -> String:
        is_exact = is_test and "(?=" in source  # what a test rules out must not be narrowed, as a lookahead may be
        if (source, is_exact) not in self._shapes:
            # Such lookaheads are meant for the whole text, and trying them at each place would multiply the states.
            anchored = f"^(?:{source})" if source.startswith("(?=.*") and "|" not in source and not is_test else source
            self.pattern(source)  # so that a fault is named by its own place
            least, most, tree = self.pattern(anchored).with_lengths_apart(is_exact)
            self._shapes[source, is_exact] = String(least, most, None, (Language(tree, tree, f"/{source}"),))
        return self._shapes[source, is_exact]


class Reader:
    def __init__(
        self, patterns: Patterns, skipped: set[tuple[int, str]], has_depth: bool, known: Mapping[object, Values]
    ) -> None:
        """`known` has definitions that other functions of the set have too, as they read them."""
        self.definitions: dict[object, Values] = {}
        self._known = known
        self._has_depth = has_depth
        self._patterns = patterns
        self._skipped = skipped  # (schema id, keyword)
        self._targets: dict[tuple[int, Site | None, bool], Values] = {}
        self._open_refs = 0
        self._readers: dict[type, Callable[..., Any]]
        self._readers = {String: self._string, Number: _number, Array: self._array, Object: self._object}

    def values(self, schema: Any, context: Context) -> Values:
        if isinstance(schema, bool):
            return ANYTHING if schema else NO_VALUE
        if not isinstance(schema, dict):
            raise InputError(f'{context.place}: expected a schema such as {{"type": "string"}}')
        return Values(lambda: self._read(schema, context))

    def _member(self, schema: Any, key: str, context: Context) -> Values:
        """Most are a plain type, which needs no place."""
        if isinstance(schema, dict) and _BEYOND_TYPE.isdisjoint(schema) and str(schema.get("type")) in _OF_TYPE:
            return self._patterns.of_type[schema["type"]]
        return self.values(schema, context.at(f".{key}"))

    def _read(self, whole: dict[str, Any], context: Context) -> list[Shape]:
        schema = {key: value for key, value in whole.items() if key in KIND_OF}
        if self._skipped:
            schema = {key: value for key, value in schema.items() if (id(whole), key) not in self._skipped}
        if len(schema) == 1 and str(schema.get("type")) in _OF_TYPE:
            return _OF_TYPE[schema["type"]]
        notes = context.notes or not _UNEVALUATED.isdisjoint(schema)
        context = Context(context.place, context.references.inside(whole), context.test, notes)

        def site(keyword: str) -> Site:
            return context.test or Site(context.place, keyword, id(whole))

        for keyword, value in schema.items():
            try:
                check_form(keyword, value)
            except Malformed as error:
                raise InputError(f'{context.place}: "{keyword}" must be {error}') from None
        shapes = self._typed(schema, context, site)
        if "enum" in schema:
            shapes = meet_all(
                explained(
                    choices(schema["enum"], context.place, bool(context.test)), schema["enum"], whole.get(MEANINGS)
                ),
                shapes,
            )
        if "const" in schema:
            shapes = meet_all(
                explained(
                    choices([schema["const"]], context.place, bool(context.test)),
                    [schema["const"]],
                    [whole.get("description")],
                ),
                shapes,
            )
        for combined in () if _COMBINATORS.isdisjoint(schema) else self._combinators(schema, context, site):
            shapes = combined(shapes)
        if "unevaluatedItems" in schema:
            rest = self.values(schema["unevaluatedItems"], context.at("[]"))
            shapes = capped(limit_items(shape, rest) for shape in shapes)
        if "unevaluatedProperties" in schema:
            rest = self.values(schema["unevaluatedProperties"], context.at(".*"))
            shapes = capped(limit_properties(shape, rest, bool(context.test)) for shape in shapes)
        if schema.get("nullable") and not any(isinstance(s, Constant) and s.value is None for s in shapes):
            shapes = [*shapes, Constant(None)]
        return shapes

    def _typed(self, schema: dict[str, Any], context: Context, site: Callable[[str], Site]) -> list[Shape]:
        shapes = EVERY_SHAPE
        if "type" in schema:
            names = dict.fromkeys(schema["type"] if isinstance(schema["type"], list) else [schema["type"]])
            shapes = [shape for name in names for shape in _OF_TYPE[name]]
        kinds = set(map(KIND_OF.__getitem__, schema))
        for keyword in IMPOSSIBLE.intersection(schema):
            applies = KIND_OF[keyword] is None or any(type(shape) is KIND_OF[keyword] for shape in shapes)
            if applies and schema[keyword] is not True:
                raise _refusal(site(keyword), keyword, "can't be enforced")
        if kinds <= {None}:
            return shapes
        return capped(
            [_narrowed(s, self._readers[type(s)](schema, context, site)) if type(s) in kinds else s for s in shapes]
        )

    def _pattern(self, read: Callable[[str], Any], source: str, keyword: str, site: Callable[[str], Site]) -> Any:
        try:
            return read(source)
        except PatternError as error:
            raise _refusal(site(keyword), keyword, f"{error}, so it can't be enforced") from None

    def _string(self, schema: dict[str, Any], context: Context, site: Callable[[str], Site]) -> String | None:
        shape: String | None = String(*_counts(schema, "Length"))
        if "pattern" in schema:
            shape = meet(
                shape,
                self._pattern(partial(self._patterns.shape, bool(context.test)), schema["pattern"], "pattern", site),
            )
        if shape and "format" in schema and (formatted := format_shape(schema["format"])):
            shape = meet(shape, formatted)
        return shape

    def _array(self, schema: dict[str, Any], context: Context, site: Callable[[str], Site]) -> Array:
        head, rest = schema.get("prefixItems", []), schema.get("items", True)
        if isinstance(rest, list):
            if head:
                raise InputError(f'{context.place}: "items" must be one schema beside "prefixItems"')
            head, rest = rest, schema.get("additionalItems", True)
        shape = Array(
            tuple(self.values(item, context.at(f"[{index}]")) for index, item in enumerate(head)),
            self.values(rest, context.at("[]")),
            *_counts(schema, "Items"),
            unique=site("uniqueItems") if schema.get("uniqueItems") else None,
        )
        contained = (self.values(schema["contains"], context.at("[]")),) if "contains" in schema else ()
        least, most = _counts({"minContains": 1} | schema, "Contains")
        if contained and (least or most is not None):
            # An item that must not match is held against the schema itself, and not against its closed objects.
            tested = context.at("[]")._replace(test=site("maxContains"))
            values = contained[0] if most is None else self.values(schema["contains"], tested)
            shape.witnesses = (Witness(0, values, least, most),)
        if context.notes:
            is_all = "additionalItems" in schema if isinstance(schema.get("items"), list) else "items" in schema
            shape.evaluated = Evaluated(is_all, items=len(head), contained=contained)
        return shape

    def _object(self, schema: dict[str, Any], context: Context, site: Callable[[str], Site]) -> Object:
        properties, required = schema.get("properties", {}), schema.get("required", [])
        # Draft 3, and many tools written by hand, mark a property as required in its own schema.
        marked = [key for key, inner in properties.items() if isinstance(inner, dict) and inner.get("required") is True]
        shape = Object(required=tuple(dict.fromkeys([*(required if isinstance(required, list) else []), *marked])))
        shape.least, shape.most = _counts(schema, "Properties")
        for source, inner in schema.get("patternProperties", {}).items():
            self._pattern(lambda source: self._patterns.pattern(source).language, source, "patternProperties", site)
            shape.rules += (KeyRule(self._patterns.pattern(source), (), self.values(inner, context.at(".*"))),)
        shape.named = {key: self._member(inner, key, context) for key, inner in properties.items()}
        if shape.rules:
            shape.named = {key: values & Object(rules=shape.rules).member(key) for key, values in shape.named.items()}
        if "additionalProperties" in schema:
            others = tuple(rule.pattern for rule in shape.rules if rule.pattern)
            shape.rules += (KeyRule(None, others, self.values(schema["additionalProperties"], context.at(".*"))),)
        if "propertyNames" in schema:
            shape.keys = self.values(schema["propertyNames"], context)
        if keyword := next(filter(schema.__contains__, _ON_FREE_KEYS), None):
            shape.site = site(keyword)
        if context.notes:
            patterns = tuple(rule.pattern for rule in shape.rules if rule.pattern)
            shape.evaluated = Evaluated("additionalProperties" in schema, tuple(properties), patterns)
        if not context.test:
            shape.declared, shape.demanded, shape.sources = tuple(properties), shape.required, (properties,)
            shape.opened = "patternProperties" in schema or schema.get("additionalProperties", False) is not False
        return shape

    def _combinators(
        self, schema: dict[str, Any], context: Context, site: Callable[[str], Site]
    ) -> Iterator[Callable[[list[Shape]], list[Shape]]]:
        """Functions that each narrow the shapes by one keyword."""

        def read(inner: Any) -> list[Shape]:
            return self.values(inner, context).shapes

        def test(inner: Any, keyword: str) -> list[Shape]:
            return self.values(inner, context._replace(test=site(keyword))).shapes

        def conditional(shapes: list[Shape], condition: list[Shape], then: Any, otherwise: Any, by: str) -> list[Shape]:
            holding = meet_all(meet_all(shapes, condition), read(then))
            return capped([*holding, *meet_all(subtract_all(shapes, condition, site(by)), read(otherwise))])

        def exactly_one(shapes: list[Shape]) -> list[Shape]:
            branches = schema["oneOf"]
            if listed := constants(branches, context.place, bool(context.test), only_once=True):
                return meet_all(listed, shapes)
            if len(branches) ** 2 > 5 * limits.SCHEMA_STEPS:
                raise Refusal(site("oneOf"), "has too many branches to keep them apart")
            tests = [test(branch, "oneOf") for branch in branches]
            result: list[Shape] = []
            for index, branch in enumerate(branches):
                others = [shape for other, tested in enumerate(tests) if other != index for shape in tested]
                result += subtract_all(meet_all(shapes, read(branch)), others, site("oneOf"))
            return capped(result)

        def at_least_one(shapes: list[Shape]) -> list[Shape]:
            if listed := constants(schema["anyOf"], context.place, bool(context.test), only_once=False):
                return meet_all(listed, shapes)
            if not context.notes:
                return meet_all(shapes, capped(shape for inner in schema["anyOf"] for shape in read(inner)))
            if len(schema["anyOf"]) > _MOST_OVERLAPS:
                raise _refusal(
                    site("anyOf"), "anyOf", f"has over {_MOST_OVERLAPS} branches under an unevaluated keyword"
                )
            found: list[Shape] = []
            for branch in map(read, schema["anyOf"]):
                found = capped([*found, *branch, *meet_all(found, branch)])
            return meet_all(shapes, found)

        if "$ref" in schema:
            yield lambda shapes: meet_all(shapes, self._target(schema["$ref"], context, site))
        for inner in schema.get("allOf", ()):
            yield lambda shapes: meet_all(shapes, read(inner))  # noqa: B023 (it is called at once)
        if "anyOf" in schema:
            yield at_least_one
        if "oneOf" in schema:
            yield exactly_one
        if "not" in schema:
            yield lambda shapes: subtract_all(shapes, test(schema["not"], "not"), site("not"))
        if "if" in schema and (context.notes or schema.keys() & {"then", "else"}):
            then, otherwise = schema.get("then", True), schema.get("else", True)
            yield lambda shapes: conditional(shapes, test(schema["if"], "if"), then, otherwise, "if")
        for keyword in ("dependentRequired", "dependentSchemas", "dependencies"):
            for key, needs in schema.get(keyword, {}).items():
                needed = read({"required": needs} if isinstance(needs, list) else needs)
                options = [Object({key: NO_VALUE}), *meet_all([Object(required=(key,))], needed)]
                options += [shape for shape in EVERY_SHAPE if not isinstance(shape, Object)]
                yield lambda shapes: meet_all(shapes, options)  # noqa: B023

    def _target(self, reference: str, context: Context, site: Callable[[str], Site]) -> list[Shape]:
        found = context.references.lookup(reference)
        if found is None:
            if reference.startswith("#"):
                raise InputError(f'{context.place}: "$ref" points to nothing: {reference}')
            raise _refusal(site("$ref"), "$ref", f"points outside the definition ({reference}), and nothing is fetched")
        target, references = found
        key = (id(target), context.test, context.notes)
        if key not in self._targets:
            meaning = None if self._has_depth else context.references.meaning(reference)
            shared = meaning, bool(context.test), context.notes
            self._targets[key] = self._known.get(shared) or self.values(target, context._replace(references=references))
            if meaning:
                self.definitions[shared] = self._targets[key]
        self._open_refs += 1
        try:
            if self._open_refs > limits.REF_CHAIN:
                raise InputError(f'{context.place}: "$ref" chain is longer than the limit of {limits.REF_CHAIN}')
            shapes = self._targets[key].shapes
        except Cycle:
            raise InputError(f'{context.place}: "$ref" leads back to itself with no value in between') from None
        finally:
            self._open_refs -= 1
        if not self._has_depth:
            return shapes
        return [changed(s, refs=s.refs | {id(target)}) if isinstance(s, Array | Object) else s for s in shapes]


def _refusal(site: Site, keyword: str, reason: str) -> Refusal:
    return Refusal(site, reason if site.keyword == keyword else f'holds a "{keyword}" that {reason}')


def _narrowed(shape: Shape, constraint: Shape | None) -> Shape | None:
    if isinstance(constraint, Array | Object):  # `shape` says nothing yet
        return constraint if constraint.most is None or constraint.least <= constraint.most else None
    return constraint and meet(shape, constraint)


def _counts(schema: dict[str, Any], what: str) -> tuple[int, int | None]:
    most = schema.get(f"max{what}")
    return int(schema.get(f"min{what}", 0)), None if most is None else int(most)


def _number(schema: dict[str, Any], _: Context, site: Callable[[str], Site]) -> Number:
    def bounds(inclusive: str, exclusive: str) -> Iterator[Bound]:
        if inclusive in schema:  # in draft 4, the exclusive keyword is a flag on the other
            yield Bound(exact(schema[inclusive]), schema.get(exclusive) is True)
        if not isinstance(schema.get(exclusive, False), bool):
            yield Bound(exact(schema[exclusive]), True)

    low = max(bounds("minimum", "exclusiveMinimum"), default=None)
    high = min(bounds("maximum", "exclusiveMaximum"), default=None, key=lambda bound: (bound.value, not bound.strict))
    if "multipleOf" in schema:
        return Number(low, high, steps=(exact(schema["multipleOf"]),), site=site("multipleOf"))
    return Number(low, high)
