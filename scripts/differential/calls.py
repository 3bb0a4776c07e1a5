"""The description of a call: an op, its inputs and its attrs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .dtypes import Array, as_array, dtype_of


class Call:
    """One node.

    An input is an array or a Python value, an `Output`, a `Call` for its first output, a
    `Variable`, or a list of those where the op takes a list. Attrs that follow from the inputs are
    left out, as are any given as None. Dtypes are given by name, and shapes as lists with -1 for an
    unknown size, or as "unknown". A function is a concrete one of `tf.function`.
    """

    def __init__(self, op: str, /, *inputs: Any, **attrs: Any) -> None:
        self.op = op
        self.inputs = inputs
        self.attrs = {name: value for name, value in attrs.items() if value is not None}
        self.predecessors: tuple[Call, ...] = ()

    def after(self, *calls: Call) -> Call:
        """Adds control inputs."""
        self.predecessors += calls
        return self

    def output(self, index: int) -> Output:
        return Output(self, index)


def constant(value: Any) -> Call:
    """An input that is never hidden or spoiled."""
    values = as_array(value)
    return Call("Const", dtype=dtype_of(values), value=values)


@dataclass(frozen=True)
class Output:
    call: Call
    index: int


@dataclass(frozen=True, eq=False)
class Variable:
    """A ref or resource variable, whichever the op takes. Its last value is compared too."""

    value: Array


@dataclass(frozen=True)
class Traced:
    """A whole graph. `build` makes it in TensorFlow's Python, and returns what to compare."""

    build: Callable[[], Any]


# What is compared: these outputs, and all those of these calls that are no handle or variant.
Results = Call | Output | tuple[Call | Output, ...] | Traced
