"""Converts between Python's values and the runtime's tensors."""

import collections
import contextlib
import functools
import importlib
import numbers
import reprlib
from typing import Any

import numpy as np

from graphrun import _native
from graphrun._symbols import Symbol
from graphrun.errors import InvalidArgumentError, UnimplementedError

# TensorFlow's choices for Python's own numbers.
_NARROWED = {"float64": "float32", "int64": "int32"}


@functools.cache
def dtype_name(dtype: Any) -> str:
    if isinstance(dtype, str):
        return dtype
    return "string" if np.dtype(dtype).kind in "OSUT" else np.dtype(dtype).name


@functools.cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        importlib.import_module("ml_dtypes")  # It teaches NumPy the name.
    try:
        return np.dtype(name.removeprefix("q"))
    except TypeError:
        raise UnimplementedError(f"a tensor of {name} cannot be a NumPy array") from None


class _Value:
    """The base of the tuples that stand for registered types."""

    __slots__ = ()

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return _remake, (type(self).__name__, tuple(self))


def _remake(type_name: str, parts: tuple[Any, ...]) -> Any:
    return custom_type(type_name)(*parts)


@functools.cache
def custom_type(name: str) -> Any:
    """The named tuple that stands for a type which a plugin has registered."""
    make_tuple: Any = collections.namedtuple
    parts = make_tuple("Parts", _native.parts_of_type(name), rename=True)
    return type(name, (_Value, parts), {"__slots__": ()})


def is_custom(value: Any) -> bool:
    return isinstance(value, _Value)


def _join(value: Any, type_name: str) -> _native.Tensor:
    dtypes = _native.parts_of_type(type_name).values()
    if not isinstance(value, tuple) or len(value) != len(dtypes):
        raise InvalidArgumentError(f"a {type_name} is a tuple of {len(dtypes)} arrays")
    return _native.join(type_name, list(map(to_tensor, value, dtypes)))


def what_is(value: Any) -> str:
    """For a message that says what was found."""
    if isinstance(value, Symbol):
        return f"the tensor '{value.name}' of a graph, which has no value"
    if value is None or isinstance(value, str | bytes | numbers.Number):
        return reprlib.repr(value)
    return f"an object of type {type(value).__name__}"


def imported(value: Any) -> Any:
    """A NumPy array of a DLPack object. Any other value stays as it is."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return value
    # Its owner's own conversion comes first: DLPack has no strings, and asking TensorFlow for some
    # ends the process. Each library has errors of its own.
    with contextlib.suppress(Exception):
        return np.asarray(value.__array__())
    try:
        return np.from_dlpack(value)
    except Exception as error:
        raise InvalidArgumentError(
            f"cannot take this {type(value).__name__} by DLPack: {error}"
        ) from error


def _as_array(value: Any, dtype: str | None) -> Any:
    try:
        array = np.asarray(value)
    except ValueError as error:
        uneven = "inhomogeneous" in str(error)
        raise InvalidArgumentError("its rows differ in length" if uneven else str(error)) from None
    if array.dtype != object or dtype == "string":
        return array
    if dtype is None and all(isinstance(element, str | bytes) for element in array.flat):
        return array
    for element in array.flat:
        if not isinstance(element, numbers.Number | np.bool_):
            raise InvalidArgumentError(f"expected {dtype or 'numbers'}, found {what_is(element)}")
    array = np.array(array.tolist()).reshape(array.shape)
    if array.dtype == object:
        raise InvalidArgumentError(f"a value does not fit in {dtype or 'any dtype'}")
    return array


def _encoded(element: Any) -> bytes:
    if not isinstance(element, str | bytes):
        raise InvalidArgumentError(f"expected a string, found {what_is(element)}")
    return element.encode() if isinstance(element, str) else bytes(element)


def _converted(array: Any, dtype: str) -> Any:
    """Floats may be rounded, but no other value may change."""
    wanted = numpy_dtype(dtype)
    kinds = {"b": "b", "i": "biu", "u": "biu", "c": "biufcV"}.get(wanted.kind, "biufV")
    if array.size and array.dtype.kind not in kinds:
        raise InvalidArgumentError(f"expected {dtype}, found {dtype_name(array.dtype)}")
    result = array.astype(wanted)
    if wanted.kind in "iu" and not np.array_equal(result, array):
        raise InvalidArgumentError(f"a value does not fit in {dtype}")
    return result


def to_tensor(value: Any, dtype: str | None = None, type_name: str = "") -> _native.Tensor:
    """A C-contiguous array of the right dtype is lent rather than copied."""
    if is_custom(value) or type_name:
        return _join(value, type(value).__name__ if is_custom(value) else type_name)
    if dtype == "variant":
        raise InvalidArgumentError("expected a value of a registered type; see custom_type")
    value = imported(value)
    array = _as_array(value, dtype)
    if dtype is None:
        dtype = dtype_name(array.dtype)
        if not hasattr(value, "dtype") and (dtype != "int64" or np.all(np.abs(array) < 2**31)):
            dtype = _NARROWED.get(dtype, dtype)
    if dtype == "string":
        elements = np.asarray(value, dtype=object).flat
        return _native.strings(array.shape, list(map(_encoded, elements)))
    if array.dtype != numpy_dtype(dtype):
        array = _converted(array, dtype)
    if not (array.flags.c_contiguous and array.flags.aligned):
        array = array.copy()
    return _native.lend(dtype, array.shape, array.__array_interface__["data"][0], array)


class _Memory:
    """Lets an array own a tensor's elements."""

    def __init__(self, tensor: _native.Tensor, item_size: int) -> None:
        self.tensor = tensor
        self.__array_interface__ = {
            "version": 3,
            "shape": tensor.shape,
            "typestr": f"|V{item_size}",
            "data": (tensor.writable_address(), False),
        }


def from_tensor(tensor: _native.Tensor) -> Any:
    if tensor.dtype == "variant":
        type_name, parts = tensor.split()
        return custom_type(type_name)(*map(from_tensor, parts))
    if tensor.dtype == "string":
        return np.array(tensor.strings(), dtype=object).reshape(tensor.shape)
    dtype = numpy_dtype(tensor.dtype)
    if 0 in tensor.shape:
        return np.empty(tensor.shape, dtype)
    return np.asarray(_Memory(tensor, dtype.itemsize)).view(dtype)


def from_attr(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(from_attr, value))
    return from_tensor(value) if isinstance(value, _native.Tensor) else value
