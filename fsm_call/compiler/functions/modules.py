"""Functions named as `app.py`, `app.py:NAME` or `package.module:NAME`. Importing runs the user's code."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
import traceback
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from fsm_call.errors import InputError

_REFERENCE = re.compile(r"(?P<file>.+\.py)(:(?P<name>\w+))?|(?P<module>(?![A-Za-z]:)\w+(\.\w+)*):(?P<attribute>\w+)")


def names_python(source: str) -> bool:
    return bool(_REFERENCE.fullmatch(source))


def python_functions(source: str) -> Any:
    """With no name, the file's `__all__`, or else each function that it defines and that has no leading underscore."""
    parts = _REFERENCE.fullmatch(source)
    assert parts
    if parts["file"] and not os.path.isfile(parts["file"]):
        raise InputError(f"{parts['file']}: can't be read: there is no such file")
    try:
        with redirect_stdout(sys.stderr):  # standard output is for results
            if parts["file"]:
                module = _from_file(path := Path(parts["file"]).resolve(), path.stat().st_mtime_ns)
            else:
                sys.path += [os.getcwd()] * (os.getcwd() not in sys.path)
                module = importlib.import_module(parts["module"])
    except (Exception, SystemExit) as error:
        raise InputError(f"{source}: {_line_of(error)}can't be imported: {type(error).__name__}: {error}") from None
    if name := parts["name"] or parts["attribute"]:
        if not isinstance(found := getattr(module, name, None), list | tuple | dict) and not callable(found):
            raise InputError(f"{source}: has no function or list of functions named {name}")
        return found
    if hasattr(module, "__all__"):
        return [found for name in module.__all__ if callable(found := getattr(module, name, None))]
    defined = {name: found for name, found in vars(module).items() if inspect.isfunction(found)}
    return [
        f
        for name, f in defined.items()
        if f.__module__ == module.__name__ and name == f.__name__ != "main" and name[0] != "_"
    ]


@lru_cache(maxsize=16)
def _from_file(path: Path, _version: int) -> ModuleType:
    """It can import its neighbours, as a script can."""
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_{len(sys.modules)}"
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification and specification.loader
    sys.path[:0] = [str(path.parent)] * (str(path.parent) not in sys.path)
    sys.modules[name] = module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def _line_of(error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    return f"line {lines[0]}: " if lines else ""
