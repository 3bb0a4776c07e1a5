"""The checks of `graphrun check` and `graphrun compat`."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from graphrun import _native


class Finding(NamedTuple):
    severity: str  # "error", "warning" or "note".
    kind: str
    message: str
    nodes: list[str]


class Change(NamedTuple):
    op: str
    rule: str
    reason: str
    advice: str


class Changes(NamedTuple):
    breaking: list[Change]
    warnings: list[Change]
    missing: list[str]


def check(
    path: str | os.PathLike[str],
    *,
    against: str | os.PathLike[str] | None = None,
    inputs: Sequence[str] = (),
    fetches: Sequence[str] = (),
    strict: bool = False,
    run: bool = True,
    defaults: bool = False,
) -> list[Finding]:
    """What keeps the model from working here, or from loading where the ops are `against`.

    Here it is also tried on made-up inputs, unless `run` is false. With `defaults`, the attrs that
    take their defaults are noted.
    """
    ops = None if against is None else os.fspath(against)
    rows = _native.check(os.fspath(path), ops, inputs, fetches, strict, run, defaults)
    return [Finding(*row) for row in rows]


def compat(old: str | os.PathLike[str], new: str | os.PathLike[str] | None = None) -> Changes:
    """Judges the changes between two op lists, plugins or models. `new` defaults to our own ops."""
    breaking, warnings, missing = _native.compare_ops(
        os.fspath(old), None if new is None else os.fspath(new)
    )
    return Changes([Change(*row) for row in breaking], [Change(*row) for row in warnings], missing)
