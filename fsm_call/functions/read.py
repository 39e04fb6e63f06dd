"""Recognise each format of function definitions by its shape."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fsm_call import jsontext, limits
from fsm_call.errors import InputError
from fsm_call.functions.dialects import MEANINGS, to_schema
from fsm_call.functions.model import Function, FunctionSet

_CONTAINERS = ("result", "tools", "functions", "functionDeclarations", "function_declarations")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
MCP_KEYS = ("mcpServers", "servers")
_TABLE_KEYS = {"description", "args"}


def read_functions(functions: Any, source: str = "functions") -> FunctionSet:
    """`functions` is a path, or definitions in any format."""
    if isinstance(functions, FunctionSet):
        return functions
    if isinstance(functions, str | os.PathLike):
        functions = load_document(source := os.fspath(functions))
    if isinstance(functions, dict) and any(_are_servers(functions.get(key)) for key in MCP_KEYS):
        raise InputError(f"{source}: lists MCP servers; pass --mcp to start them and list their tools")
    found: dict[str, Function] = {}
    for number, (entry, original) in enumerate(_entries(functions, source, 0), 1):
        if number > limits.FUNCTIONS:
            raise InputError(f"{source}: has more than the limit of {limits.FUNCTIONS:,} functions")
        function = _function(entry, original, source, number)
        if found.setdefault(function.name, function) is not function:
            raise InputError(f"{source}: function {number}: duplicate name {jsontext.spell(function.name)}")
    if not found:
        raise InputError(f"{source}: has no functions")
    result = FunctionSet(functions=tuple(found.values()), source=source)
    _check_is_json(result)
    return result


def load_document(path: str) -> Any:
    return jsontext.parse(jsontext.decode(jsontext.read_bytes(Path(path), limits.DEFINITION_BYTES), path), path)


def _are_servers(table: Any) -> bool:
    return isinstance(table, dict) and all(isinstance(row, dict) for row in table.values()) and "args" not in table


def _entries(document: Any, source: str, depth: int) -> Iterator[tuple[Any, Any]]:
    """Each definition, beside the object that the user would know it by."""
    if depth > 4:
        raise InputError(f"{source}: is nested too deeply to be a list of functions")
    if isinstance(document, list | tuple):
        for entry in document:
            if isinstance(entry, dict) and entry.keys() & _CONTAINERS and not _is_definition(entry):
                yield from _entries(entry, source, depth + 1)
            else:
                yield entry, entry
    elif callable(document):
        yield document, document
    elif not isinstance(document, dict):
        raise InputError(f"{source}: expected a list of functions")
    elif _is_definition(document):
        yield document, document
    elif all(isinstance(row, dict) and row.keys() & _TABLE_KEYS for row in document.values()):
        yield from (({"name": name, **row},) * 2 for name, row in document.items())
    elif key := next((key for key in _CONTAINERS if key in document), None):
        yield from _entries(document[key], source, depth + 1)
    else:
        raise InputError(f'{source}: expected a list of functions, or an object that holds one under "tools"')


def _is_definition(entry: dict[str, Any]) -> bool:
    """A manifest has a name too, but it lists tools where a definition has parameters."""
    is_manifest = any(isinstance(entry.get(key), list) for key in _CONTAINERS) and not entry.keys() & _SCHEMAS
    return not is_manifest and any(isinstance(entry.get(key), str) for key in ("name", "fn_name", "type"))


def _function(entry: Any, original: Any, source: str, number: int) -> Function:
    if callable(entry):
        from fsm_call.functions.python import describe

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
        schema = to_schema(_parameters(entry, place), place)
        return Function(name=name, description=entry.get("description") or "", parameters=schema, definition=original)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "is missing" if problem["input"] is None else problem["msg"].replace("Input ", "").lower()
        raise InputError(f'{place}: "{problem["loc"][0]}" {cause}') from None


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
    if not given:
        # Reading a misspelt key as "no parameters" would drop them all in silence.
        for key, value in entry.items():
            if value and re.match("param|arg|input|properties$|(?!out|re).*schema$", str(key).lower()):
                raise InputError(f'{place}: unknown key "{key}"; the parameters go under "parameters"')
    return entry[given[0]] if given else None


def _closed_sets(table: Any, place: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f'{place}: "args" must be an object')
    properties = {}
    for name, values in table.items():
        if not (isinstance(values, dict) and values and all(isinstance(text, str) for text in values.values())):
            raise InputError(f"{place}.{name}: expected an object that says what each value means")
        properties[name] = {"type": "string", "enum": list(values), MEANINGS: list(values.values())}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _check_is_json(functions: FunctionSet) -> None:
    def fault(value: Any) -> str | None:
        try:
            value().encode()
        except UnicodeEncodeError:
            return "has a lone surrogate, which is not text"
        except RecursionError:
            return f"is nested deeper than the limit of {limits.JSON_NESTING}"
        except (TypeError, ValueError) as error:
            return f"is not JSON: {error}"
        return None

    if cause := fault(lambda: functions.text):
        name = next((f.name for f in functions.functions if fault(lambda f=f: jsontext.spell(f.as_tool()))), "")
        raise InputError(f"{functions.source}: {name}: {cause}")
