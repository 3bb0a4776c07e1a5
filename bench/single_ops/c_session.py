"""Runs a graph through TensorFlow's C API, so that both engines are called alike."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

STRING_BYTES = 24  # The size of a TF_TString.


class Port(ctypes.Structure):
    _fields_ = [("operation", c_void_p), ("index", c_int)]


class Library:
    def __init__(self, file: Path) -> None:
        # Each engine must keep to its own Abseil and Protocol Buffers.
        self._library = ctypes.CDLL(str(file), mode=os.RTLD_LOCAL | os.RTLD_DEEPBIND)

    def call(self, name: str, *arguments: Any, result: Any = None) -> Any:
        function = getattr(self._library, "TF_" + name)
        function.restype = result
        return function(*arguments)

    def pointer(self, name: str, *arguments: Any) -> c_void_p:
        return c_void_p(self.call(name, *arguments, result=c_void_p))

    def checked(self, name: str, *arguments: Any) -> c_void_p:
        """Calls a function whose last argument is a status."""
        status = self.pointer("NewStatus")
        result = self.pointer(name, *arguments, status)
        failed = self.call("GetCode", status, result=c_int) != 0
        message = self.call("Message", status, result=c_char_p)
        self.call("DeleteStatus", status)
        if failed:
            raise RuntimeError(message.decode())
        return result

    def to_tensor(self, array: Any) -> c_void_p:
        dtype = tf.as_dtype(array.dtype)
        dims = (c_int64 * array.ndim)(*array.shape)
        size = array.size * STRING_BYTES if dtype == tf.string else array.nbytes
        tensor = self.pointer(
            "AllocateTensor", dtype.as_datatype_enum, dims, array.ndim, c_size_t(size)
        )
        data = self.call("TensorData", tensor, result=c_void_p)
        if dtype != tf.string:
            ctypes.memmove(data, array.tobytes(), size)
            return tensor
        for index, text in enumerate(array.flat):
            element = c_void_p(data + index * STRING_BYTES)
            self.call("StringInit", element)
            self.call("StringCopy", element, text, c_size_t(len(text)))
        return tensor

    def to_array(self, tensor: c_void_p) -> Any:
        dtype = tf.as_dtype(self.call("TensorType", tensor, result=c_int))
        rank = self.call("NumDims", tensor, result=c_int)
        shape = [self.call("Dim", tensor, axis, result=c_int64) for axis in range(rank)]
        data = self.call("TensorData", tensor, result=c_void_p)
        if dtype != tf.string:
            size = self.call("TensorByteSize", tensor, result=c_size_t)
            return np.frombuffer(ctypes.string_at(data, size), dtype.as_numpy_dtype).reshape(shape)
        texts = np.empty(shape, object)
        for index in range(texts.size):
            element = c_void_p(data + index * STRING_BYTES)
            size = self.call("StringGetSize", element, result=c_size_t)
            texts.flat[index] = ctypes.string_at(
                self.pointer("StringGetDataPointer", element), size
            )
        return texts


class Call:
    """A session on the calling thread alone, with its feeds. It is a context manager."""

    def __init__(
        self, library: Library, graph_def: bytes, feeds: dict[str, Any], fetches: Sequence[str]
    ) -> None:
        self._library = library
        self._graph = library.pointer("NewGraph")
        buffer = library.pointer("NewBufferFromString", graph_def, c_size_t(len(graph_def)))
        options = library.pointer("NewImportGraphDefOptions")
        library.checked("GraphImportGraphDef", self._graph, buffer, options)
        library.call("DeleteImportGraphDefOptions", options)
        library.call("DeleteBuffer", buffer)

        config = tf.compat.v1.ConfigProto(
            intra_op_parallelism_threads=1, inter_op_parallelism_threads=-1
        ).SerializeToString()
        options = library.pointer("NewSessionOptions")
        library.checked("SetConfig", options, config, c_size_t(len(config)))
        self._session = library.checked("NewSession", self._graph, options)
        library.call("DeleteSessionOptions", options)

        self._feeds = self._ports(list(feeds))
        self._values = (c_void_p * len(feeds))(*map(library.to_tensor, feeds.values()))
        self._fetches = self._ports(fetches)

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, *_: object) -> None:
        self._library.checked("DeleteSession", self._session)
        self._library.call("DeleteGraph", self._graph)
        self._delete([c_void_p(value) for value in self._values])

    def run(self) -> None:
        self._delete(self._fetch())

    def results(self) -> list[Any]:
        tensors = self._fetch()
        arrays = [self._library.to_array(tensor) for tensor in tensors]
        self._delete(tensors)
        return arrays

    def _ports(self, names: Sequence[str]) -> Any:
        ports = (Port * len(names))()
        for port, name in zip(ports, names, strict=True):
            node, index = name.split(":")
            port.operation = self._library.pointer(
                "GraphOperationByName", self._graph, node.encode()
            )
            port.index = int(index)
        return ports

    def _fetch(self) -> list[c_void_p]:
        results = (c_void_p * len(self._fetches))()
        inputs = (self._feeds, self._values, len(self._feeds))
        outputs = (self._fetches, results, len(results))
        self._library.checked("SessionRun", self._session, None, *inputs, *outputs, None, 0, None)
        return [c_void_p(result) for result in results]

    def _delete(self, tensors: list[c_void_p]) -> None:
        for tensor in tensors:
            self._library.call("DeleteTensor", tensor)
