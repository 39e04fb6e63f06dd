"""Write LLVM's IR with Python's operators. Addresses are 64-bit integers, and nothing checks them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from fsm_call.models.kernels.target import Target

BIT, BYTE, SHORT, INT, LONG = map(ir.IntType, (1, 8, 16, 32, 64))
FLOAT = ir.FloatType()
vector = ir.VectorType


def _element(kind: Any) -> Any:
    return getattr(kind, "element", kind)


def _operator(for_integers: str, for_floats: str = "") -> Any:
    def apply(self: "Value", other: "Value | float") -> "Value":
        instruction = getattr(self.code.builder, for_floats if self.is_float else for_integers)
        return Value(self.code, instruction(self.raw, self.like(other).raw))

    return apply


class Value:
    """A number or a vector of them. Integers are signed, and a scalar operand is spread over a vector."""

    def __init__(self, code: "Code", raw: Any) -> None:
        self.code, self.raw, self.kind = code, raw, raw.type
        self.is_float = not isinstance(_element(self.kind), ir.IntType)

    __add__ = __radd__ = _operator("add", "fadd")
    __mul__ = __rmul__ = _operator("mul", "fmul")
    __sub__, __truediv__ = _operator("sub", "fsub"), _operator("", "fdiv")
    __floordiv__, __mod__ = _operator("sdiv"), _operator("srem")
    __and__, __lshift__, __rshift__ = _operator("and_"), _operator("shl"), _operator("lshr")

    def __lt__(self, other: "Value | float") -> "Value":
        return self._compare("<", other)

    def __gt__(self, other: "Value | float") -> "Value":
        return self._compare(">", other)

    def equals(self, other: "Value | float") -> "Value":
        return self._compare("==", other)

    def _compare(self, how: str, other: "Value | float") -> "Value":
        compare = self.code.builder.fcmp_ordered if self.is_float else self.code.builder.icmp_signed
        return Value(self.code, compare(how, self.raw, self.like(other).raw))

    def like(self, other: "Value | float") -> "Value":
        """`other` in this value's type."""
        if not isinstance(other, Value):
            return self.code.constant(self.kind, other)
        return other if other.kind == self.kind else other.spread(self.kind.count)

    def where(self, condition: "Value", otherwise: "Value | float") -> "Value":
        return Value(self.code, self.code.builder.select(condition.raw, self.raw, self.like(otherwise).raw))

    def at_least(self, other: "Value | float") -> "Value":
        return self.where(self > other, other)

    def at_most(self, other: "Value | float") -> "Value":
        return self.where(self < other, other)

    def times_plus(self, factor: "Value | float", term: "Value | float") -> "Value":
        """In one instruction, where the CPU has it."""
        return self.code.call(f"llvm.fmuladd.{self.suffix}", self.kind, self, self.like(factor), self.like(term))

    @property
    def suffix(self) -> str:
        return f"v{self.kind.count}f32" if isinstance(self.kind, vector) else "f32"

    def to(self, element: Any) -> "Value":
        """Each number converted. An integer that is widened counts as unsigned."""
        builder, own = self.code.builder, _element(self.kind)
        if own == element:
            return self
        if not isinstance(element, ir.IntType):
            convert = builder.sitofp
        else:
            convert = builder.fptosi if self.is_float else builder.zext if own.width < element.width else builder.trunc
        kind = vector(element, self.kind.count) if isinstance(self.kind, vector) else element
        return Value(self.code, convert(self.raw, kind))

    def bits(self, kind: Any) -> "Value":
        return Value(self.code, self.code.builder.bitcast(self.raw, kind))

    def pick(self, lanes: Iterable[int], following: "Value | None" = None) -> "Value":
        """Lanes past its own are those of `following`."""
        order = ir.Constant(vector(INT, len(lanes := list(lanes))), lanes)
        return Value(self.code, self.code.builder.shuffle_vector(self.raw, (following or self).raw, order))

    def joined(self, following: "Value") -> "Value":
        return self.pick(range(2 * self.kind.count), following)

    def spread(self, count: int) -> "Value":
        return self.bits(vector(self.kind, 1)).pick([0] * count)

    def fold(self, combine: Any) -> "Value":
        """A vector's lanes into one number, always in the same order."""
        if (count := self.kind.count) == 1:
            return self.bits(self.kind.element)
        if count % 2:
            return combine(self.pick(range(count - 1)).fold(combine), self.pick([count - 1]).fold(combine))
        return combine(self.pick(range(count // 2)), self.pick(range(count // 2, count))).fold(combine)


class Variable:
    def __init__(self, initial: Value) -> None:
        self._code = initial.code
        with self._code.builder.goto_entry_block():
            self._cell = self._code.builder.alloca(initial.kind)
        self.value = initial

    @property
    def value(self) -> Value:
        return Value(self._code, self._code.builder.load(self._cell))

    @value.setter
    def value(self, value: Value) -> None:
        self._code.builder.store(value.raw, self._cell)


class Code:
    """The body of a function `kernel(address of its arguments, ticket, address of the thread's scratch memory)`."""

    def __init__(self, target: Target) -> None:
        self.target, self.module = target, ir.Module()
        function = ir.Function(self.module, ir.FunctionType(ir.VoidType(), [LONG] * 3), "kernel")
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.arguments, self.ticket, self.scratch = (Value(self, argument) for argument in function.args)
        self.floats, self.ints = vector(FLOAT, target.lanes), vector(INT, target.lanes)

    def constant(self, kind: Any, number: float | list[int]) -> Value:
        is_spread = isinstance(kind, vector) and not isinstance(number, list)
        return Value(self, ir.Constant(kind, [number] * kind.count if is_spread else number))

    def pointer(self, address: Value, kind: Any) -> Any:
        """Constant terms become an offset, or LLVM would give each such address a register of its own in a loop."""
        base, offset = address.raw, 0
        while getattr(base, "opname", "") == "add" and isinstance(base.operands[1], ir.Constant):
            base, offset = base.operands[0], offset + base.operands[1].constant
        start = self.builder.inttoptr(base, BYTE.as_pointer())
        return self.builder.bitcast(self.builder.gep(start, [LONG(offset)]), kind.as_pointer())

    def load(self, address: Value, kind: Any = LONG) -> Value:
        return Value(self, self.builder.load(self.pointer(address, kind), align=1))

    def store(self, address: Value, value: Value) -> None:
        self.builder.store(value.raw, self.pointer(address, value.kind), align=1)

    def call(self, name: str, result: Any, *arguments: Value) -> Value:
        kind = ir.FunctionType(result, [argument.kind for argument in arguments])
        function = self.module.globals.get(name) or ir.Function(self.module, kind, name)
        return Value(self, self.builder.call(function, [argument.raw for argument in arguments]))

    def prefetch(self, address: Value, level: int) -> None:
        """Into the cache of that level. It is only a hint, so any address is safe."""
        hints = (self.constant(INT, hint) for hint in (0, 4 - level, 1))
        self.call("llvm.prefetch.p0", ir.VoidType(), Value(self, self.pointer(address, BYTE)), *hints)

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        with self.builder.if_then(condition.raw):
            yield

    @contextmanager
    def repeat(self) -> Iterator[Any]:
        """Gives a function that leaves the loop unless its condition holds."""
        start, end = self.builder.append_basic_block(), self.builder.append_basic_block()

        def go_on_while(condition: Value) -> None:
            self.builder.cbranch(condition.raw, following := self.builder.append_basic_block(), end)
            self.builder.position_at_end(following)

        self.builder.branch(start)
        self.builder.position_at_end(start)
        yield go_on_while
        self.builder.branch(start)
        self.builder.position_at_end(end)

    @contextmanager
    def loop(self, stop: Value | int, step: int = 1) -> Iterator[Value]:
        """From zero."""
        counter = Variable(self.constant(LONG, 0))
        with self.repeat() as go_on_while:
            go_on_while((index := counter.value) < stop)
            yield index
            counter.value = index + step
