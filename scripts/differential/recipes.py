"""The registry of the functions that draw calls."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .calls import Results
from .draw import Draw
from .equivalents import Equivalent

DrawCall = Callable[[Draw], Results]
EditNode = Callable[[Any, Any], None]


@dataclass(frozen=True)
class Recipe:
    op: str
    family: str
    draw: DrawCall
    rtol: float
    gradient: bool
    spoil: bool
    excuse: str
    stand_in: EditNode | None
    equivalent: Equivalent | None


_RECIPES: list[Recipe] = []


def draws(
    *ops: str,
    rtol: float = 0,
    gradient: bool = True,
    spoil: bool = True,
    excuse: str = "",
    stand_in: EditNode | None = None,
    equivalent: Equivalent | None = None,
) -> Callable[[DrawCall], DrawCall]:
    """Registers a function that draws a valid call of `d.op`, which is one of the ops.

    `rtol` is a floor for the tolerances of all dtypes. `gradient=False` is for an op whose gradient
    in TensorFlow is wrong, and `spoil=False` for one that reads out of bounds on bad input there.
    `excuse` is a regular expression for those of TensorFlow's refusals that graphrun need not make.
    `stand_in(node, graph)` rewrites a NodeDef that TensorFlow cannot run into equivalent ones.
    `equivalent(inputs, attrs)` computes its outputs with TensorFlow's Python instead.
    """

    def register(draw: DrawCall) -> DrawCall:
        family = draw.__module__.rpartition(".")[2]
        for op in ops:
            recipe = Recipe(op, family, draw, rtol, gradient, spoil, excuse, stand_in, equivalent)
            _RECIPES.append(recipe)
        return draw

    return register


def family_names() -> list[str]:
    folder = Path(__file__).with_name("families")
    return [module.name for module in pkgutil.iter_modules([str(folder)])]


def load_recipes(families: list[str]) -> list[Recipe]:
    for family in families:
        importlib.import_module(f".families.{family}", __package__)
    return [recipe for recipe in _RECIPES if recipe.family in families]
