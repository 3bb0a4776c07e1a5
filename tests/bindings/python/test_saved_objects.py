"""graphrun.load in place of tf.saved_model.load. testdata/make_objects.py made the models."""

import copy
import gc
import inspect
import pickle
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import graphrun
from graphrun import errors, ops


@pytest.fixture
def load(root):
    return lambda path, **options: graphrun.load(root / "testdata" / path, **options)


@pytest.fixture
def module(load):
    return load("objects/module")


@pytest.fixture
def structures(load):
    return load("objects/structures")


def test_signatures_share_the_variables(load):
    model = load("models/tf2")
    assert list(model.signatures) == ["note", "serving_default", "train"]
    serve = model.signatures["serving_default"]
    assert serve.structured_input_signature[1]["x"].shape == (None, 3)
    assert_array_equal(serve([[1, 1, 1]])["y"], [[1, 2, 3]])
    w = model.signatures["train"]()["w"]
    assert w[0] != 1
    for y in serve(x=[[1, 1, 1]])["y"], serve({"x": [[1, 1, 1]]})["y"], model([[1, 1, 1]]):
        assert_array_equal(y, [w])
    assert_array_equal(model.variables[0], w)
    assert model.signatures["note"]() == {"text": b"hello"}
    with pytest.raises(KeyError, match="the model has .'note', "):
        model.signatures["serve"]


def test_functions_capture_variables_tables_constants_and_assets(module):
    assert module.signatures == {}
    assert_array_equal(module([[1, 1, 1]]), [[11, 22, 33]])
    assert_array_equal(module([[1, 1, 1]], training=True), [[1, 2, 3]])
    assert module.subtract(5, a=2) == (3, {"sum": 7})
    assert module.subtract(5)[0] == 4
    assert module.look_up({"word": "b", "by": 10}) == {"id": 20}
    assert module.inner.shift(1) == 101
    assert module.increment() is None
    assert module.get_count() == module.count.numpy() == 6
    assert module.read_note() == Path(module.note.asset_path).read_bytes() == b"a note"
    assert str(inspect.signature(module.subtract)) == "(z, a=1.0)"
    assert {"inner", "look_up", "run"} <= set(dir(module))


def test_attributes_keep_their_containers(structures):
    first, gap, second = structures.layers
    assert gap is None and first is structures.by_name["first"] and first is not second
    assert structures.pair[0].numpy() == 1
    assert structures.root.run.numpy() == b"text"
    with pytest.raises(AttributeError, match=r"layers\[2\] has no saved attribute 'of'.*offset"):
        _ = second.of


def test_arguments_and_results_keep_their_structure(structures):
    bounds, nothing, signed = structures.nested([100, {"a": 2, "b": 3}], 10, z=1000, c=1)
    assert (bounds.low, bounds.high, nothing) == (1101, 1103, None)
    assert signed == {"a": -1102, "b": 1102}
    assert pickle.loads(pickle.dumps(bounds)).high == 1103
    assert_array_equal(structures.concrete([1, 2])["y"], [-2, -4])

    flipped = structures.sparse(graphrun.SparseTensor([[0, 2]], [7], [2, 3]))
    assert [part.tolist() for part in flipped] == [[[2, 0]], [7], [3, 2]]
    lengths = structures.ragged([["ab", "c"], []])
    assert lengths.to_list() == [[2, 1], []]
    assert structures.ragged(graphrun.RaggedTensor(["abc"], ([0, 0, 1],))).to_list() == [[], [3]]


def test_the_trace_suits_the_dtype(structures):
    for value, dtype in [(1.5, "float32"), (np.ones(2), "float32"), (2**24 + 1, "int32")]:
        assert structures.double(value).dtype == dtype
        assert_array_equal(structures.double(value), 2 * value)
    assert structures.double("ab") == b"abab"


def test_a_call_goes_to_the_signature_where_it_fits_that(structures):
    assert structures([1, 2]) == structures(image=[1, 2]) == 6
    for result in structures([1, 2], negate=True), structures.root([1, 2], True):
        assert_array_equal(result["y"], [-2, -4])
    assert_array_equal(structures(x=[1, 2])["y"], [2, 4])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.root([1, 2], negate="yes"), "none of the 2 traces.*\n.*expected False, found"),
        (lambda m: m.root([1, 2, 3]), r"x: expected the shape \[2\], found \[3\]"),
        (lambda m: m.root(), "it was given no 'x'"),
        (lambda m: m.root([1, 2], train=True), "unexpected keyword argument 'train'"),
        (lambda m: m(y=1), "has no input 'y'; its inputs are .'image'.\nNor do they fit"),
        (lambda m: m.nested([1, {"a": 2}], 1, z=1, c=1), r"pair\[1\]: expected a dict of"),
        (lambda m: m.nested([1], 1, z=1, c=1), "pair: expected a list of 2 items, found 1"),
        (lambda m: m.nested([1, {"a": 2, "b": 3}], 1, z=1, c=1, d=1), "saved without 'd'"),
        (lambda m: m.nested([1, {"a": 2, "b": 3}], 1, z=1, c=1, mode="max"), "expected 'sum'"),
        (lambda m: m.sparse(np.ones((2, 3))), "expected a graphrun.SparseTensor"),
        (lambda m: m.ragged(["ab"]), "expected lists within lists"),
        (lambda m: m.layers[0](1), r"layers\[0\] was saved without a __call__"),
    ],
)
def test_wrong_arguments_of_a_function_are_named(structures, call, message):
    with pytest.raises(errors.ArgumentError, match=message):
        call(structures)


def test_a_function_that_was_never_traced(structures):
    with pytest.raises(errors.FailedPreconditionError, match="before it was ever called"):
        structures.never_called(1)


def test_variables_are_read_and_assigned(module):
    assert [(v.dtype, v.shape) for v in module.variables] == [
        ("float32", (3,)),
        ("int32", ()),
        ("float32", ()),
    ]
    weights = module.weights
    assert weights is module.variables[0] and weights.trainable and weights.name == "Variable:0"
    assert module([[1, 1, 1]])[0, 0] == 11
    value = np.array([4, 5, 6], "float32")
    weights.assign(value).assign_add([1, 1, 1]).assign_sub([0, 0, 7])
    value[:] = weights.numpy()[:] = 9
    assert_array_equal(module([[1, 1, 1]]), [[15, 26, 30]])
    assert_array_equal(ops.neg(weights) + 2 * weights, [5, 6, 0])
    with pytest.raises(errors.ArgumentError, match=r"'Variable:0': expected the shape \[3\]"):
        weights.assign([1, 2])
    with pytest.raises(errors.ArgumentError, match="expected int32, found float64"):
        module.count.assign(0.5)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(module.count.assign_add, [1] * 200))
    assert module.get_count() == 205


def test_keras_lists_its_variables_once_and_in_its_own_order(load):
    assert [v.name for v in load("keras_twice").variables] == [
        "model/head/kernel:0",
        "model/head/bias:0",
    ]
    model = load("keras_on_jax")
    assert (len(model.variables), len(model.trainable_variables)) == (10, 8)
    x = np.ones((1, 4, 4, 2))
    assert_allclose(model.serve(x), model(x), rtol=1e-6)


@pytest.mark.parametrize(
    ("path", "x"),
    [
        ("models/tf2", [[1, 1, 1]]),
        ("models/tf1", [1, 1, 1]),
        ("objects/module", [[1, 1, 1]]),
        ("objects/keras_in_module", [[1, 1]]),
        ("keras_twice", [[1, 1]]),
        ("graphs/tf1.1/saved_model/saved_model", [[1, 1, 1, 1]]),
    ],
)
def test_a_saved_model_has_the_present_variables(load, tmp_path, path, x):
    model = load(path)
    before = model(x)
    variable = model.trainable_variables[0]
    variable.assign(np.random.default_rng(1).normal(size=variable.shape))
    assert not np.allclose(model(x), before)
    for name, each in [("first", model), ("copied", copy.copy(model))]:
        each.save(tmp_path / name)
        again = graphrun.load(tmp_path / name)
        assert_allclose(again(x), model(x), rtol=1e-6)
        assert set(model.signatures) <= set(again.signatures)


def test_a_built_graph_is_saved_with_a_signature(tmp_path):
    with graphrun.Graph() as graph:
        ops.neg(ops.placeholder("float32", [None], name="x"), name="y")
    graphrun.Model(graph).save(tmp_path)
    assert graphrun.load(tmp_path).signatures["serving_default"](x=[2])["y"] == -2


def test_saving_outlasts_a_change_of_folder_and_loses_nothing(root, tmp_path, monkeypatch):
    shutil.copytree(root / "testdata/objects/module", tmp_path / "m")
    monkeypatch.chdir(tmp_path)
    model = graphrun.load("m")
    monkeypatch.chdir(root)
    model.save(tmp_path / "new")
    assert graphrun.load(tmp_path / "new").read_note() == b"a note"
    with pytest.raises(errors.AlreadyExistsError):
        model.save(tmp_path / "m")
    (tmp_path / "m/assets/note.txt").unlink()
    with pytest.raises(errors.FailedPreconditionError, match="note.txt' has changed"):
        model.save(tmp_path / "other")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "new"]


def test_parts_that_are_pickled_together_still_share_their_variables(module, load):
    module.count.assign(7)
    model, count, increment, inner = pickle.loads(
        pickle.dumps((module, module.count, module.increment, module.inner))
    )
    increment()
    assert model.get_count() == count.numpy() == 8 and module.get_count() == 7
    assert inner.shift(1) == 101 and model.read_note() == b"a note"
    note = pickle.loads(pickle.dumps(load("models/tf2").signatures["note"]))
    assert note() == {"text": b"hello"}


def test_the_weights_go_with_their_last_user(load):
    gc.disable()
    try:
        model = load("objects/module")
        model([[1, 1, 1]]), model.variables, model.signatures
        shift, shared = model.inner.shift, weakref.ref(model._loaded)
        del model
        assert shift(1) == 101
        del shift
        assert shared() is None
    finally:
        gc.enable()
