import numpy as np
import pytest

import graphrun
from graphrun import errors


@pytest.fixture
def original(root):
    return root / "testdata/models/tf2"


@pytest.fixture
def changed(original, tmp_path):
    model = graphrun.load(original)
    model.variables[0].assign(model.variables[0] * 2)
    model.save(tmp_path / "changed")
    return tmp_path / "changed"


def test_names_the_weight_that_changed(original, changed):
    report = graphrun.diff(original, changed, feeds={"x": [[1, 1, 2]]})
    assert not report["same"] and report["made_up_inputs"] == []
    assert [cause["kind"] for cause in report["first"]["causes"]] == ["weight"]
    assert report["outputs"][0]["relative_error"] == pytest.approx(1)
    assert f"They part ways at {report['first']['a']}" in str(report)
    assert report["first"]["a"] in report.html and report.html.startswith("<!")


def test_a_model_is_the_same_under_another_setting(original):
    report = graphrun.diff(original, b={"optimize": False, "tags": ["serve"]}, fetches="y")
    assert report["same"] and report["first"] is None
    assert report["b"]["label"].endswith("optimize=False, tags=serve")
    assert len(report["made_up_inputs"]) == 1


def test_tolerances_apply(original, changed):
    report = graphrun.diff(original, changed, rtol=2, atol=0)
    assert report["outputs"][0]["agrees"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "nothing to compare"),
        ({"b": {"colour": "red"}}, "there is no setting 'colour'"),
        ({"b": {"as_of": 1.1}}, "as_of: expected a string"),
        ({"b": {"threads": 1}, "rtol": -1}, "rtol: expected a number from 0"),
        ({"b": {"threads": 1}, "feeds": {"x": [["a"]]}}, "feed 'x'"),
    ],
)
def test_wrong_arguments_are_named(original, keywords, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        graphrun.diff(original, **keywords)


def test_check_numerics_names_the_node(original):
    model = graphrun.load(original, check_numerics=True)
    with pytest.raises(errors.InvalidArgumentError, match="turns finite inputs into infinity"):
        model(np.full((1, 3), 3e38, np.float32))
