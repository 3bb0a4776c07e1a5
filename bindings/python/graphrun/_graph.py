"""Graphs that are being built, and their nodes and tensors."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from graphrun import _native
from graphrun._functions import function_for
from graphrun._symbols import Scope, Symbol
from graphrun._values import from_attr


class Graph(Scope):
    """Within `with graph:`, or given one of its tensors, ops add nodes to it."""

    def __init__(self, _handle: _native.Graph | None = None) -> None:
        self._handle = _handle or _native.Graph()

    def tensor(self, name: str) -> Tensor:
        """`name` is "node:1", or "node" for output 0."""
        return Tensor(self, name)

    def operation(self, name: str) -> Operation:
        return Operation(self, name)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a binary GraphDef. If that fails, an old file stays whole."""
        self._handle.save(os.fsencode(path))


class Operation:
    """A node."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name
        self.type, inputs, outputs = graph._handle.describe_node(name)
        self.inputs = [Tensor(graph, tensor) for tensor in inputs]
        self.outputs = [Tensor(graph, tensor) for tensor in outputs]

    def get_attr(self, name: str) -> Any:
        """A string comes as bytes, and a dtype as its name."""
        return from_attr(self.graph._handle.attr(self.name, name))


def _add(op: str, *inputs: Any, **attrs: Any) -> Tensor:
    result: Tensor = function_for(op)(*inputs, **attrs)
    return result


def _operator(op: str, reflected: bool = False) -> Callable[[Tensor, Any], Tensor]:
    def apply(tensor: Tensor, other: Any) -> Tensor:
        operands = (other, tensor) if reflected else (tensor, other)
        return _add(op, *operands)

    return apply


class Tensor(Symbol):
    """An output of a node. `shape` is what is known before a run, with None for the unknown."""

    graph: Graph
    __array_ufunc__ = None  # So that `array * tensor` is ours to compute.

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph = graph
        self.name, self.dtype, self.shape = graph._handle.describe_tensor(name)

    @property
    def op(self) -> Operation:
        return Operation(self.graph, self.name.rpartition(":")[0])

    def __repr__(self) -> str:
        return f"<graphrun.Tensor {self.name!r} {self.dtype} {self.shape}>"

    __add__, __radd__ = _operator("AddV2"), _operator("AddV2", True)
    __sub__, __rsub__ = _operator("Sub"), _operator("Sub", True)
    __mul__, __rmul__ = _operator("Mul"), _operator("Mul", True)
    __truediv__, __rtruediv__ = _operator("RealDiv"), _operator("RealDiv", True)
    __pow__, __rpow__ = _operator("Pow"), _operator("Pow", True)
    __matmul__, __rmatmul__ = _operator("BatchMatMulV2"), _operator("BatchMatMulV2", True)

    def __neg__(self) -> Tensor:
        return _add("Neg", self)

    def __iter__(self) -> Any:
        raise TypeError("a tensor of a graph has no values to iterate over")

    def __getitem__(self, key: Any) -> Tensor:
        """Takes integers, slices, None and an ellipsis."""
        bounds: list[tuple[Any, Any, Any]] = []
        masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
        for axis, item in enumerate(key if isinstance(key, tuple) else [key]):
            if isinstance(item, slice):
                bounds.append(
                    (item.start or 0, item.stop or 0, 1 if item.step is None else item.step)
                )
                masks["begin"] |= (item.start is None) << axis
                masks["end"] |= (item.stop is None) << axis
            elif item is None or item is ...:
                bounds.append((0, 0, 1))
                masks["new_axis" if item is None else "ellipsis"] |= 1 << axis
            else:
                bounds.append((item, item + 1, 1))
                masks["shrink_axis"] |= 1 << axis
        columns = ([row[i] for row in bounds] for i in range(3))
        attrs = {f"{name}_mask": mask for name, mask in masks.items()}
        return _add("StridedSlice", self, *columns, **attrs)
