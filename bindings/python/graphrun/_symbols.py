"""What the function of an op knows of graphs, whose operators in turn call such functions."""

from __future__ import annotations

import abc
import contextvars
from typing import Any, TypeVar

from graphrun import _native

_entered: contextvars.ContextVar[tuple[Scope, ...]] = contextvars.ContextVar("graphs", default=())
_Self = TypeVar("_Self", bound="Scope")


def current_graph() -> Scope | None:
    return next(reversed(_entered.get()), None)


class Scope(abc.ABC):
    """The base of `Graph`: where ops add their nodes."""

    _handle: _native.Graph

    def __enter__(self: _Self) -> _Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _entered.set(_entered.get()[:-1])

    @abc.abstractmethod
    def tensor(self, name: str) -> Symbol: ...

    @abc.abstractmethod
    def operation(self, name: str) -> Any: ...


class Symbol:
    """The base of `Tensor`: an operand that names a tensor of a graph."""

    graph: Scope
    name: str
    dtype: str
