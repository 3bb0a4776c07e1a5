"""Hash tables: each is filled, and then read."""

from typing import Any

import numpy as np

from .. import Array, Call, Draw, array, draws


def as_keys(numbers: Array, dtype: str) -> Array:
    return array(numbers.astype("S") if dtype == "string" else numbers, dtype)


@draws("HashTable", "HashTableV2", "MutableHashTableV2", "MutableHashTableOfTensorsV2")
@draws("MutableDenseHashTableV2", "AnonymousHashTable", "AnonymousMutableHashTable")
@draws("AnonymousMutableHashTableOfTensors", "AnonymousMutableDenseHashTable")
def table(d: Draw) -> tuple[Call, ...]:
    key_dtype, value_dtype = d.dtype("key_dtype"), d.dtype("value_dtype")
    version = "" if d.op == "HashTable" else "V2"
    inputs, value_shape = [], []
    attrs: dict[str, Any] = {"key_dtype": key_dtype, "value_dtype": value_dtype}
    if "Dense" in d.op:
        inputs = [as_keys(np.array(marker), key_dtype) for marker in (-1, -2)]
        attrs["initial_num_buckets"] = d.choice(4, 16)
        value_shape = attrs["value_shape"] = d.shape(0, 1, low=1)
    elif "OfTensors" in d.op:
        value_shape = attrs["value_shape"] = [d.size(1)]
    handle = d.call(*inputs, **attrs)

    count = d.size(0 if "Mutable" in d.op else 1, 8)
    keys = as_keys(array(d.permutation(9)[:count], "int64"), key_dtype)
    values = d.tensor(value_dtype, [count, *value_shape], special=False)
    if "Mutable" in d.op:
        filled = Call("LookupTableInsertV2", handle, keys, values)
        if d.flip(0.3):
            filled = Call("LookupTableRemoveV2", handle, keys[::2]).after(filled)
    else:
        filled = Call(
            d.choice("InitializeTable", "LookupTableImport") + version, handle, keys, values
        )
    wanted = as_keys(d.integers(d.shape(0, 1 if "Dense" in d.op else 2), 0, 9), key_dtype)
    default = d.tensor(value_dtype, value_shape)
    found = Call(f"LookupTableFind{version}", handle, wanted, default)
    return found.after(filled), Call(f"LookupTableSize{version}", handle).after(filled)
