#!/usr/bin/env python3
"""Times cases in graphrun, TensorFlow and OpenVINO, which take turns. Prints a Markdown table.

A case is a folder as `graphrun record` and make_cases.py write it. graphrun's results are verified
first. A peer that is not installed, or that cannot run a case, gets a dash. The peers are called
from Python, which adds some 10 microseconds to each of their runs.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Timer = Callable[[float], float]  # From the seconds to spend, to the median milliseconds of a run.


class Case:
    def __init__(self, folder: Path) -> None:
        fields = json.loads((folder / "case.json").read_bytes())
        self.folder = folder
        self.expects_error = "error" in fields
        self.model: Path = folder / fields["model"]
        self.checkpoint = folder / fields["checkpoint"] if "checkpoint" in fields else None
        self.tags: list[str] = fields.get("tags", ["serve"])
        self.feeds = {name: folder / file for name, file in fields.get("feeds", {}).items()}
        self.init: list[str] = fields.get("init", [])
        self.targets: list[str] = fields.get("targets", [])
        self.fetches: list[str] = [] if self.targets else list(fields.get("fetches", {}))


def timer_of(run: Callable[[], object]) -> Timer:
    def median_ms(seconds: float) -> float:
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < 3 or time.perf_counter() < end:
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        return statistics.median(times) * 1e3

    run()
    return median_ms


def in_graphrun(binary: str, case: Case, threads: int) -> Timer:
    subprocess.run([binary, "verify", case.folder], check=True, stdout=subprocess.DEVNULL)
    flags = [f"--feed={name}={file}" for name, file in case.feeds.items()]
    flags += [f"--init={node}" for node in case.init]
    flags += [f"--target={node}" for node in case.targets]
    flags += [f"--fetch={tensor}" for tensor in case.fetches]
    flags += [f"--checkpoint={case.checkpoint}"] if case.checkpoint else []
    command = [binary, "bench", str(case.model), *flags, f"--threads={threads}", "--json"]

    def median_ms(seconds: float) -> float:
        done = subprocess.run([*command, f"--seconds={seconds}"], check=True, capture_output=True)
        return float(json.loads(done.stdout)["median_ms"])

    return median_ms


def in_tensorflow(case: Case, threads: int) -> Timer:
    import tensorflow.compat.v1 as tf
    from google.protobuf import text_format
    from tensorflow.core.protobuf import config_pb2

    config = tf.ConfigProto(
        intra_op_parallelism_threads=threads,
        inter_op_parallelism_threads=1,
        allow_soft_placement=True,
    )
    with tf.Graph().as_default():
        session = tf.Session(config=config)
        if case.model.is_dir():
            tf.saved_model.loader.load(session, case.tags, str(case.model))
        elif case.model.suffix == ".meta":
            saver = tf.train.import_meta_graph(str(case.model))
            if case.checkpoint:
                saver.restore(session, str(case.checkpoint))
        elif case.model.suffix == ".pbtxt":
            tf.import_graph_def(text_format.Merge(case.model.read_text(), tf.GraphDef()), name="")
        else:
            tf.import_graph_def(tf.GraphDef.FromString(case.model.read_bytes()), name="")
    for node in case.init:
        session.run(node)
    # Session.run would spend longer in Python than a small model takes.
    options = config_pb2.CallableOptions(feed=case.feeds, fetch=case.fetches, target=case.targets)
    call = session._make_callable_from_options(options)
    arrays = [np.load(file) for file in case.feeds.values()]
    return timer_of(lambda: call(*arrays))


def in_openvino(case: Case, threads: int) -> Timer:
    # Its Python package reports usage when its converter is imported.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino

    if case.targets or case.init:
        raise NotImplementedError("it has no state")
    arrays = {name: np.load(file) for name, file in case.feeds.items()}
    core = openvino.Core()
    model = core.read_model(case.model)
    model.reshape({name: list(array.shape) for name, array in arrays.items()})
    config = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
    request = core.compile_model(model, "CPU", config).create_infer_request()
    request.infer(arrays)
    return timer_of(lambda: request.infer(share_outputs=True))


PEERS = {"TensorFlow": in_tensorflow, "OpenVINO": in_openvino}


def compare(case: Case, arguments: Any) -> dict[str, float]:
    timers = {"graphrun": in_graphrun(arguments.graphrun, case, arguments.threads)}
    for name in arguments.peer or PEERS:
        try:
            timers[name] = PEERS[name](case, arguments.threads)
        except Exception as error:  # The peers raise many kinds.
            print(f"{case.folder.name}: {name}: {str(error)[:200]!r}", file=sys.stderr)
    rounds = [
        {name: timer(arguments.seconds) for name, timer in timers.items()}
        for _ in range(arguments.rounds)
    ]
    return {name: statistics.median(times[name] for times in rounds) for name in timers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphrun", help="the binary")
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--peer", action="append", choices=PEERS, help="by default, all")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=1, help="for each engine in each round")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    engines = ["graphrun", *(arguments.peer or PEERS)]
    print("| ms for one run |", " | ".join(engines), "| best peer / graphrun |")
    print("| --- " * (len(engines) + 2) + "|")
    for case in map(Case, arguments.cases):
        if case.expects_error:
            continue
        times = compare(case, arguments)
        cells = [f"{times[name]:.3g}" if name in times else "-" for name in engines]
        ours = times.pop("graphrun")
        cells.append(f"{min(times.values()) / ours:.2f}" if times else "-")
        print(f"| {case.folder.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
