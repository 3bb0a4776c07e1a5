#!/usr/bin/env python3
"""Measures graphrun_server over loopback, with wrk as its client.

A case is a folder as `graphrun record` writes it, with a SavedModel. Its "stream" may list more
feeds. Each figure is the median of three turns.
"""

import argparse
import contextlib
import json
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

TURNS = 3
SCRIPT = """
local requests, turn = {}, 0
function init()
  for body in io.lines("%s") do requests[#requests + 1] = wrk.format("POST", nil, nil, body) end
end
function request() turn = turn + 1; return requests[turn %% #requests + 1] end
function done(summary, latency)
  local e = summary.errors
  print("RESULT", summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


class Case:
    def __init__(self, folder: Path) -> None:
        fields = json.loads((folder / "case.json").read_bytes())
        self.model: Path = folder / fields["model"]
        self.calls = [
            {name: folder / file for name, file in call["feeds"].items()}
            for call in [fields, *fields.get("stream", [])]
        ]


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int, folder: Path) -> None:
        self.process, self.port, self.folder = process, port, folder
        self.url = f"http://127.0.0.1:{port}/v1/models/default"

    def get(self, path: str) -> Any:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            self.url + path
        ) as r:
            return json.load(r)

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def megabytes(self) -> float:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * 4096 / 1e6

    def bodies(self, case: Case, rows: int | None = None) -> list[str]:
        signatures = self.get("/metadata")["metadata"]["signature_def"]["signature_def"]
        keys = {i["name"]: key for key, i in signatures["serving_default"]["inputs"].items()}
        inputs = [
            {keys.get(name, name): np.load(file)[:rows].tolist() for name, file in call.items()}
            for call in case.calls
        ]
        return [json.dumps({"inputs": each}, default=bytes.decode) for each in inputs]

    def start_load(self, bodies: list[str], clients: int, seconds: int) -> subprocess.Popen[str]:
        (self.folder / "bodies").write_text("\n".join(bodies))
        (self.folder / "script.lua").write_text(SCRIPT % (self.folder / "bodies"))
        command = ["wrk", "-t1", f"-c{clients}", f"-d{seconds}", "--timeout=30", "-s"]
        command += [str(self.folder / "script.lua"), self.url + ":predict"]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def load(self, bodies: list[str], clients: int) -> tuple[float, float]:
        """Requests a second, and the median milliseconds of one."""
        return result_of(self.start_load(bodies, clients, 2))


def result_of(wrk: subprocess.Popen[str]) -> tuple[float, float]:
    rate, median, errors = map(float, wrk.communicate()[0].partition("RESULT")[2].split())
    if errors > 0:
        raise SystemExit(f"{errors:.0f} requests failed")
    return rate, median


@contextlib.contextmanager
def serving(build: Path, model: Path, *flags: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(build / "graphrun_server"), "--port=0", f"--rest_api_port={port}"]
    command += [f"--model_base_path={model}", *flags]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
    ):
        server = Server(process, port, Path(folder))
        try:
            while not server.is_listening() and process.poll() is None:
                time.sleep(0.002)
            yield server
        finally:
            process.terminate()


def in_process_ms(build: Path, case: Case) -> float:
    """The mean over its calls."""
    times = []
    for call in case.calls:
        command = [str(build / "graphrun"), "bench", str(case.model), "--json", "--seconds=0.08"]
        command += [f"--feed={name}={file}" for name, file in call.items()]
        times.append(json.loads(subprocess.check_output(command))["median_ms"])
    return float(statistics.mean(times))


def added_time(build: Path, case: Case) -> str:
    with serving(build, case.model) as server:
        served = statistics.median(server.load(server.bodies(case), 1)[1] for _ in range(TURNS))
    return f"{served:.3f} ms a request, of which the run is {in_process_ms(build, case):.3f}"


def throughput(build: Path, case: Case) -> str:
    with serving(build, case.model) as server:
        bodies = server.bodies(case)
        turns = [
            (
                1000 / in_process_ms(build, case),
                server.load(bodies, 1)[0],
                server.load(bodies, 4)[0],
            )
            for _ in range(TURNS)
        ]
    own, one, four = map(statistics.median, zip(*turns, strict=True))
    return f"{own:.0f} a second in a process, {one:.0f} for one client, {four:.0f} for four"


def batching(build: Path, case: Case) -> str:
    with serving(build, case.model) as off, serving(build, case.model, "--enable_batching") as on:
        bodies = off.bodies(case, rows=1)
        turns = [(off.load(bodies, 64)[0], on.load(bodies, 64)[0]) for _ in range(TURNS)]
    without, batched = map(statistics.median, zip(*turns, strict=True))
    return f"{without:.0f} a second for 64 clients of one row, and {batched:.0f} with batching"


def start(build: Path, case: Case) -> str:
    times = []
    for _ in range(TURNS):
        began = time.perf_counter()
        with serving(build, case.model) as server:
            server.get("/metadata")
            times.append(time.perf_counter() - began)
    return f"ready after {statistics.median(times) * 1000:.0f} ms"


def reloads(build: Path, case: Case, count: int = 200) -> str:
    with tempfile.TemporaryDirectory() as folder:
        base, model = Path(folder), case.model.resolve()
        (base / "0").symlink_to(model)
        with serving(build, base, "--file_system_poll_wait_seconds=0.01") as server:
            wrk = server.start_load(server.bodies(case, rows=1), 4, 600)
            sizes = []
            for version in range(1, count + 1):
                (base / str(version)).symlink_to(model)
                (base / str(version - 1)).unlink()
                while [v["version"] for v in server.get("")["model_version_status"]] != [
                    str(version)
                ]:
                    time.sleep(0.01)
                sizes.append(server.megabytes())
            wrk.send_signal(2)
            rate = result_of(wrk)[0]
    early, late = statistics.median(sizes[10:30]), statistics.median(sizes[-20:])
    return (
        f"{count} under {rate:.0f} requests a second, none failed; {early:.0f} MB, then {late:.0f}"
    )


def main() -> None:
    measures = {m.__name__: m for m in (added_time, throughput, batching, start, reloads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of graphrun and graphrun_server")
    parser.add_argument("measure", choices=measures)
    parser.add_argument("case", type=Path)
    arguments = parser.parse_args()
    if shutil.which("wrk") is None:
        parser.error("wrk is not installed")
    print(measures[arguments.measure](arguments.build, Case(arguments.case)))


if __name__ == "__main__":
    main()
