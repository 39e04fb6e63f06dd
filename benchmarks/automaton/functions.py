"""Function sets of any size, and calls to them, from the even lines of BFCL's `simple_python`."""

from functools import cache
from typing import Any

from benchmarks.automaton.peers import closed
from benchmarks.outside import bfcl
from fsm_call.compiler.functions.read import read_functions


@cache
def distinct_cases() -> list[dict[str, Any]]:
    """One case for each function name, with its function in standard JSON Schema."""
    cases: dict[str, dict[str, Any]] = {}
    for case in bfcl("simple_python"):
        tool = read_functions(case["function"]).functions[0].as_tool()
        cases.setdefault(tool["name"], {**case, "tool": {**tool, "parameters": closed(tool["parameters"])}})
    return list(cases.values())


def function_set(count: int, start: int = 0, tag: str = "") -> list[dict[str, Any]]:
    """Past the end of the list, and with a `tag`, names and keys are changed, so that no engine has seen them."""
    cases, functions = distinct_cases(), []
    for index in range(start, start + count):
        lap, tool = index // len(cases), cases[index % len(cases)]["tool"]
        mark, schema = f"{tag}{lap or ''}", tool["parameters"]
        properties = {key + mark: inner for key, inner in schema["properties"].items()}
        schema = {**schema, "properties": properties, "required": [key + mark for key in schema.get("required", [])]}
        functions.append({**tool, "name": tool["name"] + mark, "parameters": schema})
    return functions


def expected_call(case: dict[str, Any]) -> dict[str, Any]:
    """The first accepted value of each argument, in declared order."""

    def first(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: first(options[0]) for key, options in value.items() if options[0] != ""}
        return [first(item) for item in value] if isinstance(value, list) else value

    ((name, answer),) = case["ground_truth"][0].items()
    arguments = first(answer)
    return {
        "name": name,
        "arguments": {k: arguments[k] for k in case["tool"]["parameters"]["properties"] if k in arguments},
    }
