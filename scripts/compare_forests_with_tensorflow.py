#!/usr/bin/env python3
# mypy: allow-untyped-decorators
"""Trains forests of many kinds, and holds graphrun's results against TensorFlow's.

It needs ydf 0.13 and tensorflow-decision-forests 1.12.
"""

import argparse
import gzip
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_decision_forests as tfdf
import ydf
from side_by_side import Case

BOOSTED, RANDOM, TASK = ydf.GradientBoostedTreesLearner, ydf.RandomForestLearner, ydf.Task
KINDS: dict[str, tuple[Any, dict[str, Any]]] = {
    "boosted_binary": (BOOSTED, {"label": "yes"}),
    "boosted_classes": (BOOSTED, {"label": "grade"}),
    "boosted_logits": (BOOSTED, {"label": "grade", "apply_link_function": False}),
    "boosted_focal": (BOOSTED, {"label": "yes", "loss": "BINARY_FOCAL_LOSS"}),
    "boosted_poisson": (BOOSTED, {"label": "visits", "task": TASK.REGRESSION, "loss": "POISSON"}),
    "boosted_ranking": (
        BOOSTED,
        {"label": "stars", "task": TASK.RANKING, "ranking_group": "query"},
    ),
    "boosted_bins": (BOOSTED, {"label": "yes", "discretize_numerical_columns": True}),
    "boosted_oblique": (BOOSTED, {"label": "yes", "split_axis": "SPARSE_OBLIQUE"}),
    "boosted_missing": (
        BOOSTED,
        {"label": "yes", "allow_na_conditions": True, "missing_value_policy": "LOCAL_IMPUTATION"},
    ),
    "random_votes": (RANDOM, {"label": "grade"}),
    "random_shares": (RANDOM, {"label": "yes", "winner_take_all": False}),
    "random_regression": (RANDOM, {"label": "visits", "task": TASK.REGRESSION}),
    "random_uplift": (
        RANDOM,
        {"label": "visits", "task": TASK.NUMERICAL_UPLIFT, "uplift_treatment": "treated"},
    ),
}


def table(rows: int, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The features, of which some are missing or rare, and several labels."""
    dice = np.random.default_rng(seed)
    numbers = dice.normal(size=(6, rows)).astype(np.float32)
    city, member = dice.zipf(1.3, rows) % 90, dice.random(rows) < 0.4
    tags = dice.random((rows, 8)) < 0.25
    score = numbers[0] * numbers[1] + np.sin(2 * numbers[2:].sum(0)) + city % 3 / 2 + member
    score += tags[:, 0] * 1.5 - tags[:, 1] + dice.normal(size=rows) / 3
    numbers[dice.random(numbers.shape) < 0.05] = np.nan
    features = {f"x{i}": column for i, column in enumerate(numbers)} | {
        "city": np.array([b"" if c == 4 else b"c%d" % c for c in city], object),
        "member": member,
        "tags": [[b"t%d" % i for i in np.flatnonzero(row)] for row in tags],
    }
    labels = {
        "yes": np.where(score > 0.8, "yes", "no"),
        "grade": np.array(["low", "middle", "high"])[np.digitize(score, [0, 1.5])],
        "visits": dice.poisson(np.exp(np.clip(score, -2, 2))).astype(np.float32),
        "stars": np.clip(score.round(), 0, 4).astype(np.float32),
        "query": np.arange(rows) // 10,
        "treated": dice.integers(2, size=rows),
    }
    return features, labels


def export(kind: str, trees: int, path: Path) -> None:
    features, labels = table(3000, 0)
    tags = features.pop("tags")
    size = {"num_trees": trees} | ({"max_depth": 4} if trees < 10 else {})
    if kind in KINDS:
        learner, options = KINDS[kind]
        if kind == "random_uplift":
            del features["member"]  # Its learner takes no bools.
        options = options | size | ({"validation_ratio": 0.0} if learner is BOOSTED else {})
        model = learner(features=list(features), **options).train(features | labels, verbose=0)
        model.to_tensorflow_saved_model(str(path), mode="tf")
        return
    inputs = {"x0": features["x0"], "tags": tf.ragged.constant(tags)}
    model = tfdf.keras.GradientBoostedTreesModel(
        verbose=0, validation_ratio=0.0, apply_link_function=kind != "keras_logit", **size
    )
    model.fit(tf.data.Dataset.from_tensor_slices((inputs, labels["yes"] == "yes")).batch(1000))

    @tf.function(input_signature=[tf.TensorSpec([None]), tf.TensorSpec([None], tf.string)])
    def serve(x0: Any, tags: Any) -> Any:
        given = {"x0": x0, "tags": tf.strings.split(tags)}
        leaves = {"leaves": model.call_get_leaves(given)} if kind == "keras_leaves" else {}
        return {"p": model(given)} | leaves

    if kind == "keras_leaves":
        model.predict_get_leaves(tf.data.Dataset.from_tensor_slices(inputs).take(1).batch(1))
    tf.saved_model.save(model, str(path), signatures=serve)


def compare(arguments: argparse.Namespace, folder: Path) -> bool:
    export(folder.name, arguments.trees, folder / "model")
    loaded = tf.saved_model.load(str(folder / "model"))
    serve = loaded.signatures["serving_default"]
    features, _ = table(arguments.rows, 1)
    features["tags"] = np.array([b" ".join(row) for row in features["tags"]], object)
    specs = serve.structured_input_signature[1]
    feeds = {
        key: tf.constant(features[key].astype(spec.dtype.as_numpy_dtype))
        for key, spec in specs.items()
    }
    graph = folder / "model/saved_model.pb"
    graph.write_bytes(gzip.compress(graph.read_bytes(), mtime=0))
    case = Case(arguments.graphrun, folder, "model")
    case.write(feeds, serve(**feeds), f"ydf {ydf.__version__}, tensorflow {tf.__version__}")
    return case.report(lambda: serve(**feeds), arguments.time)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphrun", type=Path)
    parser.add_argument("names", nargs="*", help="the kinds of forest; by default all")
    parser.add_argument("--trees", type=int, default=30)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--time", action="store_true", help="time them too")
    parser.add_argument("--keep", type=Path, help="leave the cases in this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        names = arguments.names or [*KINDS, "keras_sets", "keras_logit", "keras_leaves"]
        agreed = [compare(arguments, (arguments.keep or Path(scratch)) / name) for name in names]
    print(f"{sum(agreed)} of {len(agreed)} agree")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    raise SystemExit(main())
