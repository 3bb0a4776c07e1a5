"""Runs a model in PyTorch, eagerly and in true float32, where PyTorch is installed."""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

from models import Array, Model

Lazy = Callable[[dict[Any, Any]], Any]  # Computes a tensor, given those of this run so far.


def lazily(function: Callable[..., Any], *inputs: Lazy) -> Lazy:
    def compute(known: dict[Any, Any]) -> Any:
        if compute not in known:
            known[compute] = function(*(tensor(known) for tensor in inputs))
        return known[compute]

    return compute


class TorchOps:
    """A models.Ops that uploads the weights at once, and leaves the rest to each run."""

    def __init__(self, torch: Any, device: str) -> None:
        self.torch = torch
        self.device = device

    def upload(self, array: Array) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def slide(self, x: Lazy, kernel: Array, bias: Array, stride: int, groups: int) -> Lazy:
        w = self.upload(kernel).contiguous(memory_format=self.torch.channels_last)
        b, padding, conv2d = self.upload(bias), kernel.shape[-1] // 2, self.torch.conv2d
        return lazily(
            lambda t: conv2d(t.permute(0, 3, 1, 2), w, b, stride, padding, 1, groups).permute(
                0, 2, 3, 1
            ),
            x,
        )

    def conv(self, x: Lazy, kernel: Array, bias: Array, stride: int) -> Lazy:
        return self.slide(x, kernel.transpose(3, 2, 0, 1), bias, stride, 1)

    def depthwise(self, x: Lazy, kernel: Array, bias: Array, stride: int) -> Lazy:
        return self.slide(x, kernel.transpose(2, 3, 0, 1), bias, stride, len(bias))

    def dense(self, x: Lazy, weights: Array, bias: Array) -> Lazy:
        w, b = self.upload(weights), self.upload(bias)
        return lazily(lambda t: self.torch.addmm(b, t, w), x)

    def products(self, a: Lazy, b: Lazy) -> Lazy:
        return lazily(self.torch.matmul, a, b)

    def add(self, a: Lazy, b: Lazy) -> Lazy:
        return lazily(self.torch.add, a, b)

    def relu(self, x: Lazy) -> Lazy:
        return lazily(self.torch.relu, x)

    def softmax(self, x: Lazy) -> Lazy:
        return lazily(lambda t: t.softmax(-1), x)

    def gelu(self, x: Lazy) -> Lazy:
        return lazily(self.torch.nn.functional.gelu, x)

    def layer_norm(self, x: Lazy, scale: Array, shift: Array) -> Lazy:
        w, b = self.upload(scale), self.upload(shift)
        return lazily(lambda t: self.torch.layer_norm(t, scale.shape, w, b), x)

    def max_pool(self, x: Lazy) -> Lazy:
        pool = self.torch.max_pool2d
        return lazily(lambda t: pool(t.permute(0, 3, 1, 2), 3, 2, 1).permute(0, 2, 3, 1), x)

    def mean(self, x: Lazy, axes: Sequence[int]) -> Lazy:
        return lazily(lambda t: t.mean(axes), x)

    def reshape(self, x: Lazy, shape: Sequence[int]) -> Lazy:
        return lazily(lambda t: t.reshape(shape), x)

    def transpose(self, x: Lazy, axes: Sequence[int]) -> Lazy:
        return lazily(lambda t: t.permute(axes), x)


def time_in_torch(model: Model, x: Array, device: str) -> tuple[Array, float] | None:
    """The result and the median time in milliseconds."""
    if importlib.util.find_spec("torch") is None:
        return None
    torch = importlib.import_module("torch")
    if device == "cuda" and not torch.cuda.is_available():
        return None
    torch.backends.cudnn.allow_tf32 = False
    ops = TorchOps(torch, device)
    output = model.build(ops, lazily(lambda: ops.upload(x)))
    times: list[float] = []
    with torch.inference_mode():
        result = output({}).cpu().numpy()
        while sum(times) < 1:
            start = time.perf_counter()
            output({}).cpu()
            times.append(time.perf_counter() - start)
    return result, 1000 * statistics.median(times)
