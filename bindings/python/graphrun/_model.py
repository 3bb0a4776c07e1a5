"""Models that are ready to run."""

from __future__ import annotations

import copy
import functools
import numbers
import os
import re
import types
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from graphrun import _arguments, _native
from graphrun._arguments import Argument, PathLike, each, expect
from graphrun._graph import Graph, Operation, Tensor
from graphrun._loaded import Loaded, open_model, reopen
from graphrun._objects import SavedObject, signatures_of, variables_of
from graphrun._signatures import Signature
from graphrun._values import from_tensor, what_is
from graphrun._variables import Variable
from graphrun.errors import ArgumentError, InvalidArgumentError, NotFoundError

Precision = Literal["float32", "bfloat16", "int8"]


def _names(what: str, items: Any) -> list[str]:
    kinds = str | Tensor | Operation
    listed = [items] if isinstance(items, Tensor) else each(items)
    checked = (expect(what, item, kinds, "a name or a graphrun.Tensor") for item in listed)
    return [item if isinstance(item, str) else item.name for item in checked]


def _session_options(
    threads: int,
    optimize: bool,
    device: str,
    allow_tf32: bool,
    precision: Precision | None,
    as_of: str | None,
) -> dict[str, Any]:
    if not re.fullmatch(r"cpu|gpu(:\d+)?", str(device)):
        raise ArgumentError(f"device: expected 'cpu' or 'gpu', or 'gpu:N', found {what_is(device)}")
    if not 0 <= expect("threads", threads, numbers.Integral, "a whole number") < 2**31:
        raise ArgumentError(f"threads: expected a number from 0, found {threads}")
    if as_of is not None and not isinstance(as_of, str):
        raise ArgumentError("as_of must be a string, since 1.1 and 1.10 are one number")
    return {
        "threads": int(threads),
        "optimize": bool(optimize),
        "device": device,
        "allow_tf32": bool(allow_tf32),
        "precision": expect("precision", precision or "", str, "the name of a dtype"),
        "as_of": as_of or "",
        "check_numerics": False,
        "readable": [],
        "writable": [],
    }


class Model:
    """A graph with its variables. Any number of threads may call it at once.

    A SavedModel of TensorFlow 2 also has the attributes that it was saved with.
    """

    inputs: dict[str, Argument]
    outputs: dict[str, Argument]

    def __init__(
        self,
        graph: Graph,
        *,
        threads: int = 0,
        optimize: bool = True,
        device: str = "cpu",
        allow_tf32: bool = False,
        precision: Precision | None = None,
        as_of: str | None = None,
    ) -> None:
        """Runs the graph as it is now. `load` gives the model of a file."""
        expect("graph", graph, Graph, "a graphrun.Graph, as graphrun.load takes a path")
        options = _session_options(threads, optimize, device, allow_tf32, precision, as_of)
        self._adopt(Loaded(_native.Model(graph._handle, options), options))

    def _adopt(self, loaded: Loaded) -> Model:
        self._loaded, self._handle = loaded, loaded.handle
        self.inputs = _arguments.described(loaded.handle.inputs())
        self.outputs = _arguments.described(loaded.handle.outputs())
        return self

    @functools.cached_property
    def root(self) -> SavedObject:
        """The object that was saved, for those of its attributes that a Model's own would hide."""
        return SavedObject(self._loaded, 0, "")

    @functools.cached_property
    def signatures(self) -> Mapping[str, Signature]:
        return types.MappingProxyType(_Signatures(signatures_of(self._loaded)))

    @functools.cached_property
    def variables(self) -> list[Variable]:
        """The list that was saved under this name, or else all of them."""
        return self._saved_list("variables", variables_of(self._loaded))

    @functools.cached_property
    def trainable_variables(self) -> list[Variable]:
        trainable = [variable for variable in self.variables if variable.trainable]
        return self._saved_list("trainable_variables", trainable)

    def _saved_list(self, name: str, otherwise: list[Variable]) -> list[Variable]:
        saved = getattr(self.root, name, None)
        is_list = isinstance(saved, list) and all(isinstance(item, Variable) for item in saved)
        return list(saved or ()) if is_list else otherwise

    def __getattr__(self, name: str) -> Any:
        if name in ("_loaded", "root") or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.root, name)

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *dir(self.root)})

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Takes `inputs` by key or in one dict. Gives the one output, or a dict of several.

        An only input needs no key, nor do those of a saved function, which have its order. A model
        without a signature gives its likeliest output. Arguments that do not fit the signature go
        to the saved `__call__`, if there is one; it comes first where there are no signatures.
        """
        first, second = self._call_signature, self.root.__call__
        if not self.signatures and self._has_saved_call:
            first, second = second, first
        try:
            return first(*arguments, **keywords)
        except ArgumentError as error:
            if not self._has_saved_call:
                raise
            problem = error
        try:
            return second(*arguments, **keywords)
        except ArgumentError as error:
            raise ArgumentError(
                f"{problem}\nNor do they fit: {error}" if self.signatures else str(problem)
            ) from problem.__cause__

    @functools.cached_property
    def _has_saved_call(self) -> bool:
        return not self._loaded.options.get("signature") and "__call__" in dir(self.root)

    def _call_signature(self, /, *arguments: Any, **keywords: Any) -> Any:
        keys = list(self.outputs)[: None if self._handle.signature() else 1]
        if not keys:
            raise ArgumentError("the model has no outputs to choose from; use run")
        feeds = _arguments.by_key(
            "the model", list(self.inputs), arguments, keywords, has_order=self._handle.has_order()
        )
        for name in _names("an input", [key for key in feeds if key not in self.inputs]):
            try:
                self._handle.describe_feed(name)
            except NotFoundError:
                raise _arguments.unknown_input("the model", name, self.inputs) from None
        try:
            results = self.run(keys, feeds)
        except ArgumentError:
            raise
        except InvalidArgumentError as error:
            self._check_nothing_is_missing(feeds, str(error))
            raise
        return results[0] if len(keys) == 1 else dict(zip(keys, results, strict=True))

    def _check_nothing_is_missing(self, feeds: Mapping[Any, Any], message: str) -> None:
        """The runtime names nodes, and knows which inputs can be left out."""
        fed = {self._handle.describe_feed(name)[1] for name in _names("an input", feeds)}
        if missing := {
            key: wanted
            for key, wanted in self.inputs.items()
            if wanted.tensor not in fed and f"'{wanted.tensor.rpartition(':')[0]}'" in message
        }:
            raise _arguments.missing_inputs("the model", missing) from None

    def run(
        self,
        fetches: str | Tensor | Sequence[str | Tensor] = (),
        feeds: Mapping[Any, Any] | None = None,
        *,
        targets: Sequence[str | Operation] = (),
        timeout: float | None = None,
    ) -> Any:
        """Gives a value for one fetch, and a list for a list. Names are keys or tensors' names."""
        if isinstance(fetches, str | Tensor):
            return self.run([fetches], feeds, targets=targets, timeout=timeout)[0]
        feeds = {} if feeds is None else expect("feeds", feeds, Mapping, "a dict")
        expect("timeout", timeout, numbers.Real | None, "a number of seconds")
        names = _names("feeds", feeds)
        described = list(map(self._handle.describe_feed, names))
        values = [
            _arguments.converted(f"feed '{name}'", value, dtype)
            for name, value, (_, _, dtype, _) in zip(names, feeds.values(), described, strict=True)
        ]
        fetched, run = _names("fetches", fetches), _names("targets", targets)
        try:
            results = self._handle.run(
                names, values, fetched, run, timeout, _arguments.is_main_thread()
            )
        except InvalidArgumentError:
            # Only a placeholder insists on its shape, so this waits for the runtime's verdict.
            for name, value, (*_, shape) in zip(names, values, described, strict=True):
                try:
                    _arguments.check_shape(f"feed '{name}'", value.shape, shape)
                except ArgumentError as error:
                    raise error from None
            raise
        return list(map(from_tensor, results))

    def save(self, folder: PathLike) -> None:
        """Writes a SavedModel with the present variables to a new or empty folder.

        A SavedModel keeps its signatures, functions and assets. Any other model is frozen.
        """
        self._loaded.contents.save(os.fsencode(_arguments.path("folder", folder)))

    def graph(self) -> Graph:
        """A copy to query or extend."""
        return Graph(self._handle.graph())

    def with_graph(self, graph: Graph) -> Model:
        """A model that shares this one's variables, for a graph that extends this one's."""
        handle = self._handle.with_graph(expect("graph", graph, Graph, "a graphrun.Graph")._handle)
        loaded = Loaded(handle, self._loaded.options)
        loaded.folder = self._loaded.folder
        return _model_of(loaded)

    def __reduce__(self) -> tuple[Any, ...]:
        return _model_of, (self._loaded,)

    def __copy__(self) -> Model:
        return copy.deepcopy(self)


class _Signatures(dict[str, Signature]):
    def __missing__(self, name: str) -> Signature:
        raise KeyError(f"there is no signature {name!r}; the model has {list(self)}")


def _model_of(loaded: Loaded) -> Model:
    """Pickles name this function."""
    return Model.__new__(Model)._adopt(loaded)


def _unpickle(*arguments: Any) -> Model:
    """The pickles of 0.1.0 name this function."""
    return _model_of(reopen(*arguments))


def load(
    path: PathLike,
    *,
    signature: str = "",
    tags: str | Iterable[str] | None = None,
    checkpoint: PathLike | None = None,
    threads: int = 0,
    optimize: bool = True,
    device: str = "cpu",
    allow_tf32: bool = False,
    precision: Precision | None = None,
    as_of: str | None = None,
    check_numerics: bool = False,
    readable: Sequence[PathLike] = (),
    writable: Sequence[PathLike] = (),
) -> Model:
    """Loads a GraphDef, MetaGraph, checkpoint or SavedModel, and restores and initialises it.

    `threads` is 0 for one on each core. Besides its own files, the graph may touch only those in
    `readable` and `writable`, and in GRAPHRUN_ALLOW_READ and GRAPHRUN_ALLOW_WRITE.
    `precision` is by default that of GRAPHRUN_PRECISION, or else float32. `as_of` names the
    release of TensorFlow whose answers to give, such as "1.14" or "producer". With
    `check_numerics`, a run fails where it first makes a NaN or an infinity.
    """
    options = _session_options(threads, optimize, device, allow_tf32, precision, as_of) | {
        "check_numerics": bool(check_numerics),
        "signature": expect("signature", signature, str, "a name"),
        "tags": None if tags is None else [expect("tags", t, str, "a name") for t in each(tags)],
        "checkpoint": None if checkpoint is None else _arguments.path("checkpoint", checkpoint),
        "readable": [_arguments.path("readable", allowed) for allowed in each(readable)],
        "writable": [_arguments.path("writable", allowed) for allowed in each(writable)],
    }
    return _model_of(open_model(_arguments.path("path", path), options))
