"""The graph and the state that a model shares with its signatures, functions and variables."""

from __future__ import annotations

import functools
import tempfile
import threading
import warnings
import weakref
from pathlib import Path
from typing import Any

from graphrun import _native, _plugins
from graphrun._arguments import is_main_thread
from graphrun._pickling import Files, State, move_assets


class Loaded:
    """It holds none of those who share it, so the weights are freed with the last of them."""

    def __init__(
        self,
        handle: _native.Model,
        options: dict[str, Any],
        files: Files | None = None,
        contents: _native.Contents | None = None,
    ) -> None:
        self.handle, self.options, self.files, self._contents = handle, options, files, contents
        self.folder: tempfile.TemporaryDirectory[str] | None = None  # Of one that was unpickled.
        self.made: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()
        self.lock = threading.RLock()

    @functools.cached_property
    def contents(self) -> _native.Contents:
        return self._contents or self.handle.contents()

    @functools.cached_property
    def objects(self) -> list[tuple[str, list[tuple[str, int]], str, str, bool]]:
        return self.contents.objects()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle has the graph, the assets and the present state, and names the plugins."""
        if self.files is None:
            raise TypeError("only a loaded model can be pickled; save the graph, and load that")
        options = self.options | {"checkpoint": None}
        saved = self.handle.state(), self.files.asset_folder
        return reopen, (dict(_plugins.loaded), self.files.read(), self.files.name, options, saved)


def open_model(path: str, options: dict[str, Any], state: State | None = None) -> Loaded:
    handle, contents, file, has_assets, messages = _native.load(
        path, options, state, is_main_thread()
    )
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return Loaded(handle, options, Files(file, has_assets), contents)


def reopen(
    plugins: dict[str, str | None],
    contents: dict[str, bytes],
    name: str,
    options: dict[str, Any],
    saved: tuple[State, str] | None = None,
) -> Loaded:
    """Pickles name this function. Those of 0.1.0 have a checkpoint in place of `saved`.

    They lack the later options too.
    """
    _plugins.load_again(plugins)
    folder = tempfile.TemporaryDirectory(prefix="graphrun-")
    for relative, content in contents.items():
        Path(folder.name, relative).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, relative).write_bytes(content)
    checkpoint = options["checkpoint"] and f"{folder.name}/checkpoint/{options['checkpoint']}"
    state = move_assets(*saved, f"{folder.name}/model/assets/") if saved else None
    defaults = {"precision": "", "as_of": "", "check_numerics": False, "allow_tf32": False}
    options = defaults | options | {"checkpoint": checkpoint}
    loaded = open_model(f"{folder.name}/model/{name}", options, state)
    loaded.folder = folder
    return loaded
