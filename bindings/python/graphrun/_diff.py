"""The comparison of `graphrun diff`."""

import json
import math
import numbers
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from graphrun import _arguments, _native
from graphrun._arguments import PathLike, each, expect
from graphrun.errors import ArgumentError


class Diff(dict[str, Any]):
    """The report under the keys of its JSON. `str` gives its text, and `html` is its page."""

    def __init__(self, report: str, text: str, html: str) -> None:
        super().__init__(json.loads(report))
        self._text, self.html = text, html

    def __str__(self) -> str:
        return self._text


def _settings(side: str, settings: Mapping[str, Any] | None) -> list[tuple[str, str]]:
    pairs = []
    for name, value in expect(side, settings or {}, Mapping, "a dict of settings").items():
        if name == "as_of":
            expect("as_of", value, str, "a string, since 1.1 and 1.10 are one number")
        texts = [os.fspath(v) if isinstance(v, os.PathLike) else str(v) for v in each(value)]
        texts = [",".join(texts)] if name == "tags" else texts
        pairs += [(str(name).replace("_", "-"), text) for text in texts]
    return pairs


def _tolerance(name: str, value: Any) -> float | None:
    if expect(name, value, numbers.Real | None, "a number") is None:
        return None
    if not 0 <= value < math.inf:
        raise ArgumentError(f"{name}: expected a number from 0, found {value}")
    return float(value)


def diff(
    model_a: PathLike,
    model_b: PathLike | None = None,
    *,
    feeds: Mapping[str, Any] | None = None,
    fetches: str | Sequence[str] | Mapping[str, str] = (),
    a: Mapping[str, Any] | None = None,
    b: Mapping[str, Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    timeout: float | None = None,
) -> Diff:
    """Runs both on the same inputs, and finds the first tensor that differs.

    Inputs that `feeds` lacks are made up. A dict of `fetches` maps names in A to names in B.
    `a` and `b` hold the settings of each side, such as {"precision": "int8"}.
    """
    if model_b is None and not a and not b:
        raise ArgumentError("nothing to compare: give a second model, or settings in a or b")
    given = expect("feeds", feeds or {}, Mapping, "a dict")
    outputs = fetches if isinstance(fetches, Mapping) else dict.fromkeys(each(fetches), "")
    for name in [*given, *outputs, *outputs.values()]:
        expect("feeds and fetches", name, str, "names")
    values: list[_native.Tensor] = []  # They lend their memory, and are freed with the GIL held.

    def convert(name: str, dtype: str) -> _native.Tensor:
        values.append(_arguments.converted(f"feed '{name}'", given[name], dtype))
        return values[-1]

    report, text, html, messages = _native.diff(
        _arguments.path("model_a", model_a),
        _settings("a", a),
        _arguments.path("model_b", model_a if model_b is None else model_b),
        _settings("b", b),
        list(given),
        convert,
        list(outputs.items()),
        _tolerance("rtol", rtol),
        _tolerance("atol", atol),
        expect("timeout", timeout, numbers.Real | None, "a number of seconds"),
        _arguments.is_main_thread(),
    )
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return Diff(report, text, html)
