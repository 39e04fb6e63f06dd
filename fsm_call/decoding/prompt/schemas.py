"""A function's schema as the model is shown it."""

from typing import Any

from fsm_call.compiler.functions.model import ANY_OBJECT
from fsm_call.signature import QUESTION

# Without these, a small model starts to copy "3 May 2024", and the mask turns the day into a year.
_LAYOUTS = {"date": "YYYY-MM-DD", "time": "hh:mm:ssZ", "date-time": "YYYY-MM-DDThh:mm:ssZ"}


def shown_schema(parameters: dict[str, Any]) -> Any:
    """One that says nothing is not shown, or a small model gives it back as the arguments."""
    return {} if parameters == ANY_OBJECT else _with_layouts(parameters)


def _with_layouts(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return list(map(_with_layouts, schema)) if isinstance(schema, list) else schema
    shown = {key: _with_layouts(inner) for key, inner in schema.items() if key != QUESTION}  # that is for the user
    said = schema.get("description") or ""
    layout = _LAYOUTS.get(schema["format"]) if isinstance(schema.get("format"), str) else None
    return shown | {"description": f"{said} Format: {layout}".lstrip()} if layout and layout not in str(said) else shown
