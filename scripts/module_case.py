"""Writes a StableHLO module as a case for `graphrun verify`, without TensorFlow."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jax._src.lib import xla_client

DTYPES = {"float16": "HALF", "float32": "FLOAT", "float64": "DOUBLE"}
ESCAPES = [chr(c) if 32 <= c < 127 and chr(c) not in '"\\' else f"\\{c:03o}" for c in range(256)]


def serialize(text: str, target: str) -> bytes:
    """The portable artifact for that version of StableHLO, with CHLO expanded as JAX does it."""
    return bytes(xla_client._xla.mlir.serialize_portable_artifact(text, target))


def dtype_of(array: Any) -> str:
    return "DT_" + DTYPES.get(array.dtype.name, array.dtype.name.upper())


def node(name: str, op: str, inputs: Sequence[str], attrs: dict[str, str]) -> str:
    lines = [f'name: "{name}"', f'op: "{op}"', *(f'input: "{x}"' for x in inputs)]
    lines += [f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items()]
    return "node {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def listed(field: str, items: Sequence[str]) -> str:
    return "list { " + "".join(f"{field}: {item} " for item in items) + "}"


def save_array(path: Path, array: Any) -> str:
    np.save(path, array.astype(np.float32) if array.dtype.name == "bfloat16" else array)
    return path.name


def write_case(
    folder: Path,
    module: bytes,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    attrs: dict[str, str] | None = None,
    library: str = "",
    gradient: Any = None,
    **keys: Any,
) -> None:
    """`attrs` of the node and the graph's `library` are in text format. `keys` go to case.json.

    `gradient` is that of the first output's sum by the first input.
    """
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    names = [f"x{i}" for i in range(len(inputs))]
    feeds = dict(zip(names, inputs, strict=True))
    graph = [node(x, "Placeholder", [], {"dtype": f"type: {dtype_of(feeds[x])}"}) for x in names]
    own = {
        "version": "i: 9",
        "platforms": listed("s", ['"CPU"']),
        "Tin": listed("type", [dtype_of(x) for x in inputs]),
        "Tout": listed("type", [dtype_of(y) for y in outputs]),
        "Sout": listed("shape", ["{ unknown_rank: true }"] * len(outputs)),
        "module": 's: "' + "".join(ESCAPES[c] for c in module) + '"',
    }
    graph.append(node("y", "XlaCallModule", names, own | (attrs or {})))
    (folder / "graph.pbtxt").write_text("".join(graph) + library + "versions { producer: 1645 }\n")
    keys["model"] = "graph.pbtxt"
    keys["feeds"] = {x: save_array(folder / f"in{i}.npy", feeds[x]) for i, x in enumerate(names)}
    keys["fetches"] = {
        f"y:{i}": None if "error" in keys else save_array(folder / f"out{i}.npy", y)
        for i, y in enumerate(outputs)
    }
    if gradient is not None:
        keys["gradient"] = {"of": "y:0", "wrt": {"x0": save_array(folder / "grad0.npy", gradient)}}
    (folder / "case.json").write_text(json.dumps(keys, indent=1, sort_keys=True) + "\n")
