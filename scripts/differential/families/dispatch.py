"""Ops that choose a device or a variable, or whose work TensorFlow would schedule."""

from .. import Call, Draw, Variable, draws
from ..dtypes import NUMBERS


@draws("DeviceIndex")
def device_index(d: Draw) -> Call:
    names = ["CPU", "GPU", "TPU"]
    return d.call(device_names=[names[i] for i in d.permutation(3)[: d.integer(1, 3)]])


@draws("RefSelect", gradient=False)
def ref_select(d: Draw) -> Call:
    variables = [Variable(d.tensor(d.dtype())) for _ in range(d.integer(1, 3))]
    return d.call(d.integer(0, len(variables) - 1), variables)


# TensorFlow leaves the rows that no input has filled uninitialised, and loses strings.
@draws("ParallelConcat", spoil=False, excuse="must be fully defined")
def parallel_concat(d: Draw) -> Call:
    row, count = d.shape(0, 3, low=1), d.integer(1, 4)
    dtype = d.dtype(among=(*NUMBERS, "bool"))
    return d.call([d.tensor(dtype, [1, *row]) for _ in range(count)], shape=[count, *row])
