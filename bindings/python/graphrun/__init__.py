"""Runs TensorFlow graphs without TensorFlow."""

from graphrun import _native, errors, ops
from graphrun._arguments import Argument
from graphrun._compat import Change, Changes, Finding, check, compat
from graphrun._diff import Diff, diff
from graphrun._gradients import NotDifferentiable, RegisterGradient, gradients
from graphrun._graph import Graph, Operation, Tensor
from graphrun._model import Model, load
from graphrun._objects import Asset, SavedObject
from graphrun._plugins import load_op_library
from graphrun._saved_functions import SavedFunction
from graphrun._signatures import Signature
from graphrun._structures import RaggedTensor, SparseTensor
from graphrun._values import custom_type
from graphrun._variables import Variable

__version__: str = _native.version

__all__ = [
    "Argument",
    "Asset",
    "Change",
    "Changes",
    "Diff",
    "Finding",
    "Graph",
    "Model",
    "NotDifferentiable",
    "Operation",
    "RaggedTensor",
    "RegisterGradient",
    "SavedFunction",
    "SavedObject",
    "Signature",
    "SparseTensor",
    "Tensor",
    "Variable",
    "check",
    "compat",
    "custom_type",
    "diff",
    "errors",
    "gradients",
    "load",
    "load_op_library",
    "ops",
]
