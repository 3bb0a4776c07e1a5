"""Compares graphrun with TensorFlow on random calls of single ops. See docs/testing.md.

A module in families/ says how to draw a call of each of its ops:

    @draws("Sum", "Mean")
    def reduction(d: Draw) -> Call:
        x = d.tensor(d.dtype())
        return d.call(x, d.index(d.axes(x.ndim), "Tidx"), keep_dims=d.flip())
"""

import os

# TensorFlow reads these when it is imported. With oneDNN it would swap kernels for others.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")

from .calls import Call, Output, Variable, constant
from .draw import Draw
from .dtypes import Array, array, dtype_of
from .recipes import draws

__all__ = ["Array", "Call", "Draw", "Output", "Variable", "array", "constant", "draws", "dtype_of"]
