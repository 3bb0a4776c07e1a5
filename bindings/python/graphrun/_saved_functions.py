"""The tf.functions that a SavedModel holds."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

from graphrun import _native
from graphrun._arguments import is_main_thread
from graphrun._loaded import Loaded
from graphrun._structures import Spec, decode, flatten, has_tensors, pack
from graphrun._values import from_tensor
from graphrun.errors import ArgumentError, DataLossError, FailedPreconditionError

_Parameter = inspect.Parameter
_MOST_LISTED = 8


class _Trace(NamedTuple):
    arguments: dict[str, Any]  # By the names of parameters, in the order in which it takes them.
    results: Any

    def __str__(self) -> str:
        return ", ".join(
            f"{name}: {spec!r}" if has_tensors(spec) else f"{name}={spec!r}"
            for name, spec in self.arguments.items()
        )


def _parameters(spec: Any, is_method: bool) -> Iterator[_Parameter]:
    """`spec` has the fields of inspect.FullArgSpec."""
    defaults = dict(zip(reversed(spec.args), reversed(spec.defaults or ()), strict=False))
    defaults |= spec.kwonlydefaults or {}
    for kind, names in [
        (_Parameter.POSITIONAL_OR_KEYWORD, spec.args[is_method:]),
        (_Parameter.VAR_POSITIONAL, filter(None, [spec.varargs])),
        (_Parameter.KEYWORD_ONLY, spec.kwonlyargs or ()),
        (_Parameter.VAR_KEYWORD, filter(None, [spec.varkw])),
    ]:
        for name in names:
            yield _Parameter(name, kind, default=defaults.get(name, _Parameter.empty))


def _by_name(signature: inspect.Signature, arguments: Any, keywords: Any) -> dict[str, Any]:
    """Those of *args are named by their position."""
    names = [p.name for p in signature.parameters.values() if p.kind == p.POSITIONAL_OR_KEYWORD]
    names += (f"args[{position}]" for position in range(len(arguments) - len(names)))
    return dict(zip(names, arguments, strict=False)) | dict(sorted(keywords.items()))


class _Definition(NamedTuple):
    signature: inspect.Signature
    traces: list[_Trace]
    is_concrete: bool

    @staticmethod
    def of(described: Any) -> _Definition:
        encoded_spec, is_method, encoded_traces, is_concrete, keywords = described
        spec = decode(encoded_spec)
        traced = [(decode(given), decode(results)) for given, results in encoded_traces]
        # A concrete function that is old, or cut from a graph, has only the names of its tensors.
        if spec is None or any(given is None for given, _ in traced):
            kind = _Parameter.POSITIONAL_OR_KEYWORD
            signature = inspect.Signature([_Parameter(name, kind) for name in keywords])
            flat = dict.fromkeys(keywords, Spec("tensor", "invalid"))
            return _Definition(signature, [_Trace(flat, results) for _, results in traced], True)
        signature = inspect.Signature(list(_parameters(spec, is_method)))
        traces = [_Trace(_by_name(signature, *given), results) for given, results in traced]
        return _Definition(signature, traces, is_concrete)


class SavedFunction:
    """Takes and gives what the tf.function did, with arrays in place of tensors.

    It has a trace for each kind of arguments that it met before it was saved, and runs the one
    that fits.
    """

    def __init__(self, loaded: Loaded, position: int, name: str) -> None:
        self._loaded, self._position, self.name = loaded, position, name
        self._calls: dict[int, _native.Call] = {}

    @functools.cached_property
    def _definition(self) -> _Definition:
        try:
            return _Definition.of(self._loaded.contents.function(self._position))
        except (AttributeError, TypeError, ValueError) as error:
            raise DataLossError(f"the description of '{self.name}' is malformed") from error

    @property
    def __signature__(self) -> inspect.Signature:
        return self._definition.signature

    def _match(self, trace: _Trace, given: dict[str, Any]) -> tuple[list[_native.Tensor], int]:
        signature, _, is_concrete = self._definition
        defaults = {p.name: p.default for p in signature.parameters.values()}
        for name, value in given.items():
            if name in trace.arguments:
                continue
            if defaults.get(name, _Parameter.empty) is _Parameter.empty:
                raise ArgumentError(f"it was saved without '{name}'")
            flatten(defaults[name], value, name)
        tensors, conversions = [], 0
        for name, spec in trace.arguments.items():
            if name not in given and is_concrete and not has_tensors(spec):
                continue
            value = given.get(name, defaults.get(name, _Parameter.empty))
            if value is _Parameter.empty:
                raise ArgumentError(f"it was given no '{name}'")
            some, converted = flatten(spec, value, name)
            tensors += some
            conversions += converted
        return tensors, conversions

    def _choose(self, given: dict[str, Any]) -> tuple[int, list[_native.Tensor]]:
        """The first of the traces that convert the fewest values."""
        traces = self._definition.traces
        if not traces:
            raise FailedPreconditionError(
                f"'{self.name}' was saved before it was ever called, so the file has no graph of it"
            )
        fitting, problems = [], []
        for index, trace in enumerate(traces):
            try:
                tensors, conversions = self._match(trace, given)
            except ArgumentError as error:
                problems.append(f"{self.name}({trace}): {error}")
                continue
            if conversions == 0:
                return index, tensors
            fitting.append((conversions, index, tensors))
        if fitting:
            return min(fitting)[1:]
        if len(problems) > 1:
            problems = [f"none of the {len(traces)} traces fits:", *problems[:_MOST_LISTED]]
        raise ArgumentError("\n  ".join(problems))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        signature, traces, _ = self._definition
        try:
            signature.bind_partial(*arguments, **keywords)
        except TypeError as error:
            raise ArgumentError(f"{self.name}{signature}: {error}") from None
        index, tensors = self._choose(_by_name(signature, arguments, keywords))
        if index not in self._calls:
            self._calls[index] = self._loaded.contents.trace(self._position, index, self.name)
        results = self._calls[index].run(tensors, is_main_thread())
        try:
            return pack(traces[index].results, map(from_tensor, results))
        except StopIteration:
            raise DataLossError(f"'{self.name}' gives fewer tensors than it describes") from None

    def __repr__(self) -> str:
        traces = " or ".join(f"({trace})" for trace in self._definition.traces)
        return f"<graphrun.SavedFunction {self.name}{traces}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedFunction, (self._loaded, self._position, self.name)
