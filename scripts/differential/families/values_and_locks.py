"""Maps in variants, and critical sections."""

import time

import numpy as np

from .. import Call, Draw, Output, Variable, array, draws
from ..dtypes import NUMBERS


@draws("EmptyTensorMap", "TensorMapInsert", "TensorMapErase", "TensorMapLookup", spoil=False)
@draws("TensorMapHasKey", "TensorMapSize", spoil=False)
def tensor_map(d: Draw) -> tuple[Call, ...]:
    key_dtype, dtype = d.choice("int32", "int64", "string"), d.choice("float32", "string", *NUMBERS)
    keys = [d.tensor(key_dtype, d.shape(0, 1, low=1, high=2)) for _ in range(4)]
    handle = Call("EmptyTensorMap")
    for key in (*keys[:3], keys[0]):
        handle = Call("TensorMapInsert", handle, key, d.tensor(dtype))
    if d.flip():
        handle = Call("TensorMapErase", handle, d.choice(*keys[1:]), value_dtype=dtype)
    return (
        Call("TensorMapLookup", handle, d.choice(keys[0], *keys), value_dtype=dtype),
        Call("TensorMapHasKey", handle, d.choice(*keys)),
        Call("TensorMapSize", handle),
    )


@draws("TensorMapStackKeys", spoil=False)
def stacked_keys(d: Draw) -> Output:
    """Their order is not defined, so they are sorted."""
    dtype, shape = d.choice("int32", "int64"), d.shape(0, 2, low=1)
    handle = Call("EmptyTensorMap")
    for _ in range(d.size()):
        handle = Call("TensorMapInsert", handle, d.tensor(dtype, shape), 1.0)
    keys = Call("Reshape", d.call(handle, key_dtype=dtype), [-1])
    return Call("TopKV2", keys, Call("Size", keys)).output(0)


@draws("MutexV2", "MutexLock", "ConsumeMutexLock", spoil=False)
def critical_sections(d: Draw) -> tuple[Call, ...]:
    """Each reads a variable and writes it again, and only the mutex keeps them apart."""
    mutex = Call("MutexV2", shared_name=f"mutex{d.integer(0, 2**40)}")
    total = Variable(array(0, "int32"))
    ends = []
    for _ in range(d.integer(1, 3)):
        lock = Call("MutexLock", mutex)
        value = Call("ReadVariableOp", total, dtype="int32").after(lock)
        write = Call("AssignVariableOp", total, Call("AddV2", value, d.integer(1, 99)))
        ends.append(Call("ConsumeMutexLock", lock).after(write))
    return tuple(ends)


@draws("Timestamp", gradient=False, spoil=False)
def timestamp(d: Draw) -> Call:
    """Only whether it is within an hour of Python's clock."""
    return Call("Less", Call("Abs", Call("Sub", d.call(), np.array(time.time()))), np.array(3600.0))
