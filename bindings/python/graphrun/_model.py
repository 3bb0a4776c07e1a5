"""Models that are ready to run."""

from __future__ import annotations

import os
import tempfile
import threading
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from graphrun import _native, _plugins
from graphrun._graph import Graph, Operation, Tensor
from graphrun._pickling import Files, State, move_assets
from graphrun._values import from_tensor, to_tensor
from graphrun.errors import InvalidArgumentError

PathLike = str | os.PathLike[str]


class Argument(NamedTuple):
    tensor: str
    dtype: str
    shape: tuple[int | None, ...] | None


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


Precision = Literal["float32", "bfloat16", "int8"]


def _name_of(item: str | Tensor | Operation) -> str:
    return item if isinstance(item, str) else item.name


def _session_options(
    threads: int, optimize: bool, device: str, precision: Precision | None, as_of: str | None
) -> dict[str, Any]:
    if device not in ("cpu", "gpu") or threads < 0:
        raise InvalidArgumentError("device must be 'cpu' or 'gpu', and threads not negative")
    if as_of is not None and not isinstance(as_of, str):
        raise InvalidArgumentError("as_of must be a string, since 1.1 and 1.10 are one number")
    return {
        "threads": threads,
        "optimize": optimize,
        "device": device,
        "precision": precision or "",
        "as_of": as_of or "",
        "readable": [],
        "writable": [],
    }


class Model:
    """A graph with its variables. Any number of threads may call it at once."""

    inputs: dict[str, Argument]
    outputs: dict[str, Argument]

    def __init__(
        self,
        graph: Graph,
        *,
        threads: int = 0,
        optimize: bool = True,
        device: Literal["cpu", "gpu"] = "cpu",
        precision: Precision | None = None,
        as_of: str | None = None,
    ) -> None:
        """Runs the graph as it is now. `load` gives the model of a file."""
        options = _session_options(threads, optimize, device, precision, as_of)
        self._adopt(_native.Model(graph._handle, options), options, None)

    def _adopt(self, handle: _native.Model, options: dict[str, Any], files: Files | None) -> Model:
        self._handle, self._options, self._files = handle, options, files
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self.inputs = {row[0]: Argument(*row[1:]) for row in handle.inputs()}
        self.outputs = {row[0]: Argument(*row[1:]) for row in handle.outputs()}
        return self

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Takes `inputs` by key. Gives the one output, or a dict of several.

        An only input needs no key, nor do those of a saved function, which have its order. A model
        without a signature gives its likeliest output.
        """
        if arguments and len(self.inputs) > 1 and not self._handle.has_order():
            raise TypeError(
                f"the model's inputs are {list(self.inputs)}, which have no order; "
                "give each by its key"
            )
        if len(arguments) > len(self.inputs):
            raise TypeError(
                f"the model's inputs are {list(self.inputs)}, but {len(arguments)} were given"
            )
        keys = list(self.outputs)[: None if self._handle.signature() else 1]
        if not keys:
            raise TypeError("the model has no outputs to choose from; use run")
        results = self.run(
            keys, dict(**dict(zip(self.inputs, arguments, strict=False)), **keywords)
        )
        return results[0] if len(keys) == 1 else dict(zip(keys, results, strict=True))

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
        names = list(map(_name_of, feeds or {}))
        values = list(map(self._feed, names, (feeds or {}).values()))
        results = self._handle.run(
            names,
            values,
            list(map(_name_of, fetches)),
            list(map(_name_of, targets)),
            timeout,
            _is_main_thread(),
        )
        return list(map(from_tensor, results))

    def _feed(self, name: str, value: Any) -> _native.Tensor:
        dtype = self._handle.describe_feed(name)[2]
        try:
            return to_tensor(value, None if dtype == "invalid" else dtype)
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"feed '{name}': {error}") from None

    def graph(self) -> Graph:
        """A copy to query or extend."""
        return Graph(self._handle.graph())

    def with_graph(self, graph: Graph) -> Model:
        """A model that shares this one's variables, for a graph that extends this one's."""
        model = Model.__new__(Model)._adopt(
            self._handle.with_graph(graph._handle), self._options, None
        )
        model._folder = self._folder
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle has the model's graph, assets and present state, and names the plugins."""
        if self._files is None:
            raise TypeError("only a loaded model can be pickled; save the graph, and load that")
        options = self._options | {"checkpoint": None}
        saved = self._handle.state(), self._files.asset_folder
        return _unpickle, (
            dict(_plugins.loaded),
            self._files.read(),
            self._files.name,
            options,
            saved,
        )


def _unpickle(
    plugins: dict[str, str | None],
    contents: dict[str, bytes],
    name: str,
    options: dict[str, Any],
    saved: tuple[State, str] | None = None,
) -> Model:
    """Pickles name this function. Those of 0.1.0 have a checkpoint in place of `saved`.

    They have no `precision` or `as_of` either.
    """
    _plugins.load_again(plugins)
    folder = tempfile.TemporaryDirectory(prefix="graphrun-")
    for relative, content in contents.items():
        Path(folder.name, relative).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, relative).write_bytes(content)
    checkpoint = options["checkpoint"] and f"{folder.name}/checkpoint/{options['checkpoint']}"
    state = move_assets(*saved, f"{folder.name}/model/assets/") if saved else None
    options = {"precision": "", "as_of": ""} | options | {"checkpoint": checkpoint}
    model = _load(f"{folder.name}/model/{name}", options, state)
    model._folder = folder
    return model


def _load(path: str, options: dict[str, Any], state: State | None = None) -> Model:
    handle, file, has_assets, messages = _native.load(path, options, state, _is_main_thread())
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return Model.__new__(Model)._adopt(handle, options, Files(file, has_assets))


def load(
    path: PathLike,
    *,
    signature: str = "",
    tags: Sequence[str] | None = None,
    checkpoint: PathLike | None = None,
    threads: int = 0,
    optimize: bool = True,
    device: Literal["cpu", "gpu"] = "cpu",
    precision: Precision | None = None,
    as_of: str | None = None,
    readable: Sequence[PathLike] = (),
    writable: Sequence[PathLike] = (),
) -> Model:
    """Loads a GraphDef, MetaGraph, checkpoint or SavedModel, and restores and initialises it.

    `threads` is 0 for one on each core. Besides its own files, the graph may touch only those in
    `readable` and `writable`, and in GRAPHRUN_ALLOW_READ and GRAPHRUN_ALLOW_WRITE.
    `precision` is by default that of GRAPHRUN_PRECISION, or else float32. `as_of` names the
    release of TensorFlow whose answers to give, such as "1.14" or "producer".
    """
    options = _session_options(threads, optimize, device, precision, as_of) | {
        "signature": signature,
        "tags": tags,
        "checkpoint": None if checkpoint is None else os.fspath(checkpoint),
        "readable": [os.fspath(allowed) for allowed in readable],
        "writable": [os.fspath(allowed) for allowed in writable],
    }
    return _load(os.fspath(path), options)
