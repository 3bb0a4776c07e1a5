"""Runs a model in PyTorch, eagerly, where PyTorch is installed."""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

from models import SECONDS_TO_MEASURE, Array, Model

Lazy = Callable[[dict[Any, Any]], Any]  # Computes a tensor, given those of this run so far.


def lazily(function: Callable[..., Any], *inputs: Lazy) -> Lazy:
    def compute(known: dict[Any, Any]) -> Any:
        if compute not in known:
            known[compute] = function(*(tensor(known) for tensor in inputs))
        return known[compute]

    return compute


class TorchOps:
    """A models.Ops that uploads the weights at once, and leaves the rest to each run."""

    def __init__(self, torch: Any, device: str, layout: Any) -> None:
        self.torch = torch
        self.device = device
        self.layout = layout

    def upload(self, array: Array) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def slide(self, x: Lazy, kernel: Array, bias: Array, stride: int, groups: int) -> Lazy:
        w, b = self.upload(kernel).contiguous(memory_format=self.layout), self.upload(bias)

        def convolve(t: Any) -> Any:
            image = t.permute(0, 3, 1, 2).contiguous(memory_format=self.layout)
            y = self.torch.conv2d(image, w, b, stride, kernel.shape[-1] // 2, 1, groups)
            return y.permute(0, 2, 3, 1)

        return lazily(convolve, x)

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


def time_with(ops: TorchOps, model: Model, x: Array) -> tuple[Array, float]:
    output = model.build(ops, lazily(lambda: ops.upload(x)))
    times: list[float] = []
    with ops.torch.inference_mode():
        result = output({}).cpu().numpy()
        while sum(times) < SECONDS_TO_MEASURE:
            start = time.perf_counter()
            output({}).cpu()
            times.append(time.perf_counter() - start)
    return result, 1000 * statistics.median(times)


def time_in_torch(model: Model, x: Array, device: str, tf32: bool) -> tuple[Array, float] | None:
    """The result and the median time in milliseconds, with the faster layout of images."""
    if importlib.util.find_spec("torch") is None:
        return None
    torch = importlib.import_module("torch")
    if device == "cuda" and not torch.cuda.is_available():
        return None
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = tf32
    layouts = [torch.contiguous_format, *([torch.channels_last] if x.ndim == 4 else [])]
    runs = [time_with(TorchOps(torch, device, layout), model, x) for layout in layouts]
    return min(runs, key=lambda run: run[1])
