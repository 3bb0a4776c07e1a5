"""The nested arguments and results of saved functions."""

from __future__ import annotations

import collections
import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphrun import _native
from graphrun._arguments import Shape, check_shape, converted, shape_text
from graphrun._values import from_tensor, what_is
from graphrun.errors import ArgumentError, UnimplementedError


class SparseTensor(NamedTuple):
    indices: Any
    values: Any
    dense_shape: Any


class RaggedTensor(NamedTuple):
    flat_values: Any
    nested_row_splits: tuple[Any, ...]  # From the outside in.

    def to_list(self) -> list[Any]:
        rows: list[Any] = np.asarray(self.flat_values).tolist()
        for splits in reversed(self.nested_row_splits):
            rows = [rows[start:end] for start, end in itertools.pairwise(splits)]
        return rows


@dataclass(frozen=True)
class Spec:
    """Where a trace has a tensor, or a value that is made of several."""

    kind: str  # "tensor", "sparse" or "ragged", or else the name of a class that is not supported.
    dtype: str = ""
    shape: Shape = None
    ragged_rank: int = 0
    splits_dtype: str = "int64"

    def __repr__(self) -> str:
        kind = "" if self.kind == "tensor" else self.kind
        return f"{kind} {self.dtype} {shape_text(self.shape)}".strip() if self.dtype else kind


@functools.cache
def _tuple_class(name: str, fields: tuple[str, ...]) -> Any:
    make_tuple: Any = collections.namedtuple
    made = make_tuple(name if name.isidentifier() else "Result", fields, rename=True)
    made.__reduce__ = lambda items: (named_tuple, (name, fields, tuple(items)))
    return made


def named_tuple(name: str, fields: tuple[str, ...], items: tuple[Any, ...]) -> Any:
    """Pickles name this function."""
    return _tuple_class(name, fields)(*items)


def decode(encoded: Any) -> Any:
    """A Python value with a `Spec` for each tensor. native/contents.cc has the encoding."""
    kind, contents, keys, parts = encoded
    items = list(map(decode, parts))
    match kind, items:
        case "plain", _:
            return contents
        case "constant", _:
            return from_tensor(contents)
        case "dtype" | "shape", _:
            return contents[kind == "shape"]
        case "tensor", _:
            return Spec(kind, *contents)
        case "list" | "tuple", _:
            return items if kind == "list" else tuple(items)
        case "dict", _:
            return dict(zip(keys, items, strict=True))
        case "namedtuple", _:
            return named_tuple(contents, tuple(keys), tuple(items))
        case "sparse", [shape, str(dtype)]:
            return Spec(kind, dtype, shape)
        case "ragged", [shape, str(dtype), int(rank), str(splits_dtype)]:
            return Spec(kind, dtype, shape, rank, splits_dtype)
    return Spec(contents or "composite")


def _unsupported(spec: Spec) -> UnimplementedError:
    return UnimplementedError(f"a saved function cannot take or give a {spec.kind} here")


def _sparse_parts(spec: Spec, value: Any, what: str) -> list[_native.Tensor]:
    if not all(hasattr(value, part) for part in SparseTensor._fields):
        raise ArgumentError(f"{what}: expected a graphrun.SparseTensor, found {what_is(value)}")
    dtypes = zip(SparseTensor._fields, ["int64", spec.dtype, "int64"], strict=True)
    parts = [converted(f"{what}.{name}", getattr(value, name), dtype) for name, dtype in dtypes]
    check_shape(what, tuple(np.ravel(from_tensor(parts[2])).tolist()), spec.shape)
    return parts


def _ragged_parts(spec: Spec, value: Any, what: str) -> list[_native.Tensor]:
    if hasattr(value, "nested_row_splits"):
        values, splits = value.flat_values, list(value.nested_row_splits)
    else:
        values, splits = value, []
        try:
            while len(splits) < spec.ragged_rank:
                if any(isinstance(row, str | bytes) for row in values):
                    raise TypeError
                splits.append([0, *itertools.accumulate(map(len, values))])
                values = [item for row in values for item in row]
        except TypeError:
            raise ArgumentError(
                f"{what}: expected lists within lists, {spec.ragged_rank + 1} deep"
            ) from None
    if len(splits) != spec.ragged_rank:
        raise ArgumentError(
            f"{what}: expected the ragged rank {spec.ragged_rank}, found {len(splits)}"
        )
    return [
        converted(what, values, spec.dtype),
        *(converted(what, level, spec.splits_dtype) for level in splits),
    ]


def _leaves(spec: Any, value: Any, what: str) -> Iterator[tuple[Any, Any, str]]:
    """In the order in which a function takes them: a dict's are sorted by key."""
    if isinstance(spec, dict):
        if not isinstance(value, Mapping) or set(value) != set(spec):
            found = f"the keys {list(value)}" if isinstance(value, Mapping) else what_is(value)
            raise ArgumentError(f"{what}: expected a dict of {sorted(spec)}, found {found}")
        for key in sorted(spec):
            yield from _leaves(spec[key], value[key], f"{what}[{key!r}]")
    elif isinstance(spec, list | tuple):
        if not isinstance(value, list | tuple) or len(value) != len(spec):
            found = str(len(value)) if isinstance(value, list | tuple) else what_is(value)
            raise ArgumentError(f"{what}: expected a list of {len(spec)} items, found {found}")
        for position, pair in enumerate(zip(spec, value, strict=True)):
            yield from _leaves(*pair, f"{what}[{position}]")
    else:
        yield spec, value, what


def _is_constant(traced: Any, value: Any) -> bool:
    if traced is None or isinstance(traced, str):
        return isinstance(value, type(traced)) and traced == value
    return bool(np.array_equal(traced, value))


def flatten(spec: Any, value: Any, what: str) -> tuple[list[_native.Tensor], int]:
    """The tensors of an argument that fits `spec`, and how many had another dtype of their own."""
    tensors, conversions = [], 0
    for leaf, given, path in _leaves(spec, value, what):
        if not isinstance(leaf, Spec):
            if not _is_constant(leaf, given):
                raise ArgumentError(f"{path}: expected {leaf!r}, found {what_is(given)}")
        elif leaf.kind == "tensor":
            tensors.append(converted(path, given, leaf.dtype))
            check_shape(path, tensors[-1].shape, leaf.shape)
            conversions += _is_converted(given, leaf.dtype)
        elif leaf.kind in ("sparse", "ragged"):
            tensors += (_sparse_parts if leaf.kind == "sparse" else _ragged_parts)(
                leaf, given, path
            )
        else:
            raise ArgumentError(f"{path}: {_unsupported(leaf)}")
    return tensors, conversions


def _is_converted(value: Any, dtype: str) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return dtype != "string" and value.dtype.name != dtype
    return converted("", value, "invalid").dtype != dtype


def has_tensors(spec: Any) -> bool:
    return any(isinstance(leaf, Spec) for leaf, _, _ in _leaves(spec, spec, ""))


def pack(spec: Any, values: Iterator[Any]) -> Any:
    """The result that has the structure of `spec`, and these values for its tensors."""
    if isinstance(spec, dict):
        packed = {key: pack(spec[key], values) for key in sorted(spec)}
        return {key: packed[key] for key in spec}
    if isinstance(spec, list | tuple):
        items = [pack(item, values) for item in spec]
        return getattr(type(spec), "_make", type(spec))(items)
    if not isinstance(spec, Spec):
        return spec
    if spec.kind == "tensor":
        return next(values)
    if spec.kind == "sparse":
        return SparseTensor(next(values), next(values), next(values))
    if spec.kind == "ragged":
        return RaggedTensor(next(values), tuple(itertools.islice(values, spec.ragged_rank)))
    raise _unsupported(spec)
