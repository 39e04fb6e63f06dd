"""The functions on offer, and what only the compiler can say of a call to them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from fsm_call.call import Call
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import call_text, in_declared_order
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.narrowing import loosened
from fsm_call.compiler.schema.floats import with_floats
from fsm_call.errors import PromptError
from fsm_call.judging.findings import Functions


class Tools(NamedTuple):
    given: FunctionSet  # equal sets share their tables, but not their callables
    outline: CompiledSet  # for a learned folder, over bytes and less the long enums in `lists`; otherwise `compiled`
    lists: dict[str, dict[str, tuple[str, ...]]]  # by function and parameter
    compile: Callable[[], CompiledSet]
    is_recurring: bool  # a later command is likely to offer them again, so their caches go to disk

    @property
    def compiled(self) -> CompiledSet:
        return self.compile()

    @property
    def functions(self) -> Functions:
        """As the judge sees them."""
        return Functions(self.outline.signatures, self.lists, self.accepts)

    def accepts(self, name: str, values: dict[str, Any]) -> bool:
        """Whether a function takes these values, if need be with some required ones missing. It compiles nothing."""
        for key, names in self.lists.get(name, {}).items():
            value = values.get(key, [])
            if not all(item in names for item in (value if isinstance(value, list) else [value])):
                return False
        parameters, text = self.outline.signatures[name].parameters, call_text(self.outline, name, values)
        if all(parameter.name in values for parameter in parameters if parameter.is_required):
            return self.outline.accepts(text)
        try:
            self._check(name, text, is_whole=False)
        except PromptError:
            return False
        return values.keys() <= {parameter.name for parameter in parameters}

    def _check(self, name: str, text: str, is_whole: bool) -> None:
        from fsm_call.compiler.schema.checking import check_call

        schema = self.outline.functions.by_name[name].parameters
        check_call(schema if is_whole else loosened(schema), text)

    def finished(self, call: Call) -> Call:
        """A call as users get it: in declared order, with floats where they are declared, and ready to invoke."""
        function, values = self.given.by_name[call.name], in_declared_order(self.outline, call.name, call.parameters)
        if self.outline.stored.omitted or function.has_regex_format:  # some constraints were left to be checked now
            self._check(call.name, call_text(self.outline, call.name, values), set(call.missing) <= values.keys())
        values = with_floats(values, self.outline.tree(call.name).arguments.shapes)
        return replace(call, parameters=values, _definition=function.definition)
