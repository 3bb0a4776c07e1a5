"""Converts the arguments of a call, and says what is wrong with those that do not fit."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from graphrun import _native
from graphrun._values import to_tensor, what_is
from graphrun.errors import ArgumentError, InvalidArgumentError

PathLike = str | os.PathLike[str]
Shape = tuple[int | None, ...] | None


class Argument(NamedTuple):
    tensor: str
    dtype: str
    shape: Shape


def expect(name: str, value: Any, kinds: Any, expected: str) -> Any:
    if not isinstance(value, kinds):
        raise ArgumentError(f"{name}: expected {expected}, found {what_is(value)}")
    return value


def each(value: Any) -> list[Any]:
    """One name or path stands for a list of it."""
    is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def path(name: str, value: Any) -> str:
    """Absolute, so that it outlasts a change of the working directory."""
    text = os.fsdecode(expect(name, value, str | bytes | os.PathLike, "a path"))
    return text if os.path.isabs(text) or not text else os.path.join(os.getcwd(), text)


def described(rows: Sequence[Any]) -> dict[str, Argument]:
    return {row[0]: Argument(*row[1:]) for row in rows}


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def shape_text(shape: Shape) -> str:
    """As the runtime's own messages have it."""
    if shape is None:
        return "of any shape"
    return f"[{','.join('?' if size is None else str(size) for size in shape)}]"


def converted(what: str, value: Any, dtype: str) -> _native.Tensor:
    try:
        return to_tensor(value, None if dtype == "invalid" else dtype)
    except InvalidArgumentError as error:
        raise ArgumentError(f"{what}: {error}") from error.__cause__


def _fits(found: tuple[int, ...], wanted: Shape) -> bool:
    return wanted is None or (
        len(found) == len(wanted)
        and all(size in (None, other) for size, other in zip(wanted, found, strict=True))
    )


def check_shape(what: str, found: tuple[int, ...], wanted: Shape) -> None:
    if _fits(found, wanted):
        return
    lacks_batch = wanted is not None and wanted[:1] == (None,) and _fits((1, *found), wanted)
    raise ArgumentError(
        f"{what}: expected the shape {shape_text(wanted)}, found {shape_text(found)}"
        + ("; put one example in a batch of its own, as [x]" if lacks_batch else "")
    )


def by_key(
    owner: str,
    keys: Sequence[str],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
    *,
    has_order: bool = False,
) -> dict[Any, Any]:
    """The values of a call of a signature. One dict may stand for keywords."""
    if len(arguments) == 1 and isinstance(arguments[0], Mapping):
        given = dict(arguments[0])
    elif arguments and len(keys) > 1 and not has_order:
        raise ArgumentError(
            f"{owner}'s inputs are {list(keys)}, which have no order; give each by its key"
        )
    elif len(arguments) > len(keys):
        raise ArgumentError(f"{owner}'s inputs are {list(keys)}, but {len(arguments)} were given")
    else:
        given = dict(zip(keys, arguments, strict=False))
    if twice := [key for key in keywords if key in given]:
        raise ArgumentError(f"{owner} was given the input '{twice[0]}' twice")
    return given | keywords


def unknown_input(owner: str, key: Any, inputs: Mapping[str, Argument]) -> ArgumentError:
    return ArgumentError(f"{owner} has no input {key!r}; its inputs are {list(inputs)}")


def missing_inputs(owner: str, missing: Mapping[str, Argument]) -> ArgumentError:
    listed = (f"'{key}' ({one.dtype} {shape_text(one.shape)})" for key, one in missing.items())
    return ArgumentError(f"{owner} was given no {' and no '.join(listed)}")
