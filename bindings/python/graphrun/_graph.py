"""Graphs that are being built, and their nodes and tensors."""

from __future__ import annotations

import contextvars
import importlib
import os
from collections.abc import Callable
from typing import Any

from graphrun import _native
from graphrun._values import from_attr

_entered: contextvars.ContextVar[tuple[Graph, ...]] = contextvars.ContextVar("graphs", default=())


def current_graph() -> Graph | None:
    return next(reversed(_entered.get()), None)


class Graph:
    """Within `with graph:`, or given one of its tensors, ops add nodes to it."""

    def __init__(self, _handle: _native.Graph | None = None) -> None:
        self._handle = _handle or _native.Graph()

    def __enter__(self) -> Graph:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _entered.set(_entered.get()[:-1])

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


def _add(function: str, *inputs: Any, **attrs: Any) -> Tensor:
    # That module is built on this one.
    result: Tensor = getattr(importlib.import_module("graphrun.ops"), function)(*inputs, **attrs)
    return result


def _operator(function: str, reflected: bool = False) -> Callable[[Tensor, Any], Tensor]:
    def apply(tensor: Tensor, other: Any) -> Tensor:
        operands = (other, tensor) if reflected else (tensor, other)
        return _add(function, *operands)

    return apply


class Tensor:
    """An output of a node. `shape` is what is known before a run, with None for the unknown."""

    __array_ufunc__ = None  # So that `array * tensor` is ours to compute.

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph = graph
        self.name, self.dtype, self.shape = graph._handle.describe_tensor(name)

    @property
    def op(self) -> Operation:
        return Operation(self.graph, self.name.rpartition(":")[0])

    def __repr__(self) -> str:
        return f"<graphrun.Tensor {self.name!r} {self.dtype} {self.shape}>"

    __add__, __radd__ = _operator("add_v2"), _operator("add_v2", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("real_div"), _operator("real_div", True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", True)
    __matmul__, __rmatmul__ = _operator("batch_mat_mul_v2"), _operator("batch_mat_mul_v2", True)

    def __neg__(self) -> Tensor:
        return _add("neg", self)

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
        return _add("strided_slice", self, *columns, **attrs)
