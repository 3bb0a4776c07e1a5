"""Programs that today's JAX does not write, as text, with results from their definitions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Program:
    about: str
    text: str
    inputs: list[Any]
    outputs: list[Any]
    version: int = 9  # Of XlaCallModule.
    stablehlo: str = "1.13.0"
    attrs: dict[str, str] = field(default_factory=dict)
    library: str = ""
    keys: dict[str, Any] = field(default_factory=dict)  # Of case.json.


def floats(*rows: Any) -> Any:
    return np.array(rows, np.float32)


def with_types(text: str) -> str:
    for short, full in {"F": "f32", "I": "i32", "V": "2xf32", "M": "2x2xf32", "A": "?xf32"}.items():
        text = text.replace(f"${short}", f"tensor<{full}>")
    return text.replace("$T", "!stablehlo.token").replace("hlo::", "stablehlo.")


SIZES = """
func.func @main(%n: $I, %x: $A) -> $A {
  %shape = hlo::reshape %n : ($I) -> tensor<1xi32>
  %count = hlo::dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> $A
  %y = hlo::add %x, %count : $A
  return %y : $A
}"""

CALLBACK = """
func.func @main(%before: $T, %x: $V) -> ($T, $V) {
  %after, %y = hlo::custom_call @tf.call_tf_function(%before, %x) {
    has_side_effect = true, tf.backend_config = {called_index = 0, has_token_input_output = true}
  } : ($T, $V) -> ($T, $V)
  %both = hlo::after_all %before, %after : $T
  %limit = hlo::constant dense<9.0> : $V
  %z = hlo::while(%w = %y) : $V cond {
    %are_low = hlo::compare LT, %w, %limit : ($V, $V) -> tensor<2xi1>
    %first = hlo::slice %are_low [0:1] : (tensor<2xi1>) -> tensor<1xi1>
    %goes_on = hlo::reshape %first : (tensor<1xi1>) -> tensor<i1>
    hlo::return %goes_on : tensor<i1>
  } do {
    %next = hlo::custom_call @tf.call_tf_function(%w) {
      tf.backend_config = {called_index = 0}
    } : ($V) -> $V
    hlo::return %next : $V
  }
  return %both, %z : $T, $V
}"""

SQUARE = """library {
  function {
    signature {
      name: "square"
      input_arg { name: "x" type: DT_FLOAT }
      output_arg { name: "y" type: DT_FLOAT }
    }
    node_def { name: "s" op: "Square" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
    ret { key: "y" value: "s:y:0" }
  }
}
"""

OLD_TOKEN = """
func.func @main(%token: tensor<0xi1> {jax.token = true}, %x: $V) -> (tensor<0xi1>, $V) {
  %y = hlo::negate %x : $V
  return %token, %y : tensor<0xi1>, $V
}"""

EVEN = """
func.func @main(%x: $A) -> $A {
  %n = hlo::get_dimension_size %x, dim = 0 : ($A) -> $I
  %one = hlo::constant dense<1> : $I
  %rest = hlo::and %n, %one : $I
  %is_even = hlo::compare NE, %rest, %one : ($I, $I) -> tensor<i1>
  hlo::custom_call @shape_assertion(%is_even, %rest, %n) {
    has_side_effect = true, error_message = "Halving {1} leaves {0}."
  } : (tensor<i1>, $I, $I) -> ()
  return %x : $A
}"""

DEVICES = """
func.func @main(%x: $V) -> ($V, $V) {
  %all = "hlo::all_gather"(%x) {
    all_gather_dim = 0, replica_groups = dense<0> : tensor<1x1xi64>
  } : ($V) -> $V
  %sum = "hlo::all_reduce"(%all) ({
    ^body(%a: $F, %b: $F):
      %c = hlo::add %a, %b : $F
      hlo::return %c : $F
  }) {replica_groups = dense<GROUP> : tensor<1x2xi64>} : ($V) -> $V
  %unsent = "hlo::collective_permute"(%x) {
    source_target_pairs = dense<> : tensor<0x2xi64>
  } : ($V) -> $V
  return %sum, %unsent : $V, $V
}"""

STRUCTURES = """
func.func @main(%x: $V, %s: $F) -> ($V, $V) {
  %pair = hlo::tuple %s, %x : tuple<$F, $V>
  %nested = hlo::tuple %x, %pair : tuple<$V, tuple<$F, $V>>
  %is_greater = hlo::compare GT, %s, %s : ($F, $F) -> tensor<i1>
  %chosen = "hlo::if"(%is_greater) ({
    hlo::return %x : $V
  }, {
    %inner = hlo::get_tuple_element %nested[1] : (tuple<$V, tuple<$F, $V>>) -> tuple<$F, $V>
    %own = hlo::get_tuple_element %inner[1] : (tuple<$F, $V>) -> $V
    %twice = hlo::composite "example.twice" %own {decomposition = @twice} : ($V) -> $V
    hlo::return %twice : $V
  }) : (tensor<i1>) -> $V
  %mapped = "hlo::map"(%x) ({
    ^body(%a: $F):
      %both = hlo::broadcast %a, sizes = [2] : ($F) -> $V
      %b = hlo::dot %both, %x : ($V, $V) -> $F
      hlo::return %b : $F
  }) {dimensions = array<i64: 0>} : ($V) -> $V
  return %chosen, %mapped : $V, $V
}
func.func private @twice(%x: $V) -> $V {
  %y = hlo::add %x, %x : $V
  return %y : $V
}"""

REGIONS = """
func.func @main(%x: $V) -> $V {
  %y = "hlo::composite"(%x) ({
    ^body(%a: $F):
      hlo::return %a : $F
  }) {name = "example.negate", decomposition = @negate} : ($V) -> $V
  return %y : $V
}
func.func private @negate(%x: $V) -> $V {
  %y = hlo::negate %x : $V
  return %y : $V
}"""

QUANTIZED = """
!halves = tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>
!by_column = tensor<2x2x!quant.uniform<i8:f32:1, {1.0:0, 0.25:1}>>
func.func @main(%x: $M) -> ($M, $M) {
  %q = hlo::uniform_quantize %x : ($M) -> !halves
  %sum = hlo::add %q, %q : !halves
  %y = hlo::uniform_dequantize %sum : (!halves) -> $M
  %w = "hlo::constant"() {value = dense<[[1, 2], [3, 5]]> : tensor<2x2xi8>} : () -> !by_column
  %z = hlo::uniform_dequantize %w : (!by_column) -> $M
  return %y, %z : $M, $M
}"""

NUMERICS = """
func.func @main(%x: $M, %ones: $V) -> ($M, $M, $V, $M) {
  %y, %mean, %variance = "hlo::batch_norm_training"(%x, %ones, %ones) {
    epsilon = 0.0 : f32, feature_index = 1
  } : ($M, $V, $V) -> ($M, $V, $V)
  %again = "hlo::batch_norm_inference"(%x, %variance, %mean, %mean, %variance) {
    epsilon = 0.0 : f32, feature_index = 1
  } : ($M, $V, $V, $V, $V) -> $M
  %dx, %dscale, %doffset = "hlo::batch_norm_grad"(%x, %ones, %mean, %variance, %y) {
    epsilon = 0.0 : f32, feature_index = 1
  } : ($M, $V, $V, $V, $M) -> ($M, $V, $V)
  %factor = hlo::cholesky %x, lower = true : $M
  %solved = "hlo::triangular_solve"(%factor, %y) {
    left_side = true, lower = true, unit_diagonal = false,
    transpose_a = #stablehlo<transpose NO_TRANSPOSE>
  } : ($M, $M) -> $M
  return %y, %again, %dscale, %solved : $M, $M, $V, $M
}"""

DRAWS = """
func.func @main(%low: $F, %high: $F) -> ($V, $V) {
  %shape = hlo::constant dense<2> : tensor<1xi64>
  %zero = hlo::constant dense<0.0> : $F
  %uniform = hlo::rng %low, %high, %shape, distribution = UNIFORM : ($F, $F, tensor<1xi64>) -> $V
  %whole = hlo::floor %uniform : $V
  %normal = hlo::rng %high, %zero, %shape, distribution = NORMAL : ($F, $F, tensor<1xi64>) -> $V
  return %whole, %normal : $V, $V
}"""

UNKNOWN = """
func.func @main(%x: $V, %i: $I) -> $V {
  %y = hlo::custom_call @first_kernel(%x) : ($V) -> $V
  %z = "hlo::case"(%i) ({
    %w = hlo::composite "example.wrapped" %y {decomposition = @wrapped} : ($V) -> $V
    hlo::return %w : $V
  }) : ($I) -> $V
  return %z : $V
}
func.func private @wrapped(%x: $V) -> $V {
  %y = hlo::custom_call @second_kernel(%x) : ($V) -> $V
  return %y : $V
}"""


def doubling_calls(depth: int) -> str:
    names = ["main", *(f"f{i}" for i in range(depth))]
    text = f"func.func @{names[-1]}(%x: $V) -> $V {{ return %x : $V }}\n"
    for name, callee in zip(names, names[1:], strict=False):
        calls = f"%y = call @{callee}(%x) : ($V) -> $V %z = call @{callee}(%y) : ($V) -> $V"
        text += f"func.func @{name}(%x: $V) -> $V {{ {calls} return %z : $V }}\n"
    return text


def nested_tuples(depth: int) -> str:
    text, inner = "", "$V"
    for i in range(depth):
        inner = f"tuple<{inner}>"
        text += f"%t{i + 1} = hlo::tuple %t{i} : {inner}\n"
    return f"func.func @main(%t0: $V) -> {inner} {{ {text} return %t{depth} : {inner} }}"


PAIR = floats(2, 3)
TRIPLE = floats(5, 5, 5)
INVALID = {"error": "INVALID_ARGUMENT"}

PROGRAMS = {
    "told_sizes": Program(
        "A module that is told the size of its input by dim_args_spec.",
        with_types(SIZES),
        [TRIPLE],
        [floats(5, 6, 7)],
        version=4,
        stablehlo="0.9.0",
        attrs={"dim_args_spec": 'list { s: "0.0" }'},
    ),
    "callback": Program(
        "Calls back to a function of the graph, between tokens and in a loop.",
        with_types(CALLBACK),
        [PAIR],
        [floats(16, 81)],
        version=5,
        stablehlo="0.9.0",
        attrs={
            "function_list": 'list { func { name: "square" } }',
            "has_token_input_output": "b: true",
        },
        library=SQUARE,
    ),
    "old_token": Program(
        "A token that is an empty tensor.", with_types(OLD_TOKEN), [PAIR], [-PAIR], 9, "0.9.0"
    ),
    "wrong_shape": Program(
        "An input of a wrong size.", with_types(OLD_TOKEN), [TRIPLE], [PAIR], keys=INVALID
    ),
    "failed_assertion": Program(
        "A size that the module refuses.", with_types(EVEN), [TRIPLE], [TRIPLE], keys=INVALID
    ),
    "one_device": Program(
        "Collectives with only one device in their groups.",
        with_types(DEVICES.replace("GROUP", "[[0, -1]]")),
        [PAIR],
        [PAIR, floats(0, 0)],
    ),
    "structures": Program(
        "Tuples, a branch, a composite, and a map whose body is not element-wise.",
        with_types(STRUCTURES),
        [PAIR, np.float32(1)],
        [floats(4, 6), floats(10, 15)],
    ),
    "composite_region": Program(
        "A composite that has a region.", with_types(REGIONS), [PAIR], [-PAIR], 10, "1.17.0"
    ),
    "quantized": Program(
        "Quantised types with one scale, and with one for each column.",
        with_types(QUANTIZED),
        [floats([0.3, -1.1], [40, -99])],
        [floats([1, -2], [62, -65.5]), floats([1, 0.25], [3, 1])],
    ),
    "numerics": Program(
        "Batch normalisation, and StableHLO's own solvers.",
        with_types(NUMERICS),
        [floats([4, 2], [2, 10]), floats(1, 1)],
        [floats([2, 0], [0, 2]), floats([4, -10], [2, 22]), floats(2, 2)]
        + [floats([1, 0], [-1 / 3, 2 / 3])],
    ),
    "draws": Program(
        "Random numbers within one unit, and without a deviation.",
        with_types(DRAWS),
        [np.float32(0), np.float32(1)],
        [floats(0, 0), floats(1, 1)],
    ),
}

# These cannot run, so they are kept apart from testdata/graphs.
REFUSED = {
    "two_devices": Program(
        "A sum over two devices.",
        with_types(DEVICES.replace("GROUP", "[[0, 1]]")),
        [PAIR],
        [PAIR, PAIR],
        keys={"error": "UNIMPLEMENTED"},
    ),
    "unknown_calls": Program(
        "Custom calls that graphrun lacks.",
        with_types(UNKNOWN),
        [PAIR, np.int32(0)],
        [PAIR],
        keys={"error": "UNIMPLEMENTED"},
    ),
    "doubling_calls": Program(
        "Functions that each call the next twice.",
        with_types(doubling_calls(40)),
        [PAIR],
        [PAIR],
        keys={"error": "UNIMPLEMENTED"},
    ),
    "nested_tuples": Program(
        "Tuples within tuples.",
        with_types(nested_tuples(40)),
        [PAIR],
        [PAIR],
        keys={"error": "UNIMPLEMENTED"},
    ),
}
