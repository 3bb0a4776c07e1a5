"""Writes ops.pyi, for editors and type checkers. Installing the package runs this."""

import inspect
from collections.abc import Iterator
from pathlib import Path

from graphrun import _native
from graphrun._functions import Op, OpArgument, OpAttr, identifier, snake_case

# Some ops are named like built-in types, so those are spelled with their module.
_PREAMBLE = '''\
"""A function for each op. Written by graphrun._stubs."""

import builtins
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import ArrayLike, DTypeLike

from graphrun._gradients import NotDifferentiable as NotDifferentiable
from graphrun._gradients import RegisterGradient as RegisterGradient
from graphrun._graph import Operation, Tensor

class _DLPack(Protocol):
    @property
    def __dlpack__(self) -> Callable[..., Any]: ...

_Operand: TypeAlias = ArrayLike | Tensor | _DLPack | Sequence[Any]
_Shape: TypeAlias = Sequence[builtins.int | None] | None
# An array, or within `with graph:` a Tensor. No type can say which.
_Value: TypeAlias = Any

def __getattr__(name: builtins.str) -> Callable[..., Any]: ...  # The ops of plugins.
'''

_ATTR_TYPES = {
    "string": "builtins.str | builtins.bytes",
    "int": "builtins.int",
    "float": "builtins.float",
    "bool": "builtins.bool",
    "type": "DTypeLike",
    "shape": "_Shape",
    "tensor": "ArrayLike | _DLPack",
    "func": "builtins.str",
}


def _attr_type(attr: OpAttr) -> str:
    element = _ATTR_TYPES[attr.kind.removeprefix("list(").rstrip(")")]
    return f"Sequence[{element}]" if attr.kind.startswith("list") else element


def _output_type(output: OpArgument) -> str:
    return "builtins.list[_Value]" if output.length_attr else "_Value"


def _declarations(op: Op) -> Iterator[str]:
    result = "Operation | None" if not op.outputs else _output_type(op.outputs[0])
    if len(op.outputs) > 1:
        result = f"_{op.result.__name__}"
        yield f"\nclass {result}(NamedTuple):"
        for field, output in zip(op.result._fields, op.outputs, strict=True):
            hides_method = "  # type: ignore[assignment, unused-ignore]" * hasattr(tuple, field)
            yield f"    {field}: {_output_type(output)}{hides_method}"

    types = {arg.name: "Sequence[_Operand]" if arg.length_attr else "_Operand" for arg in op.inputs}
    types |= {attr.name: _attr_type(attr) for attr in op.stated}
    types = {identifier(name): each for name, each in types.items()}
    yield f"\ndef {snake_case(op.name)}("
    for name, parameter in op.signature().parameters.items():
        default = "" if parameter.default is inspect.Parameter.empty else " = ..."
        yield f"    {name}: {types.get(name, 'builtins.str | None')}{default},"
    yield f") -> {result}:"
    yield f"    {op.docstring()!r}"


def stubs() -> str:
    ops = {snake_case(name): name for name in _native.op_names() if not name.startswith("_")}
    lines = (line for name in ops.values() for line in _declarations(Op(name)))
    return _PREAMBLE + "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("ops.pyi").write_text(stubs(), encoding="utf-8")
