"""The variables of a model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrun import _native
from graphrun._arguments import check_shape, converted, shape_text
from graphrun._loaded import Loaded
from graphrun._values import from_tensor


def _operator(name: str) -> Callable[..., Any]:
    return lambda variable, *others: getattr(variable.numpy(), name)(*others)


class Variable:
    """All signatures and functions of its model see what is assigned to it.

    In arithmetic and as an argument, it stands for its present value.
    """

    def __init__(self, loaded: Loaded, node: str, name: str, trainable: bool) -> None:
        self._loaded, self._node = loaded, node
        self.name, self.trainable = name, trainable
        self.dtype, self.shape = loaded.contents.describe_variable(node)

    def numpy(self) -> NDArray[Any]:
        """A copy of its value."""
        value: NDArray[Any] = from_tensor(self._loaded.contents.read(self._node))
        return value

    read_value = value = numpy

    def assign(self, value: Any) -> Variable:
        self._loaded.contents.assign(self._node, self._fitted(value))
        return self

    def assign_add(self, delta: Any) -> Variable:
        with self._loaded.lock:
            return self.assign(self.numpy() + from_tensor(self._fitted(delta)))

    def assign_sub(self, delta: Any) -> Variable:
        with self._loaded.lock:
            return self.assign(self.numpy() - from_tensor(self._fitted(delta)))

    def _fitted(self, value: Any) -> _native.Tensor:
        what = f"variable '{self.name}'"
        tensor = converted(what, value, self.dtype)
        check_shape(what, tensor.shape, self.shape)
        return tensor

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<graphrun.Variable {self.name!r} {self.dtype} {shape_text(self.shape)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return variable_at, (self._loaded, self._node, self.name, self.trainable)

    __add__, __radd__ = _operator("__add__"), _operator("__radd__")
    __sub__, __rsub__ = _operator("__sub__"), _operator("__rsub__")
    __mul__, __rmul__ = _operator("__mul__"), _operator("__rmul__")
    __truediv__, __rtruediv__ = _operator("__truediv__"), _operator("__rtruediv__")
    __matmul__, __rmatmul__ = _operator("__matmul__"), _operator("__rmatmul__")
    __pow__, __neg__, __abs__ = _operator("__pow__"), _operator("__neg__"), _operator("__abs__")
    __int__, __float__, __bool__ = map(_operator, ["__int__", "__float__", "__bool__"])
    __getitem__ = _operator("__getitem__")


def variable_at(loaded: Loaded, node: str, name: str, trainable: bool) -> Variable:
    """One for each node: Keras 3 may save a variable as two objects. Pickles name this function."""
    with loaded.lock:
        variable: Variable = loaded.made.setdefault(node, Variable(loaded, node, name, trainable))
        return variable
