"""What a model and an op take as arguments, and what they say of wrong ones."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import graphrun
from graphrun import errors, ops


class Foreign:
    """A tensor of another library, which offers only DLPack."""

    dtype = object()

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OnAGpu:
    def __dlpack__(self, **_):
        raise BufferError("it is on cuda:0")


@pytest.fixture
def model(root):
    return graphrun.load(root / "testdata/models/tf2")


def test_dicts_and_archives_stand_for_keywords(model, tmp_path):
    np.savez(tmp_path / "in.npz", x=np.ones((1, 3)))
    with np.load(tmp_path / "in.npz") as archive:
        for given in {"x": [[1, 1, 1]]}, archive:
            assert_array_equal(model(given), [[1, 2, 3]])


def test_dlpack_objects_are_taken_everywhere(model):
    ones = np.ones((2, 3), "float32")
    for given in ones, ones.astype("float64"), np.ones((3, 2), "float32").T:
        assert_array_equal(model(Foreign(given))[1], [1, 2, 3])
        assert_array_equal(model.signatures["serving_default"](x=Foreign(given))["y"][1], [1, 2, 3])
    assert ops.add(Foreign(np.ones(1)), 2).dtype == "float64"
    assert model.variables[0].assign(Foreign(ones[0])).numpy().tolist() == [1, 1, 1]


def test_strings_are_never_asked_for_by_dlpack():
    class Strings:
        def __dlpack__(self, **_):
            pytest.fail("TensorFlow's would have ended the process")

        def __array__(self):
            return np.array([b"abc"], object)

    assert ops.string_length(Strings()) == [3]


def test_numbers_in_an_array_of_objects_are_numbers(model):
    assert_array_equal(model(np.array([[1, 1.0, np.int8(1)]], object)), [[1, 2, 3]])


WRONG_INPUTS = [
    ({"x": None}, "'x': expected float32, found None"),
    ({"x": [[1, None, 2]]}, "expected float32, found None"),
    ({"x": {"a": 1}}, "found an object of type dict"),
    ({"x": (row for row in [])}, "found an object of type generator"),
    ({"x": [[1, 2, 3], [1]]}, "'x': its rows differ in length"),
    ({"x": [1, 2, 3]}, r"'x': expected the shape \[\?,3\], found \[3\]; put one example in a"),
    ({"x": OnAGpu()}, "cannot take this OnAGpu by DLPack: it is on cuda:0"),
    ({"X": [[1, 2, 3]]}, r"has no input 'X'; its inputs are \['x'\]"),
    ({}, r"was given no 'x' \(float32 \[\?,3\]\)"),
]


@pytest.mark.parametrize(("keywords", "message"), WRONG_INPUTS)
def test_the_cause_of_a_wrong_input_is_named(model, keywords, message):
    for function in model, model.signatures["serving_default"]:
        with pytest.raises(errors.ArgumentError, match=message):
            function(**keywords)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m([[1, 2, 3]], x=1), "the input 'x' twice"),
        (lambda m: m(m.graph().tensor("serving_default_x")), "of a graph, which has no value"),
        (lambda m: m.run(3), "fetches: expected a name or a graphrun.Tensor, found 3"),
        (lambda m: m.run("y", [[1, 2, 3]]), "feeds: expected a dict, found an object of type list"),
        (lambda m: m.run("y", timeout="5"), "timeout: expected a number of seconds, found '5'"),
        (lambda m: graphrun.load(None), "path: expected a path, found None"),
        (lambda m: graphrun.load("m", threads="2"), "threads: expected a whole number"),
        (lambda m: graphrun.load("m", device="cuda"), "device: expected 'cpu' or 'gpu'"),
        (lambda m: graphrun.Model("model.pb"), "graphrun.load takes a path"),
        (lambda m: ops.mat_mul([[1.0]]), r"mat_mul\(a, b, .*missing a required argument: 'b'"),
        (lambda m: ops.add(1.0, None), "Add, input 'y': expected float32, found None"),
        (lambda m: ops.add_n(1.0), "AddN, input 'inputs': expected a list"),
    ],
)
def test_the_cause_of_another_wrong_argument_is_named(model, call, message):
    with pytest.raises(errors.ArgumentError, match=message):
        call(model)


def test_one_tag_or_path_stands_for_a_list(root, tmp_path):
    assert graphrun.load(root / "testdata/models/tf2", tags="serve").signatures
    for name in "allowed", "secret":
        (tmp_path / name).write_text(name)
    with graphrun.Graph() as graph:
        ops.read_file(ops.placeholder("string", [], name="path"))
    (tmp_path / "m").mkdir()
    graph.save(tmp_path / "m/g.pb")
    model = graphrun.load(tmp_path / "m/g.pb", readable=str(tmp_path / "allowed"))
    assert model(str(tmp_path / "allowed")) == b"allowed"
    with pytest.raises(errors.PermissionDeniedError):
        model(str(tmp_path / "secret"))


def test_the_version_is_that_of_the_command():
    printed = subprocess.check_output([sys.executable, "-m", "graphrun", "--version"], text=True)
    assert printed.split() == ["graphrun", graphrun.__version__]


def test_the_stubs_declare_the_parameters_of_every_op():
    stubs = ast.parse(Path(ops.__file__).with_suffix(".pyi").read_text())
    declared = {node.name: node for node in stubs.body if isinstance(node, ast.FunctionDef)}
    del declared["__getattr__"]
    code = "from graphrun import ops; print(*dir(ops))"  # Without the plugins of other tests.
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(declared) == {name for name in names if name.islower()}
    for name, node in declared.items():
        parameters = inspect.signature(getattr(ops, name)).parameters
        assert [argument.arg for argument in node.args.args] == list(parameters)
    types = {each.arg: ast.unparse(each.annotation) for each in declared["conv2d"].args.args}
    assert types["strides"] == "Sequence[builtins.int]"
