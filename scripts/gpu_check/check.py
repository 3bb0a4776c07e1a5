#!/usr/bin/env python3
"""Checks graphrun's CUDA back end, from the archive that scripts/gpu-check packs."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import models
import numpy as np
from graph_writer import GraphWriter
from torch_twin import time_in_torch

ROOT = Path(__file__).resolve().parent
TIME_LIMIT_S = 8 * 60
SANITIZED_TESTS = (
    "Twins.Movement:Twins.Reductions:Twins.Softmax:Twins.Pooling:Twins.LongRows:"
    "Twins.TransposesInTiles:Twins.ElementwiseGroups:Twins.Attention:OnGpu.AnIndex*:Replays.*"
)


@dataclass(frozen=True)
class Precision:
    name: str
    flags: tuple[str, ...]
    tolerance: float  # As a share of the largest result.
    is_in_torch: bool


PRECISIONS = (
    Precision("float32", (), 2e-5, True),  # Tight enough to fail if TF32 were in use.
    Precision("TF32", ("--allow-tf32",), 1e-2, True),
    Precision("bfloat16", ("--precision", "bfloat16"), 5e-2, False),
)


class CheckError(Exception):
    """A check has failed, for the reason in the message."""


def library_path() -> str:
    """Our libraries, then the user's, then those of NVIDIA's Python packages."""
    packaged = [path for base in sys.path for path in sorted(Path(base).glob("nvidia/*/lib"))]
    given = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    return ":".join(str(path) for path in [ROOT / "lib", *given, *packaged] if path)


def table_row(name: str, cells: Sequence[str]) -> str:
    return f"{name:24}" + "".join(f"{cell:>10}" for cell in cells)


class Checker:
    def __init__(self, is_simulated: bool) -> None:
        self.is_simulated = is_simulated
        self.deadline = time.monotonic() + TIME_LIMIT_S
        self.device: list[str | Path] = ["--device", "gpu"]
        if is_simulated:
            self.device += ["--plugin", ROOT / "libsim_device.so"]
        self.environment = {
            **os.environ,
            "LD_LIBRARY_PATH": library_path(),
            "GRAPHRUN_TEST_GPU": "simulated" if is_simulated else "cuda",
        }

    def call(self, *command: str | Path) -> str:
        try:
            done = subprocess.run(
                command,
                env=self.environment,
                capture_output=True,
                text=True,
                timeout=max(self.deadline - time.monotonic(), 0),
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            said = (error.stdout or b"").decode(errors="replace")
            raise CheckError(f"the time ran out\n{said[-4000:]}") from error
        if done.returncode != 0:
            raise CheckError(f"exit {done.returncode}\n{(done.stdout + done.stderr)[-4000:]}")
        return done.stdout

    def kernels(self) -> str:
        output = self.call(ROOT / "gpu_test", "--gtest_brief=1")
        return "; ".join(line for line in output.splitlines() if line.startswith("[  "))

    def cases(self) -> str:
        return self.call(ROOT / "graphrun", "verify", ROOT / "cases", *self.device).strip()

    def sanitizer(self) -> str:
        tool = shutil.which("compute-sanitizer") or shutil.which(
            "compute-sanitizer", path="/usr/local/cuda/bin"
        )
        if self.is_simulated or tool is None:
            return "not run: it needs a GPU and compute-sanitizer"
        flags = ["--error-exitcode=1", "--track-stream-ordered-races=all"]
        output = self.call(tool, *flags, ROOT / "gpu_test", f"--gtest_filter={SANITIZED_TESTS}")
        return output.splitlines()[-1]

    def timings(self) -> str:
        titles = ["CPU"]
        for precision in PRECISIONS:
            titles += [precision.name, *(["PyTorch"] if precision.is_in_torch else [])]
        rows = ["\n" + table_row("median ms", titles)]
        faults: list[str] = []
        for model in models.SMALL if self.is_simulated else models.FULL:
            try:
                with tempfile.TemporaryDirectory() as folder:
                    rows.append(self.time_model(model, Path(folder), faults))
            except (CheckError, RuntimeError) as error:  # The second is PyTorch's.
                faults.append(f"{model.name}: {error}")
        if faults:
            raise CheckError("\n".join([*faults, *rows]))
        note = "\n(the simulated device is no GPU, and its times mean nothing)"
        return "\n".join(rows) + (note if self.is_simulated else "")

    def time_model(self, model: models.Model, folder: Path, faults: list[str]) -> str:
        """Each time includes copying the input in and the result out. Mismatches join `faults`."""
        x = np.random.default_rng(0).standard_normal(model.input_shape, dtype=np.float32)
        np.save(folder / "x.npy", x)
        writer = GraphWriter()
        fetch = model.build(writer, writer.placeholder("x"))
        (folder / "graph.pb").write_bytes(writer.graph())
        call: list[str | Path] = [folder / "graph.pb", "--feed", f"x={folder / 'x.npy'}", "--fetch"]

        def measure(flags: Sequence[str | Path]) -> tuple[models.Array, float]:
            self.call(ROOT / "graphrun", "run", *call, f"{fetch}={folder / 'y.npy'}", *flags)
            seconds = ["--seconds", str(models.SECONDS_TO_MEASURE)]
            report = self.call(ROOT / "graphrun", "bench", *call, fetch, *flags, *seconds, "--json")
            return np.load(folder / "y.npy"), json.loads(report)["median_ms"]

        want, cpu_ms = measure([])

        def judge(who: str, precision: Precision, run: tuple[models.Array, float] | None) -> str:
            if run is None:
                return "absent"
            if not np.allclose(run[0], want, 1e-4, precision.tolerance * np.abs(want).max()):
                error = np.abs(run[0] - want).max()
                faults.append(
                    f"{model.name}: {who} in {precision.name} differs from the CPU by up to {error}"
                )
            return f"{run[1]:.3f}"

        cells = [f"{cpu_ms:.3f}"]
        for precision in PRECISIONS:
            cells.append(judge("the GPU", precision, measure([*self.device, *precision.flags])))
            if precision.is_in_torch:
                device = "cpu" if self.is_simulated else "cuda"
                peer = time_in_torch(model, x, device, tf32=precision.name == "TF32")
                cells.append(judge("PyTorch", precision, peer))
        return table_row(model.name, cells)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="use the simulated device")
    checker = Checker(parser.parse_args().cpu)
    if not checker.is_simulated and shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        subprocess.run(query, check=False)

    checks: list[Callable[[], str]] = [
        checker.kernels,
        checker.cases,
        checker.timings,
        checker.sanitizer,
    ]
    failures = 0
    for check in checks:
        start = time.monotonic()
        try:
            summary = check()
        except CheckError as error:
            summary = f"FAILED: {error}"
            failures += 1
        print(f"{check.__name__} ({time.monotonic() - start:.0f} s): {summary}", flush=True)
    where = "the simulated device, not a GPU" if checker.is_simulated else "the GPU"
    print(f"gpu-check: {failures} of {len(checks)} checks failed on {where}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
