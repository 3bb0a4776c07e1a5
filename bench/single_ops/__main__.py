"""Times single ops on large tensors in graphrun and in TensorFlow, on one thread.

Prints a Markdown table of CPU times. It fails if results differ, or if graphrun refuses a case.
"""

import argparse
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from .c_session import Call, Library
from .case import Case
from .families import FAMILIES

# The largest difference in a result, as a part of its size and of the typical size of all.
TOLERANCES = {"float16": 2e-2, "bfloat16": 1e-1, "float32": 2e-3, "complex64": 2e-3}
DOUBLE_TOLERANCE = 1e-8


def agree(ours: Any, theirs: Any) -> bool:
    if ours.shape != theirs.shape or ours.dtype != theirs.dtype:
        return False
    dtype = tf.as_dtype(ours.dtype)
    if not (dtype.is_floating or dtype.is_complex):
        return bool(np.array_equal(ours, theirs))
    tolerance = TOLERANCES.get(dtype.name, DOUBLE_TOLERANCE)
    ours, theirs = ours.astype(complex), theirs.astype(complex)
    sizes = np.abs(theirs[np.isfinite(theirs)])
    typical = sizes.mean() if sizes.size else 0
    return bool(np.allclose(ours, theirs, tolerance, tolerance * typical, equal_nan=True))


def fastest_ms(call: Call, seconds: float) -> float:
    times: list[float] = []
    while sum(times) < seconds:
        start = time.process_time()
        call.run()
        times.append(time.process_time() - start)
    return min(times) * 1e3


def measure(case: Case, libraries: list[Library], seconds: float) -> tuple[float, float, bool]:
    """The milliseconds in graphrun and in TensorFlow, and whether their results agree."""
    graph = case.build()
    with Call(libraries[0], *graph) as ours, Call(libraries[1], *graph) as theirs:
        pairs = zip(ours.results(), theirs.results(), strict=True)
        agreed = all(agree(case.canonical(a), case.canonical(b)) for a, b in pairs)
        rounds = [(fastest_ms(ours, seconds / 2), fastest_ms(theirs, seconds / 2)) for _ in (0, 1)]
    return min(times[0] for times in rounds), min(times[1] for times in rounds), agreed


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.single_ops", description=__doc__)
    parser.add_argument("library", type=Path, help="graphrun's libtensorflow.so.2")
    parser.add_argument("--family", action="append", choices=FAMILIES, help="by default, all")
    parser.add_argument("--match", default="", help="a regular expression for the cases' names")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each engine and case")
    arguments = parser.parse_args()
    tensorflow = Path(tf.sysconfig.get_lib()) / "libtensorflow_cc.so.2"
    libraries = [Library(arguments.library.resolve()), Library(tensorflow)]

    print("| case | graphrun, ms | TensorFlow, ms | ratio |\n| --- | --- | --- | --- |")
    ratios = []
    failures = 0
    for family in arguments.family or FAMILIES:
        for case in FAMILIES[family]():
            if not re.search(arguments.match, case.name):
                continue
            try:
                ours, theirs, agreed = measure(case, libraries, arguments.seconds)
            except RuntimeError as error:
                print(f"| {case.name} | | | fails: {str(error)[:150]!r} |", flush=True)
                failures += 1
                continue
            ratios.append(ours / theirs)
            failures += not agreed
            verdict = f"{ratios[-1]:.2f}" + ("" if agreed else ", and results differ")
            print(f"| {case.name} | {ours:.3g} | {theirs:.3g} | {verdict} |", flush=True)
    if ratios:
        print(
            f"\n{len(ratios)} cases. The median ratio is {statistics.median(ratios):.2f},",
            f"the largest {max(ratios):.2f}, and {sum(ratio > 2 for ratio in ratios)} are above 2.",
        )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
