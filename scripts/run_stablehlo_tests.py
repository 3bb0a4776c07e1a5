"""Runs the test programs of openxla/stablehlo in graphrun, against the values that they expect."""

import argparse
import collections
import contextlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from jax._src.interpreters import mlir
from jax._src.lib.mlir import ir
from jax._src.lib.mlir.dialects import hlo
from module_case import serialize, write_case

# jaxlib lacks the dialect of these, so they become custom calls before a program is parsed.
CHECK = re.compile(
    r"(?<!@)check\.(expect_\w+?)(_const)? (%[\w#]+),\s*(.*?)(?:, \w+ = [\d.]+)?\s*: (tensor<\S+>),?"
    r"[^\n]*",
    re.DOTALL,
)
PLAIN_TYPE = re.compile(r"i1|u?i(8|16|32|64)|f(16|32|64)|complex<.*")


class Skipped(Exception):
    """The program is none that one device runs, or jaxlib cannot write it."""


def with_custom_calls(text: str) -> str:
    def spell(check: re.Match[str]) -> str:
        kind, is_literal, actual, expected, tensor = check.groups()
        before = ""
        if is_literal:
            before = f"%e{check.start()} = stablehlo.constant {expected} : {tensor}\n"
            expected = f"%e{check.start()}"
        call = f"stablehlo.custom_call @check.{kind}({actual}, {expected})"
        return f"{before}{call} : ({tensor}, {tensor}) -> ()"

    return CHECK.sub(spell, re.sub(r"//.*", "", text))


def is_check(operation: Any) -> bool:
    attributes = operation.attributes
    return "call_target_name" in attributes and "check." in str(attributes["call_target_name"])


def steps_of(function: Any) -> list[Any]:
    return [view.operation for view in function.regions[0].blocks[0].operations]


def storable(value: Any) -> Any:
    """The value in a type that a .npy file can hold."""
    element = value.type.element_type
    if PLAIN_TYPE.fullmatch(str(element)):
        return value
    wide = ir.Type.parse("i32" if isinstance(element, ir.IntegerType) else "f32")
    return hlo.convert(ir.RankedTensorType.get(value.type.shape, wide), value)


def constant_behind(value: Any, functions: dict[str, Any]) -> Any:
    """The constant that it is, through any calls, or None."""
    while value.owner.operation.name == "func.call":
        callee = functions[value.owner.attributes["callee"].value]
        value = steps_of(callee)[-1].operands[ir.OpResult(value).result_number]
        if isinstance(value.owner, ir.Block):
            return None
    return value if value.owner.operation.name == "stablehlo.constant" else None


def array_of(constant: Any) -> Any:
    """The reference interpreter widens it, so that our reader has no part in what is expected."""
    element = constant.type.element_type
    shape = constant.type.shape
    is_complex = isinstance(element, ir.ComplexType)
    name = str(element.element_type if is_complex else element)
    if not PLAIN_TYPE.fullmatch(name):
        name = "i32" if isinstance(element, ir.IntegerType) else "f32"
    carrier = {"i1": "ui8", "f16": "f32"}.get(name, name)
    wide = ir.RankedTensorType.get(shape, ir.Type.parse(carrier))
    definition = str(constant.owner).partition("=")[2]
    parts = []
    for op in ("real", "imag") if is_complex else ("convert",):
        module = ir.Module.parse(
            f"func.func @main() -> {wide} {{ %x = {definition}"
            f" %y = stablehlo.{op} %x : ({constant.type}) -> {wide} return %y : {wide} }}"
        )
        parts.append(np.array(hlo.eval_module(module, [])[0]).reshape(shape))
    if is_complex:
        return np.stack(parts, -1).view(np.result_type(parts[0], np.complex64))[..., 0]
    return parts[0].astype({"i1": bool, "f16": np.float16}.get(name, parts[0].dtype))


def write_program(text: str, name: str, folder: Path) -> None:
    """Makes that function `main`, and has it return the values that it checks."""
    module = ir.Module.parse(text)
    functions = {f.name.value: f for f in module.body.operations}
    main = functions[name]
    results, expected = [], []
    tolerance: dict[str, Any] = {}
    for check in filter(is_check, steps_of(main)):
        actual, wanted = check.operands
        if constant_behind(wanted, functions) is None:
            actual, wanted = wanted, actual
        if (constant := constant_behind(wanted, functions)) is None:
            raise Skipped("it expects no constant")
        if "almost_eq" in str(check.attributes["call_target_name"]):
            tolerance = {"rtol": 1e-3, "atol": 1e-3}
        if str(actual.type.element_type) in ("bf16", "f16"):
            tolerance = {"rtol": 1e-2, "atol": 1e-2}
        with ir.InsertionPoint(check):
            results.append(storable(actual))
        expected.append(array_of(constant))
    end = steps_of(main)[-1]
    with ir.InsertionPoint(end):
        ir.Operation.create("func.return", operands=results)
    end.erase()
    for function in functions.values():
        for check in filter(is_check, steps_of(function)):
            check.erase()
    main.attributes["sym_name"] = ir.StringAttr.get("main")
    signature = ir.FunctionType.get([], [result.type for result in results])
    main.attributes["function_type"] = ir.TypeAttr.get(signature)
    if "res_attrs" in main.attributes:
        del main.attributes["res_attrs"]
    write_case(folder, serialize(str(module), hlo.get_current_version()), [], expected, **tolerance)


def programs_in(path: Path) -> Iterator[tuple[str, str]]:
    """The text of each, and the name of a function that checks something."""
    for part in path.read_text().split("// -----"):
        text = with_custom_calls(part)
        for function in text.split("func.func")[1:]:
            header = re.match(r"[\w ]*@(\w+)\(\)", function)
            if header and "@check." in function:
                yield text, header[1]


@contextlib.contextmanager
def context_with_quantized_types() -> Iterator[None]:
    """Reading an artifact is what loads their dialect."""
    with mlir.make_ir_context() as context, ir.Location.unknown():
        hlo.deserialize_portable_artifact(
            context, serialize("module {}", hlo.get_current_version())
        )
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphrun", help="the program to test")
    parser.add_argument("folders", nargs="+", type=Path, help="with .mlir files at any depth")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the cases there")
    arguments = parser.parse_args()
    skipped: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch, context_with_quantized_types():
        cases = arguments.keep or Path(scratch)
        for path in sorted(p for folder in arguments.folders for p in folder.rglob("*.mlir")):
            for number, (text, name) in enumerate(programs_in(path)):
                try:
                    if "interpreter." in text:
                        raise Skipped("it needs the reference interpreter's own operations")
                    folder = cases / path.parent.name / f"{path.stem}.{number}.{name}"
                    write_program(text, name, folder)
                except (Skipped, ir.MLIRError, RuntimeError) as error:
                    skipped[str(error).splitlines()[0][:80]] += 1
        for reason, count in skipped.most_common():
            print(f"skipped {count}: {reason}", flush=True)
        command = [arguments.graphrun, "verify", cases, "--threads=1", "--timeout=30"]
        sys.exit(subprocess.run(command, check=False).returncode)


if __name__ == "__main__":
    main()
