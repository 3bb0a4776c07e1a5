"""The signatures of a model."""

import functools
from typing import Any

from graphrun import _arguments, _native
from graphrun._arguments import Argument
from graphrun._loaded import Loaded
from graphrun._values import from_tensor


class Signature:
    """Takes its `inputs` by key or in one dict, and gives a dict of its `outputs`."""

    def __init__(self, loaded: Loaded, name: str) -> None:
        self._loaded, self.name = loaded, name

    @functools.cached_property
    def _call(self) -> _native.Call:
        return self._loaded.contents.signature(self.name)

    @functools.cached_property
    def inputs(self) -> dict[str, Argument]:
        return _arguments.described(self._call.inputs())

    @functools.cached_property
    def outputs(self) -> dict[str, Argument]:
        return _arguments.described(self._call.outputs())

    @property
    def structured_input_signature(self) -> tuple[tuple[()], dict[str, Argument]]:
        """TensorFlow's name for `inputs`."""
        return (), self.inputs

    @property
    def structured_outputs(self) -> dict[str, Argument]:
        """TensorFlow's name for `outputs`."""
        return self.outputs

    @functools.cached_property
    def _defaults(self) -> dict[str, _native.Tensor]:
        pairs = zip(self.inputs, self._call.defaults(), strict=True)
        return {key: value for key, value in pairs if value is not None}

    def __call__(self, /, *arguments: Any, **keywords: Any) -> dict[str, Any]:
        owner = f"the signature {self.name}"
        values = dict(self._defaults)
        for key, value in _arguments.by_key(owner, list(self.inputs), arguments, keywords).items():
            if key not in self.inputs:
                raise _arguments.unknown_input(owner, key, self.inputs)
            values[key] = _arguments.converted(f"input '{key}'", value, self.inputs[key].dtype)
            _arguments.check_shape(f"input '{key}'", values[key].shape, self.inputs[key].shape)
        if missing := {key: each for key, each in self.inputs.items() if key not in values}:
            raise _arguments.missing_inputs(owner, missing)
        results = self._call.run([values[key] for key in self.inputs], _arguments.is_main_thread())
        return dict(zip(self.outputs, map(from_tensor, results), strict=True))

    def __repr__(self) -> str:
        return f"<graphrun.Signature {self.name}({', '.join(self.inputs)})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Signature, (self._loaded, self.name)
