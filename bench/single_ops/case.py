"""What a case is, and the random inputs that it can ask for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import tensorflow as tf


@dataclass(frozen=True)
class Fed:
    """An argument that is fed, so that no engine can compute the op ahead of the run."""

    draw: Callable[[Any], Any]  # From a generator of random numbers to an array.
    dtype: str | None = None  # By default, that of the case.

    def array(self, random: Any, dtype: str) -> Any:
        wanted = tf.as_dtype(self.dtype or dtype)
        values = self.draw(random)
        if wanted.is_complex:
            values = values + 1j * self.draw(random)
        return np.asarray(values, object if wanted == tf.string else None).astype(
            wanted.as_numpy_dtype
        )


def normal(*shape: int, dtype: str | None = None) -> Fed:
    return Fed(lambda random: random.normal(size=shape), dtype)


def uniform(low: float, high: float, *shape: int, dtype: str | None = None) -> Fed:
    return Fed(lambda random: random.uniform(low, high, shape), dtype)


def indices(limit: int, *shape: int) -> Fed:
    return uniform(0, limit, *shape, dtype="int32")


def ascending(limit: int, count: int, dtype: str | None = "int32") -> Fed:
    return Fed(lambda random: np.sort(random.uniform(0, limit, count)), dtype)


def flags(*shape: int) -> Fed:
    return Fed(lambda random: random.random(shape) < 0.5, "bool")


def positive_definite(*shape: int) -> Fed:
    def draw(random: Any) -> Any:
        root = random.normal(size=shape)
        return root @ root.swapaxes(-1, -2) / shape[-1] + np.eye(shape[-1])

    return Fed(draw)


def texts(count: int, draw: Callable[[Any], bytes]) -> Fed:
    return Fed(lambda random: [draw(random) for _ in range(count)], "string")


@dataclass(frozen=True)
class Case:
    name: str
    dtype: str
    function: Callable[..., Any]
    arguments: dict[str, Any]
    canonical: Callable[[Any], Any] = np.asarray  # What is compared of each result.

    def build(self) -> tuple[bytes, dict[str, Any], list[str]]:
        """The serialised graph, its feeds and its fetches."""
        random = np.random.default_rng(0)
        feeds = {}

        def argument(value: Any) -> Any:
            if not isinstance(value, Fed):
                return value
            array = value.array(random, self.dtype)
            placeholder = tf.compat.v1.placeholder(tf.as_dtype(array.dtype), array.shape)
            feeds[placeholder.name] = array
            return placeholder

        with tf.Graph().as_default() as graph:
            results = self.function(**tf.nest.map_structure(argument, self.arguments))
        fetches = [result.name for result in tf.nest.flatten(results, expand_composites=True)]
        return graph.as_graph_def().SerializeToString(), feeds, fetches


def cases(
    title: str,
    dtypes: str,
    function: Callable[..., Any] | None = None,
    /,
    **arguments: Any,
) -> list[Case]:
    """A case for each of the dtypes. Without a function, the title starts with an op's name."""
    function = function or getattr(tf.raw_ops, title.split()[0])
    return [Case(f"{title}, {dtype}", dtype, function, arguments) for dtype in dtypes.split()]


def compared_by(canonical: Callable[[Any], Any], plain: list[Case]) -> list[Case]:
    """For the ops whose results are not unique."""
    return [replace(case, canonical=canonical) for case in plain]
