"""Decorators that say what a Python function does, as MCP's annotations do for a tool."""

from typing import TypeVar

MARK = "__fsm_call_annotations__"
Target = TypeVar("Target")


def read_only(function: Target) -> Target:
    """It changes nothing, so a question may call it."""
    setattr(function, MARK, {"readOnlyHint": True})
    return function


def destructive(function: Target) -> Target:
    """It can't be undone, so a call to it needs more confidence, and sets `Decision.is_destructive`."""
    setattr(function, MARK, {"destructiveHint": True})
    return function
