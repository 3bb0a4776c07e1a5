"""Imports the named modules in order, and has each read a digit with the demo's model.

read_digit.py MODEL graphrun|tensorflow...
"""

import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np


def read(module: Any, model: Path) -> int:
    stroke = np.zeros((1, 12, 12), np.float32)
    stroke[0, 1:11, 6] = 1
    if module.__name__ == "graphrun":
        (odds,) = module.load(model).run(["probabilities"], {"drawing": stroke})
    else:
        v1 = module.compat.v1
        with v1.Graph().as_default(), v1.Session() as session:
            v1.import_graph_def(v1.GraphDef.FromString(model.read_bytes()), name="")
            odds = session.run("probabilities:0", {"drawing:0": stroke})
    return int(np.argmax(odds))


def main() -> None:
    modules = [importlib.import_module(name) for name in sys.argv[2:]]
    print("Read:", *(read(module, Path(sys.argv[1])) for module in modules))


if __name__ == "__main__":
    main()
