import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import graphrun
from graphrun import errors, ops

ENDLESS = """
node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_BOOL } } }
node { name: 'in' op: 'Enter' input: 'x' T attr { key: 'frame_name' value { s: 'f' } } }
node { name: 'merge' op: 'Merge' input: 'in' input: 'next' T attr { key: 'N' value { i: 2 } } }
node { name: 'cond' op: 'LoopCond' input: 'merge' }
node { name: 'switch' op: 'Switch' input: 'merge' input: 'cond' T }
node { name: 'next' op: 'NextIteration' input: 'switch:1' T }
node { name: 'y' op: 'Exit' input: 'switch' T }
""".replace(" T ", " attr { key: 'T' value { type: DT_BOOL } } ")


@pytest.fixture
def saved(root):
    return graphrun.load(root / "testdata/models/tf2")


def test_calls_by_signature_and_by_tensor(saved):
    assert saved.inputs == {"x": ("serving_default_x:0", "float32", (None, 3))}
    y = saved([[1, 1, 2]])
    assert y.dtype == np.float32 and y[0, 2] == 6
    assert_array_equal(saved(x=np.array([[1, 9, 1, 9, 2]], ">f8")[:, ::2]), y)
    assert_array_equal(saved.run("StatefulPartitionedCall", {"serving_default_x": [[1, 1, 2]]}), y)
    assert saved(np.empty((0, 3))).shape == (0, 3)


def test_a_precision_rounds_the_weights_and_survives_pickling(tmp_path, monkeypatch):
    with graphrun.Graph() as graph:
        x = ops.placeholder("float32", [1, 32], name="x")
        ops.mat_mul(x, np.full((32, 32), 1.01, "float32"), name="y")
    graph.save(tmp_path / "model.pb")
    ones = np.ones((1, 32))
    model = graphrun.load(tmp_path / "model.pb", precision="bfloat16")
    assert model(ones)[0, 0] == 32.25
    assert pickle.loads(pickle.dumps(model))(ones)[0, 0] == 32.25
    assert graphrun.Model(graph)(ones)[0, 0] == pytest.approx(32.32)
    monkeypatch.setenv("GRAPHRUN_PRECISION", "bfloat16")
    assert graphrun.Model(graph)(ones)[0, 0] == 32.25
    with pytest.raises(errors.InvalidArgumentError, match="float32, bfloat16 or int8"):
        graphrun.Model(graph, precision="int4")


def test_as_of_gives_an_old_answer_and_survives_pickling(tmp_path):
    with graphrun.Graph() as graph:
        ops.sign(ops.placeholder("float32", [], name="x"), name="y")
    graph.save(tmp_path / "model.pb")
    model = graphrun.load(tmp_path / "model.pb", as_of="1.14")
    assert model(np.nan) == pickle.loads(pickle.dumps(model))(np.nan) == 0
    assert np.isnan(graphrun.Model(graph, as_of="2.4")(np.nan))
    with pytest.raises(errors.InvalidArgumentError, match="must be a string"):
        graphrun.Model(graph, as_of=1.10)


def test_several_inputs_are_taken_by_key_only(tmp_path):
    with graphrun.Graph() as graph:
        query, doc = (ops.placeholder("float32", [], name=name) for name in ["query", "doc"])
        ops.sub(query, doc)
    graph.save(tmp_path / "g.pb")
    model = graphrun.load(tmp_path / "g.pb")
    assert model(**{"query:0": 5, "doc:0": 2}) == model(query=5, doc=2) == 3
    for arguments, keywords in [((5, 2), {}), ((5,), {"query": 2})]:
        with pytest.raises(TypeError, match="give each by its key"):
            model(*arguments, **keywords)


def test_a_saved_function_takes_its_arguments_in_order():
    module = Path(__file__).parents[3] / "testdata/objects/module"
    subtract = graphrun.load(module, signature="subtract")
    assert subtract(5, 2) == subtract(a=2, z=5) == {"output_0": 3, "output_1/sum": 7}
    assert subtract(5)["output_0"] == 4
    assert pickle.loads(pickle.dumps(graphrun.load(module, signature="inner.shift")))(1) == 101


def test_a_graph_touches_only_the_files_that_are_allowed(tmp_path, monkeypatch):
    source, copied = tmp_path / "source", tmp_path / "copied"
    source.write_text("secret")
    with graphrun.Graph() as graph:
        ops.write_file(str(copied), ops.read_file(str(source)), name="copy")
    (tmp_path / "model").mkdir()
    graph.save(tmp_path / "model/g.pb")
    for variable, path in [("GRAPHRUN_ALLOW_READ", source), ("GRAPHRUN_ALLOW_WRITE", copied)]:
        with pytest.raises(errors.PermissionDeniedError, match=variable):
            graphrun.load(tmp_path / "model/g.pb").run(targets=["copy"])
        monkeypatch.setenv(variable, f"/absent::{path}")
    graphrun.load(tmp_path / "model/g.pb").run(targets=["copy"])
    assert copied.read_text() == "secret"


def test_a_graph_without_a_signature(root):
    ink = np.zeros((1, 12, 12))
    ink[0, 1:11, 6] = 1
    assert (
        graphrun.load(root / "examples/digits/model.pb")
        .run("probabilities", {"drawing": ink})
        .argmax()
        == 1
    )


def test_errors_follow_their_status(saved, tmp_path):
    with pytest.raises(errors.NotFoundError, match="absent"):
        graphrun.load(tmp_path / "absent")
    with pytest.raises(errors.InvalidArgumentError, match=r"\[1,2\]"):
        saved([[1, 2]])
    with pytest.raises(ValueError, match="feed 'x': expected float32, found string"):
        saved([["a"]])
    with pytest.raises(TypeError, match="inputs are"):
        saved(1, 2)


def test_arrays_are_not_copied_and_results_are_the_callers():
    with graphrun.Graph() as graph:
        x = ops.placeholder("float32", name="x")
        fetches = [-x, ops.identity(x), ops.const([1.0], "float32")]
    model = graphrun.Model(graph)
    given = np.ones(1 << 20, np.float32)
    tracemalloc.start()
    results = model.run(fetches, {x: given})
    assert tracemalloc.get_traced_memory()[1] < given.nbytes / 10
    tracemalloc.stop()
    for result in results:
        result[:] = 7
    assert given[0] == 1 and model.run(fetches[2]) == 1


def test_ctrl_c_and_timeouts_stop_a_run_that_has_released_the_gil(tmp_path):
    (tmp_path / "m.pbtxt").write_text(ENDLESS)
    model = graphrun.load(tmp_path / "m.pbtxt")
    with pytest.raises(errors.DeadlineExceededError):
        model.run("y", {"x": True}, timeout=0.01)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        model.run("y", {"x": True})
    signal.signal(signal.SIGINT, previous)
    assert caught.value.__context__ is None and not model.run("y", {"x": False})


def test_a_pickle_needs_no_files(root, tmp_path):
    shutil.copytree(root / "testdata/models/tf2", tmp_path / "m")
    data = pickle.dumps(graphrun.load(tmp_path / "m"))
    shutil.rmtree(tmp_path / "m")
    assert pickle.loads(pickle.dumps(pickle.loads(data)))([[1, 1, 2]])[0, 2] == 6


def test_a_pickle_brings_its_plugins_to_another_process(root, pairs):
    data = pickle.dumps(graphrun.load(root / "examples/tensor_pair/graph.pbtxt"))
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(col=[4, 5], idx=[5]))"
    assert subprocess.check_output([sys.executable, "-c", code], input=data) == b"[4 5]\n"


def test_checks(root, plugins):
    example = root / "examples/zero_out"
    assert "missing-op" in [finding.kind for finding in graphrun.check(example / "graph.pbtxt")]
    assert graphrun.compat(example / "first_ops.pbtxt").missing == ["ZeroOut"]
    assert (
        graphrun.compat(example / "first_ops.pbtxt", plugins / "zero_out/zero_out.so").breaking
        == []
    )


def test_the_command():
    assert subprocess.check_output([sys.executable, "-m", "graphrun", "--version"]).startswith(
        b"graphrun "
    )
