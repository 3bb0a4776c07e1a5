"""The files and the state that a model's pickle holds."""

import os
from pathlib import Path
from typing import Any

from graphrun.errors import FailedPreconditionError

# native/state.cc has the layout.
State = dict[tuple[bytes, bytes, bytes], list[Any]]


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class Files:
    """The graph's file and the assets of a model that has just been loaded."""

    def __init__(self, path: str, has_assets: bool) -> None:
        self.name = os.path.basename(path)
        # As the graph is told it, which may be relative.
        self.asset_folder = os.path.join(os.path.dirname(path) or ".", "assets/")
        self._folder = Path(path).absolute().parent
        assets = (self._folder / "assets").rglob("*") if has_assets else ()
        files = [self._folder / self.name, *assets]
        self._versions = {file: _version(file.stat()) for file in files if file.is_file()}

    def read(self) -> dict[str, bytes]:
        """Their contents, by their paths in the folder of an unpickled model."""
        if self._folder / self.name not in self._versions:
            raise TypeError("only a model that was loaded from a regular file can be pickled")
        contents = {}
        for file, version in self._versions.items():
            content = file.read_bytes() if file.is_file() else None
            if content is None or _version(file.stat()) != version:
                raise FailedPreconditionError(
                    f"cannot pickle the model: '{file}' has changed since it was loaded"
                )
            contents[f"model/{file.relative_to(self._folder)}"] = content
        return contents


def move_assets(state: State, old_folder: str, new_folder: str) -> State:
    """A SavedModel keeps the path of each asset in a variable of one string."""
    old, new = os.fsencode(old_folder), os.fsencode(new_folder)

    def moved(tensor: Any) -> Any:
        dtype, shape, elements = tensor
        if dtype == "string" and shape == () and elements[0].startswith(old):
            return dtype, shape, [new + elements[0].removeprefix(old)]
        return tensor

    return {key: list(map(moved, tensors)) for key, tensors in state.items()}
