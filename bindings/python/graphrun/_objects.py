"""The Python objects of a TensorFlow 2 SavedModel, made again as they are asked for."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from graphrun._loaded import Loaded
from graphrun._saved_functions import SavedFunction
from graphrun._signatures import Signature
from graphrun._values import from_tensor
from graphrun._variables import Variable, variable_at
from graphrun.errors import ArgumentError, DataLossError, UnimplementedError

# A list keeps the places of its items that were not saved, and a file must not make us allocate.
_LONGEST_LIST = 1 << 20


class Asset(NamedTuple):
    """A file that came with the model."""

    asset_path: str


class SavedObject:
    """Has the attributes that were saved, and can be called if its `__call__` was."""

    def __init__(self, loaded: Loaded, position: int, path: str) -> None:
        self.__loaded, self.__position, self.__path = loaded, position, path

    @functools.cached_property
    def _saved_children(self) -> dict[str, int]:
        objects = self.__loaded.objects
        return dict(objects[self.__position][1]) if objects else {}

    def __getattr__(self, name: str) -> Any:
        if name not in self._saved_children:
            public = [child for child in self._saved_children if not child.startswith("_")]
            raise AttributeError(
                f"{self.__path or 'the model'} has no saved attribute {name!r}; it has {public}",
                name=name,
                obj=self,
            )
        path = f"{self.__path}.{name}" if self.__path else name
        child = object_at(self.__loaded, self._saved_children[name], path)
        return self.__dict__.setdefault(name, child)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if "__call__" not in self._saved_children:
            raise ArgumentError(f"{self.__path or 'the model'} was saved without a __call__")
        function = self.__dict__.get("__call__") or self.__getattr__("__call__")
        return function(*arguments, **keywords)

    def __dir__(self) -> list[str]:
        return list(self._saved_children)

    def __repr__(self) -> str:
        return f"<graphrun.SavedObject {self.__path or 'root'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedObject, (self.__loaded, self.__position, self.__path)


def _container(loaded: Loaded, position: int, path: str, above: dict[int, Any]) -> Any:
    """`above` has the lists and dicts that are being filled, one of which may hold itself."""
    kind, children, *_ = loaded.objects[position]
    if kind == "trackable_dict_wrapper":
        fields: dict[str, Any] = above.setdefault(position, {})
        for key, child in children:
            fields[key] = object_at(loaded, child, f"{path}[{key!r}]", above)
        return fields
    places = {int(key): child for key, child in children if key.isdecimal() and len(key) < 20}
    if max(places, default=0) >= _LONGEST_LIST:
        raise DataLossError(f"{path} claims to have {max(places) + 1} items")
    items: list[Any] = above.setdefault(position, [None] * (max(places, default=-1) + 1))
    for place, child in places.items():
        items[place] = object_at(loaded, child, f"{path}[{place}]", above)
    if kind == "trackable_list_wrapper":
        return items
    above[position] = tuple(items)
    return above[position]


def object_at(loaded: Loaded, position: int, path: str, above: dict[int, Any] | None = None) -> Any:
    kind, children, node, name, trainable = loaded.objects[position]
    above = {} if above is None else above
    if position in above:
        return above[position]
    if kind == "variable":
        if not node:
            raise UnimplementedError(f"the variable {path} has no node in the model's graph")
        return variable_at(loaded, node, f"{name}:0", trainable)
    if kind == "constant":
        return from_tensor(loaded.contents.constant(node))
    if kind == "asset":
        return Asset(name)
    if kind == "signature_map":
        return signatures_of(loaded)
    is_named_tuple = not all(key.isdecimal() for key, _ in children)
    if kind in ("trackable_list_wrapper", "trackable_dict_wrapper") or (
        kind == "trackable_tuple_wrapper" and not is_named_tuple
    ):
        return _container(loaded, position, path, above)
    with loaded.lock:
        made = (SavedFunction if kind == "function" else SavedObject)(loaded, position, path)
        return loaded.made.setdefault(position, made)


def signatures_of(loaded: Loaded) -> dict[str, Signature]:
    with loaded.lock:
        return {
            name: loaded.made.setdefault(("signature", name), Signature(loaded, name))
            for name in loaded.contents.signatures()
        }


def variables_of(loaded: Loaded) -> list[Variable]:
    """Each once, in the order of the objects, or else of the graph."""
    found = [
        (node, name, trainable)
        for kind, _, node, name, trainable in loaded.objects
        if kind == "variable" and node
    ]
    if not loaded.objects:
        found = [(node, node, trainable) for node, trainable in loaded.contents.variables()]
    variables = (variable_at(loaded, node, f"{name}:0", each) for node, name, each in found)
    return list(dict.fromkeys(variables))
