"""Recognise each format of function definitions by its shape."""

import difflib
import marshal
import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fsm_call import jsontext, limits
from fsm_call.compiler.functions.dialects import MEANINGS, to_schema
from fsm_call.compiler.functions.model import Function, FunctionSet
from fsm_call.compiler.functions.modules import names_python, python_functions
from fsm_call.compiler.functions.openapi import is_openapi, operations
from fsm_call.errors import InputError, Refusals
from fsm_call.signature import Effect

_CONTAINERS = ("result", "toolConfig", "tools", "functions", "functionDeclarations", "function_declarations")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
MCP_KEYS = ("mcpServers", "servers")
YAML_SUFFIXES = (".yaml", ".yml")
_TABLE_KEYS = {"description", "args"}


def read_functions(
    functions: Any, source: str = "functions", keep_going: bool = False, may_be_empty: bool = False
) -> FunctionSet:
    """`functions` is a path, or definitions in any format.

    With `keep_going`, the caller reports the set's faults; with `may_be_empty`, also where they leave no function.
    """
    if isinstance(functions, FunctionSet):
        return functions
    if isinstance(functions, str | os.PathLike):
        source = os.fspath(functions)
        functions = python_functions(source) if names_python(source) else load_document(source)
    if not (plain := _as_bytes(functions)):
        return _read(functions, source, keep_going, may_be_empty)
    found = _read_plain(plain, source, keep_going, may_be_empty)  # from a copy, which the caller can't change
    return found if found.faults or is_openapi(functions) else found.given_as(_entries(functions, source, 0))


def _as_bytes(functions: Any) -> bytes | None:
    """The same bytes for the same data. None unless it is all of built-in types."""
    try:
        return plain if marshal.loads(plain := marshal.dumps(functions, 2)) == functions else None
    except (ValueError, RecursionError):
        return None


@lru_cache(maxsize=4)
def _read_plain(plain: bytes, source: str, keep_going: bool, may_be_empty: bool) -> FunctionSet:
    """An app passes the same definitions with every request."""
    return _read(marshal.loads(plain), source, keep_going, may_be_empty)


def _read(functions: Any, source: str, keep_going: bool, may_be_empty: bool) -> FunctionSet:
    if isinstance(functions, dict) and any(_are_servers(functions.get(key)) for key in MCP_KEYS):
        raise InputError(f"{source}: lists MCP servers; pass --mcp to start them and list their tools")
    found, faults, warnings = dict[str, Function](), list[str](), list[str]()
    entries = operations(functions, source) if (is_api := is_openapi(functions)) else _entries(functions, source, 0)
    for number, entry in enumerate(entries, 1):
        if number > limits.FUNCTIONS:
            raise InputError(f"{source}: has more than the limit of {limits.FUNCTIONS:,} functions")
        try:
            function = _function(entry() if is_api else entry, source, number, warnings)
            if found.setdefault(function.name, function) is not function:
                raise InputError(f"{source}: function {number}: duplicate name {jsontext.spell(function.name)}")
        except InputError as error:
            faults.append(str(error))
    result = FunctionSet(functions=tuple(found.values()), source=source, faults=tuple(faults), warnings=tuple(warnings))
    if _not_json(lambda: result.text):
        causes = {name: _not_json(partial(jsontext.spell, own.as_tool())) for name, own in found.items()}
        faults += [f"{source}: {name}: {cause}" for name, cause in causes.items() if cause]
        kept = tuple(own for name, own in found.items() if not causes[name])
        result = FunctionSet(functions=kept, source=source, faults=tuple(faults), warnings=tuple(warnings))
    if not (result.functions or (faults and may_be_empty)) or (faults and not keep_going):
        raise Refusals(*faults or [f"{source}: has no functions"])
    return result


def load_document(path: str) -> Any:
    """JSON, or YAML if its name says so."""
    text = jsontext.decode(jsontext.read_bytes(Path(path), limits.DEFINITION_BYTES), path)
    if Path(path).suffix.lower() not in YAML_SUFFIXES:
        return jsontext.parse(text, path)
    from fsm_call.compiler.functions import yaml_text

    return yaml_text.parse(text, path)


def _are_servers(table: Any) -> bool:
    return (
        isinstance(table, dict)
        and bool(table)
        and all(isinstance(row, dict) for row in table.values())
        and "args" not in table
    )


def _entries(document: Any, source: str, depth: int) -> Iterator[Any]:
    if depth > 4:
        raise InputError(f"{source}: is nested too deeply to be a list of functions")
    if isinstance(document, list | tuple):
        for entry in document:
            if isinstance(entry, dict) and entry.keys() & _CONTAINERS and all(own is None for own in entry.values()):
                continue  # Gemini's clients write a tool with no functions so
            if isinstance(entry, dict) and entry.keys() & _CONTAINERS and not _is_definition(entry):
                yield from _entries(entry, source, depth + 1)
            elif not (isinstance(entry, dict) and entry.keys() == {"cachePoint"}):  # Bedrock's, and no tool
                yield entry
    elif callable(document):
        yield document
    elif not isinstance(document, dict):
        raise InputError(f"{source}: expected a list of functions")
    elif _is_definition(document):
        yield document
    elif all(isinstance(row, dict) and row.keys() & _TABLE_KEYS for row in document.values()):
        yield from ({"name": name, **row} for name, row in document.items())
    elif key := next((key for key in _CONTAINERS if key in document), None):
        yield from _entries(document[key], source, depth + 1)
    else:
        raise InputError(f'{source}: expected a list of functions, or an object that holds one under "tools"')


def _is_definition(entry: dict[str, Any]) -> bool:
    """A manifest has a name too, but it lists tools where a definition has parameters."""
    is_manifest = any(isinstance(entry.get(key), list) for key in _CONTAINERS) and not entry.keys() & _SCHEMAS
    return not is_manifest and any(isinstance(entry.get(key), str) for key in ("name", "fn_name", "type"))


def _function(original: Any, source: str, number: int, warnings: list[str]) -> Function:
    entry = original.get("toolSpec", original) if isinstance(original, dict) else original
    if callable(entry):
        from fsm_call.compiler.functions.python import describe

        entry = describe(entry, source)
    if isinstance(entry, dict) and isinstance(entry.get("function"), dict):
        if stray := next((key for key in _SCHEMAS if key in entry), None):
            raise InputError(f'{source}: function {number}: "{stray}" belongs inside "function"')
        entry = entry["function"]
    if not isinstance(entry, dict):
        raise InputError(f"{source}: function {number}: expected an object with a name and parameters")
    name: Any = entry.get("name", entry.get("fn_name"))
    place = f"{source}: {name}" if isinstance(name, str) and name else f"{source}: function {number}"
    try:
        schema = to_schema(_parameters(entry, place), place, warnings)
        return Function(
            name=name,
            description=entry.get("description") or "",
            parameters=schema,
            effect=_effect(original, entry),
            definition=original,
        )
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "is missing" if problem["input"] is None else problem["msg"].replace("Input ", "").lower()
        raise InputError(f'{place}: "{problem["loc"][0]}" {cause}') from None


def _effect(original: Any, entry: dict[str, Any]) -> Effect | None:
    """From MCP's annotations, wherever the format lets them stand. A tool that says that it writes may destroy."""
    holders = [entry, original] if isinstance(original, dict) else [entry]
    hints: dict[str, Any] = next(
        (holder["annotations"] for holder in holders if isinstance(holder.get("annotations"), dict)), {}
    )
    reads, destroys = (
        hints.get(f"{name}Hint", hints.get(f"{snake}_hint"))
        for name, snake in (("readOnly", "read_only"), ("destructive", "destructive"))
    )
    if reads is True:
        return "reads"
    return "changes" if destroys is False else "destroys" if destroys is True or reads is False else None


def _parameters(entry: dict[str, Any], place: str) -> Any:
    given = [key for key in (*_SCHEMAS, "args_types", "args") if entry.get(key) is not None]
    if len(given) > 1:
        raise InputError(f'{place}: has both "{given[0]}" and "{given[1]}"; keep one')
    if "args_names" in entry or "args_types" in entry:
        types = entry.get("args_types", {})
        names = entry.get("args_names", list(types) if isinstance(types, dict) else None)
        if not (isinstance(types, dict) and isinstance(names, list) and sorted(map(str, names)) == sorted(types)):
            raise InputError(f'{place}: "args_names" must list the keys of "args_types"')
        return {"type": "object", "properties": {n: {"type": types[str(n)]} for n in names}, "required": names}
    if given == ["args"]:
        return _closed_sets(entry["args"], place)
    if isinstance(entry.get("required"), list) and entry["required"]:
        raise InputError(f'{place}: "required" belongs inside the parameters, beside "properties"')
    if given and entry.get("properties"):
        raise InputError(f'{place}: "properties" belongs inside "{given[0]}"')
    if not given:
        # Reading a misspelt key as "no parameters" would drop them all in silence.
        for key, value in entry.items():
            is_near = difflib.get_close_matches(
                str(key)[:40], (*_SCHEMAS, "properties"), 1, 0.8
            ) and "output" not in str(key)
            if value and (is_near or re.match("param|arg|input|properties$|(?!out|re).*schema$", str(key).lower())):
                raise InputError(f'{place}: unknown key "{key}"; the parameters go under "parameters"')
    schema = entry[given[0]] if given else None
    if given == ["inputSchema"] and isinstance(schema, dict) and schema.keys() == {"json"}:  # Bedrock's
        return jsontext.parse(schema["json"], place) if isinstance(schema["json"], str) else schema["json"]
    return schema


def _closed_sets(table: Any, place: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f'{place}: "args" must be an object')
    properties = {}
    for name, values in table.items():
        if not (isinstance(values, dict) and values and all(isinstance(text, str) for text in values.values())):
            raise InputError(f"{place}.{name}: expected an object that says what each value means")
        properties[name] = {"type": "string", "enum": list(values), MEANINGS: list(values.values())}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _not_json(spell: Callable[[], str]) -> str | None:
    try:
        spell().encode()
    except UnicodeEncodeError:
        return "has a lone surrogate, which is not text"
    except RecursionError:
        return f"is nested deeper than the limit of {limits.JSON_NESTING}"
    except (TypeError, ValueError) as error:
        return f"is not JSON: {error}"
    return None
