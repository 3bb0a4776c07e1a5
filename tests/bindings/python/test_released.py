"""Pickles that earlier releases wrote. testdata/README.md says how they were made."""

import pickle

from numpy.testing import assert_array_equal


def released(root, name):
    return pickle.loads((root / "testdata/released/0.1.0" / name).read_bytes())


def test_a_saved_model_has_its_variables_and_assets(root):
    model = released(root, "tf2.pickle")
    for opened in model, pickle.loads(pickle.dumps(model)):
        assert_array_equal(opened([[1, 1, 2]]), [[1, 2, 6]])
        assert opened.run("PartitionedCall") == b"hello"


def test_a_meta_graph_has_its_checkpoint(root):
    assert_array_equal(released(root, "tf1.pickle").run("y", {"x": [1, 1, 2]}), [1, 2, 6])
