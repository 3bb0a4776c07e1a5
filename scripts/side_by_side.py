"""Runs a model in graphrun's command line, beside results that TensorFlow gave."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np


def plain(array: Any) -> Any:
    """As a .npy file can hold it."""
    array = np.asarray(array)
    return array.astype("S") if array.dtype == object else array


class Case:
    """A folder as docs/compatibility.md describes it, which already has its model."""

    def __init__(self, graphrun: Path, folder: Path, model: str, init: Sequence[str] = ()) -> None:
        self.graphrun, self.folder = graphrun, folder
        self.fields: dict[str, Any] = {"model": model, "init": list(init)}

    def write(self, feeds: Mapping[str, Any], fetches: Mapping[str, Any], written_by: str) -> None:
        for role, prefix, values in ("feeds", "in", feeds), ("fetches", "out", fetches):
            self.fields[role] = {name: f"{prefix}{i}.npy" for i, name in enumerate(values)}
            for name, file in self.fields[role].items():
                np.save(self.folder / file, plain(values[name]))
        text = json.dumps(self.fields | {"written_by": written_by}, indent=1)
        (self.folder / "case.json").write_text(text + "\n")

    def verify(self) -> str:
        """Empty if graphrun agrees."""
        command = [str(self.graphrun), "verify", str(self.folder)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return "" if done.returncode == 0 else done.stdout + done.stderr

    def report(self, peer: Callable[[], object], is_timed: bool) -> bool:
        """Prints whether graphrun agrees, and returns that."""
        fault = self.verify()
        times = "{:.3f} ms, and {:.3f} there".format(*self.milliseconds(peer)) if is_timed else ""
        print(f"{self.folder.name}: {fault or 'the same'} {times}", flush=True)
        return not fault

    def milliseconds(self, peer: Callable[[], object]) -> tuple[float, float]:
        """Ours and the peer's for one run: the medians of three turns."""
        command = [str(self.graphrun), "bench", str(self.folder / self.fields["model"]), "--json"]
        command += [f"--feed={n}={self.folder / file}" for n, file in self.fields["feeds"].items()]
        command += [f"--fetch={name}" for name in self.fields["fetches"]]
        command += [f"--init={name}" for name in self.fields["init"]] + ["--seconds=0.2"]
        ours, theirs = [], []
        for _ in range(3):
            ours.append(json.loads(subprocess.check_output(command))["median_ms"])
            times: list[float] = []
            while sum(times) < 200:
                start = time.perf_counter()
                peer()
                times.append((time.perf_counter() - start) * 1000)
            theirs.append(statistics.median(times))
        return statistics.median(ours), statistics.median(theirs)
