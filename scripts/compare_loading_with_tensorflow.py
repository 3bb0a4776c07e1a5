"""Holds `graphrun check` and `graphrun convert` against the TensorFlow that runs this script.

    compare_loading_with_tensorflow.py ops OPS.pb
        Writes this TensorFlow's op list.
    compare_loading_with_tensorflow.py check GRAPHRUN OPS CASE...
        Does `check --against OPS` predict whether it loads each case's GraphDef?
    compare_loading_with_tensorflow.py convert GRAPHRUN [--for OPS] [--text] CASE...
        Does it give each case's results, once the model is upgraded or converted for OPS?

A CASE is a folder with a case.json. Run it by hand. It works from Python 3.6 and TensorFlow 1.5, so
annotations that those cannot evaluate are quoted.
"""

import argparse
import collections
import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow
from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.framework import op_def_registry

tf: Any = getattr(tensorflow.compat, "v1", tensorflow)

# By the bytes of one real number: rtol, and atol.
TOLERANCES = {2: (1e-2, 1e-2), 4: (1e-4, 1e-5), 8: (1e-9, 1e-10)}


def write_ops(path: Path) -> None:
    if hasattr(op_def_registry, "get_registered_ops"):
        ops = list(op_def_registry.get_registered_ops().values())
    else:
        ops = [op_def_registry.get(name) for name in dir(tf.raw_ops)]
    path.write_bytes(op_def_pb2.OpList(op=[op for op in ops if op]).SerializeToString())


def parse(path: Path, message: Any) -> Any:
    if path.suffix == ".pbtxt":
        return text_format.Merge(path.read_text(), message)
    message.ParseFromString(path.read_bytes())
    return message


def load(model: Path, folder: Path, case: "dict[str, Any]", session: Any) -> None:
    if model.is_dir():
        tf.saved_model.loader.load(session, case.get("tags", ["serve"]), str(model))
    elif model.suffix == ".meta":
        saver = tf.train.import_meta_graph(str(model))
        if "checkpoint" in case:
            saver.restore(session, str(folder / case["checkpoint"]))
    else:
        tf.import_graph_def(parse(model, tf.GraphDef()), name="")


def new_session() -> Any:
    return tf.Session(config=tf.ConfigProto(allow_soft_placement=True))


def expect_results(folder: Path, case: "dict[str, Any]", session: Any) -> None:
    feeds = {name: np.load(str(folder / file)) for name, file in case["feeds"].items()}
    for node in case.get("init", []):
        session.run(node)
    for _ in range(case.get("steps", 1)):
        session.run(case.get("targets", []), feeds)
    for name, got in session.run({name: name for name in case["fetches"]}, feeds).items():
        want = np.load(str(folder / case["fetches"][name]))
        assert np.shape(got) == want.shape, f"{name} has the shape {np.shape(got)}"
        if want.dtype.kind in "fc":
            rtol, atol = TOLERANCES[want.real.dtype.itemsize]
            scale = np.abs(np.append(want[np.isfinite(want)], 1)).max()
            rtol, atol = case.get("rtol", rtol), case.get("atol", atol) * scale
            np.testing.assert_allclose(got, want, rtol, atol, err_msg=name)
        else:
            np.testing.assert_array_equal(
                np.asarray(got, "S" if want.dtype.kind == "S" else None), want, name
            )


def import_through_c_api(graph_def: Any) -> None:
    """The Python importer of 1.5 does not use this, and leaves attrs unchecked until they run."""
    api = importlib.import_module("tensorflow.python.pywrap_tensorflow")
    contents = api.TF_NewBufferFromString(graph_def.SerializeToString())
    with tf.errors.raise_exception_on_not_ok_status() as status:
        api.TF_GraphImportGraphDef(
            api.TF_NewGraph(), contents, api.TF_NewImportGraphDefOptions(), status
        )


def expect_loading(folder: Path, case: "dict[str, Any]") -> None:
    model = folder / case["model"]
    with tf.Graph().as_default(), new_session() as session:
        load(model, folder, case, session)
        if not tensorflow.__version__.startswith("1.5."):
            return
        try:
            import_through_c_api(parse(model, tf.GraphDef()))
        except tf.errors.OpError:
            # It also refuses a sound graph that calls a function, so a graph that runs passes.
            expect_results(folder, case, session)


def compare_check(args: argparse.Namespace, folder: Path, case: "dict[str, Any]") -> str:
    model = folder / case["model"]
    if model.is_dir() or model.suffix == ".meta":
        return "no GraphDef"
    version = ["--graph-version", str(tf.GRAPH_DEF_VERSION)]
    command = [args.graphrun, "check", str(model), "--against", args.ops, *version]
    predicted = subprocess.call(command, stdout=subprocess.DEVNULL) == 0
    try:
        expect_loading(folder, case)
    except (ValueError, TypeError, KeyError, text_format.ParseError, tf.errors.OpError) as error:
        if predicted:
            raise AssertionError(f"TensorFlow refuses it: {error}") from None
        return "refused as predicted"
    assert predicted, "TensorFlow loads it"
    return "loaded as predicted"


def compare_convert(args: argparse.Namespace, folder: Path, case: "dict[str, Any]") -> str:
    if "error" in case:
        return "no results"
    with tempfile.TemporaryDirectory() as scratch:
        source = folder / case["model"]
        suffix = ".meta" if source.suffix == ".meta" else ".pbtxt" if args.text else ""
        model = Path(scratch) / ("model" if source.is_dir() else "model" + suffix)
        flags = ["--for", args.ops] if args.ops else ["--upgrade"]
        flags += ["--to", "text" if args.text else "binary", "--json"]
        command = [args.graphrun, "convert", str(source), "-o", str(model), *flags]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)  # noqa: UP022
        if args.ops and done.stdout and not json.loads(done.stdout.decode())["ok"]:
            return "obstacles reported"
        assert done.returncode == 0, done.stderr.decode()
        with tf.Graph().as_default(), new_session() as session:
            load(model, folder, case, session)
            expect_results(folder, case, session)
    return "same results"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    modes = parser.add_subparsers(dest="mode")
    modes.add_parser("ops").add_argument("ops", type=Path)
    check, convert = modes.add_parser("check"), modes.add_parser("convert")
    for mode, compare in ((check, compare_check), (convert, compare_convert)):
        mode.add_argument("graphrun")
        mode.set_defaults(compare=compare)
    check.add_argument("ops")
    convert.add_argument("--for", dest="ops")
    for mode in (check, convert):
        mode.add_argument("cases", nargs="+", type=Path)
    convert.add_argument("--text", action="store_true")
    args = parser.parse_args()
    if args.mode is None:
        parser.error("name a mode")
    if args.mode == "ops":
        write_ops(args.ops)
        return

    counts: collections.Counter[str] = collections.Counter()
    for folder in args.cases:
        try:
            counts[args.compare(args, folder, json.loads((folder / "case.json").read_text()))] += 1
        except Exception as error:  # TensorFlow raises many kinds.
            counts["disagree"] += 1
            print(f"{folder}: {' '.join(str(error).split())[:300]}", flush=True)
    totals = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
    print(f"TensorFlow {tf.__version__}: {totals}")
    sys.exit("disagree" in counts)


if __name__ == "__main__":
    main()
