"""What a model keeps between runs, and what its pickles and copies keep of that."""

import copy
import gc
import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import graphrun
from graphrun import errors, ops

each_way_to_copy = pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
)


def loaded(graph, folder):
    graph.save(folder / "graph.pb")
    return graphrun.load(folder / "graph.pb")


@each_way_to_copy
def test_a_copy_has_the_trained_variables_and_goes_its_own_way(root, duplicate):
    for path, step, x in [
        ("tf2", "StatefulPartitionedCall_1", [[1, 1, 1]]),
        ("tf1/model-7", "train", [1, 1, 1]),
    ]:
        model = graphrun.load(root / "testdata/models" / path)
        model.run(targets=[step])
        twin = duplicate(duplicate(model))
        assert_array_equal(twin.run("y", {"x": x}).ravel(), [2, 3, 4])
        twin.run(targets=[step])
        assert_array_equal(duplicate(twin).run("y", {"x": x}).ravel(), [3, 4, 5])
        assert_array_equal(model.run("y", {"x": x}).ravel(), [2, 3, 4])


@each_way_to_copy
def test_a_copy_has_the_tables(tmp_path, duplicate):
    with graphrun.Graph() as graph:
        keys, values = ops.placeholder("string"), ops.placeholder("int64")
        tables = [
            ops.hash_table_v2("string", "int64"),
            ops.mutable_hash_table_v2("string", "int64"),
            ops.mutable_dense_hash_table_v2("", "-", "int64", initial_num_buckets=4),
        ]
        fill = [ops.initialize_table_v2(tables[0], keys, values)]
        fill += [ops.lookup_table_insert_v2(table, keys, values) for table in tables[1:]]
        remove = [ops.lookup_table_remove_v2(table, keys) for table in tables[1:]]
        found = [ops.lookup_table_find_v2(table, keys, np.int64(-1)) for table in tables]
        buckets = ops.lookup_table_export_v2(tables[2], "string", "int64")[0]
    model = loaded(graph, tmp_path)
    model.run(feeds={keys: list("abcd"), values: [1, 2, 3, 4]}, targets=fill)
    model.run(feeds={keys: ["b"]}, targets=remove)
    twin = duplicate(model)
    assert_array_equal(twin.run(found, {keys: list("abz")}), [[1, 2, -1], [1, -1, -1], [1, -1, -1]])
    assert_array_equal(twin.run(buckets), model.run(buckets))


def test_a_pickle_has_lists_strings_and_the_place_in_a_seeded_stream(tmp_path):
    with graphrun.Graph() as graph:
        x, text = ops.placeholder("float32"), ops.placeholder("string")
        rows, words = ops.var_handle_op("variant", []), ops.var_handle_op("string", None)
        assign = [
            ops.assign_variable_op(rows, ops.tensor_list_from_tensor(x, -1)),
            ops.assign_variable_op(words, text),
        ]
        stacked = ops.tensor_list_stack(ops.read_variable_op(rows, "variant"), -1, "float32")
        read = ops.read_variable_op(words, "string")
        noise = ops.random_uniform([4], "float32", seed=1)
    model = loaded(graph, tmp_path)
    given = np.array([[1, 2], [3, 4]], np.float32)
    first = model.run(noise, {x: given, text: [b"a\0", b""]}, targets=assign)
    given[:] = 9
    twin = pickle.loads(pickle.dumps(model))
    for each in model, twin:
        assert_array_equal(each.run(stacked), [[1, 2], [3, 4]])
        assert each.run(read).tolist() == [b"a\0", b""]
    second = twin.run(noise)
    assert_array_equal(second, model.run(noise))
    assert not np.array_equal(first, second)


def test_a_pickle_has_values_of_custom_types(tmp_path, pairs):
    with graphrun.Graph() as graph:
        column, variable = ops.placeholder("int64"), ops.var_handle_op("variant", [])
        assign = ops.assign_variable_op(variable, pairs.sparse_relabel(column, [9]))
        restored = pairs.restore_labels(ops.read_variable_op(variable, "variant"))
    model = loaded(graph, tmp_path)
    model.run(feeds={column: [7, 9, 7]}, targets=[assign])
    assert_array_equal(copy.deepcopy(model).run(restored), [7, 9, 7])


def test_state_that_cannot_be_pickled_is_named(tmp_path):
    with graphrun.Graph() as graph:
        holder = ops.var_handle_op("resource", [], name="holder")
        assign = ops.assign_variable_op(holder, ops.var_handle_op("float32", []))
    model = loaded(graph, tmp_path)
    model.run(targets=[assign])
    with pytest.raises(errors.UnimplementedError, match="variable 'holder'"):
        pickle.dumps(model)


def test_a_pickle_is_of_the_loaded_model_whatever_happens_to_the_files(root, tmp_path, monkeypatch):
    shutil.copytree(root / "testdata/models/tf2", tmp_path / "m")
    monkeypatch.chdir(tmp_path)
    model = graphrun.load("m")
    monkeypatch.chdir(root)
    shutil.rmtree(tmp_path / "m/variables")
    data = pickle.dumps(model)
    (tmp_path / "m/assets/note.txt").write_text("another note")
    with pytest.raises(errors.FailedPreconditionError, match="note.txt' has changed"):
        pickle.dumps(model)
    twin = copy.copy(pickle.loads(data))
    gc.collect()
    assert_array_equal(twin([[1, 1, 2]]), [[1, 2, 6]])
    assert twin.run("PartitionedCall") == b"hello"
