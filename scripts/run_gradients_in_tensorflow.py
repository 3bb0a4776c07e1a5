#!/usr/bin/env python3
"""Has TensorFlow run the gradient graphs that graphrun writes, and compares the results.

    run_gradients_in_tensorflow.py GRAPHRUN FOLDER...

Run it by hand, with TensorFlow installed. Each case.json below a FOLDER describes one model:

    {"model": "graph.pb", "feeds": {"x:0": "x.npy"}, "gradient": {"of": "y:0", "wrt": ["x:0"]}}

An "rtol" replaces the tolerance of the dtype, for ops that compute doubles in float.
A model that graphrun cannot differentiate or run is counted, and passed over.
"""

import argparse
import collections
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

Array = Any

# Relative to the largest element, by the bytes of one real number.
TOLERANCES = {2: 2e-2, 4: 2e-4, 8: 1e-9}


def repeated(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def run_in_graphrun(
    graphrun: str, folder: Path, case: dict[str, Any], graph: Path
) -> dict[str, Array]:
    """Writes the gradient graph, and returns the gradients by their names in it."""
    gradient = case["gradient"]
    command = [graphrun, "grad", str(folder / case["model"]), "-o", str(graph), "--json"]
    command += ["--of", gradient["of"], *repeated("--wrt", list(gradient["wrt"]))]
    names = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    files = {name: graph.with_name(f"{i}.npy") for i, name in enumerate(names.values())}
    command = [graphrun, "run", str(graph), *repeated("--init", case.get("init", []))]
    command += repeated("--feed", [f"{k}={folder / file}" for k, file in case["feeds"].items()])
    command += repeated("--fetch", [f"{name}={file}" for name, file in files.items()])
    subprocess.run(command, capture_output=True, check=True)
    return {name: np.load(file) for name, file in files.items()}


def run_in_tensorflow(
    folder: Path, case: dict[str, Any], graph: Path, names: list[str]
) -> list[Array]:
    feeds = {name: np.load(folder / file) for name, file in case["feeds"].items()}
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(graph.read_bytes()), name="")
        for node in case.get("init", []):
            session.run(node)
        return list(session.run(names, feeds))


def agree(ours: Array, theirs: Array, case: dict[str, Any]) -> bool:
    if ours.shape != np.shape(theirs):
        return False
    tolerance = case.get("rtol", TOLERANCES[np.real(theirs).dtype.itemsize])
    theirs = np.asarray(theirs, np.complex128)
    scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
    return bool(np.allclose(ours, theirs, tolerance, tolerance * scale, equal_nan=True))


def judge(graphrun: str, folder: Path, case: dict[str, Any]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        graph = Path(scratch) / "gradients.pb"
        try:
            ours = run_in_graphrun(graphrun, folder, case, graph)
        except subprocess.CalledProcessError:
            return "passed over"
        try:
            theirs = run_in_tensorflow(folder, case, graph, list(ours))
        except (ValueError, TypeError, tf.errors.OpError) as error:
            print(f"{folder.name}: {' '.join(str(error).split())[:400]}")
            return "refused"
    if all(agree(a, b, case) for a, b in zip(ours.values(), theirs, strict=True)):
        return "agree"
    print(f"{folder.name}: the results differ")
    return "differ"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("graphrun")
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()

    verdicts: collections.Counter[str] = collections.Counter()
    for folder in arguments.folders:
        for path in sorted(folder.rglob("case.json")):
            case = json.loads(path.read_text())
            if "gradient" in case:
                verdicts[judge(arguments.graphrun, path.parent, case)] += 1
    counts = [f"{verdicts[kind]} {kind}" for kind in ("agree", "differ", "refused", "passed over")]
    print(f"TensorFlow {tf.__version__}: {', '.join(counts)}")
    return 0 if verdicts["agree"] and not verdicts["differ"] and not verdicts["refused"] else 1


if __name__ == "__main__":
    sys.exit(main())
