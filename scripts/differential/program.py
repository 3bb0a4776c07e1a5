"""Runs the graphrun program."""

import functools
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from .dtypes import Array, as_stored

TIME_LIMIT_SECONDS = 60


class Refusal(Exception):
    """`status` is the name of graphrun's status, or CRASH."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


@functools.cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def scratch_folder() -> Path:
    """It lasts as long as the process. Graphs are run from there, and so may read its files."""
    return Path(_temporary_folder().name)


def repeated(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


class Program:
    """Graphs are passed as the bytes of a GraphDef. Each method may raise a `Refusal`."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._scratch = scratch_folder()

    def run(self, graph: bytes, feeds: dict[str, Array], fetches: list[str]) -> dict[str, Array]:
        words = ["--threads", "1"]
        if feeds:
            stored: dict[str, Any] = {name: as_stored(value) for name, value in feeds.items()}
            np.savez(self._scratch / "feeds.npz", **stored)
            words += ["--feed", str(self._scratch / "feeds.npz")]
        files = {name: self._scratch / f"{i}.npy" for i, name in enumerate(fetches)}
        words += repeated("--fetch", [f"{name}={file}" for name, file in files.items()])
        self._call("run", graph, words)
        return {name: np.load(file) for name, file in files.items()}

    def shapes(self, graph: bytes) -> dict[str, Any]:
        return dict(json.loads(self._call("shapes", graph, ["--json"])))

    def gradients(
        self, graph: bytes, feeds: dict[str, Array], of: list[str], wrt: list[str]
    ) -> dict[str, Array]:
        path = self._scratch / "gradients.pb"
        words = [*repeated("--of", of), *repeated("--wrt", wrt), "-o", str(path)]
        words += ["--zeros", "--json"]
        names = json.loads(self._call("grad", graph, words))
        values = self.run(path.read_bytes(), feeds, list(names.values()))
        return {source: values[name] for source, name in names.items()}

    def _call(self, command: str, graph: bytes, words: list[str]) -> str:
        path = self._scratch / "graph.pb"
        path.write_bytes(graph)
        try:
            done = subprocess.run(
                [self._path, command, str(path), *words],
                capture_output=True,
                errors="replace",
                timeout=TIME_LIMIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Refusal("CRASH", "it hung") from None
        if done.returncode == 0:
            return done.stdout
        status = re.search(r"\b([A-Z_]{7,}): .*", done.stderr)
        if done.returncode != 1 or not status:
            raise Refusal("CRASH", f"exit status {done.returncode}: {done.stderr}")
        raise Refusal(status[1], status[0])
