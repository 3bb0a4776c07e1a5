"""Writes and evaluates the cases of testdata/graphs with whichever JAX runs this script.

PYTHONPATH=scripts python testdata/make_jax_cases.py testdata [NAME...]
"""

import io
import sys
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from jax._src.interpreters import mlir
from jax._src.lib.mlir import ir
from jax._src.lib.mlir.dialects import hlo
from jax_models import MODELS, Model
from jax_texts import PROGRAMS, REFUSED, Program
from module_case import listed, serialize, write_case

RELEASE = ".".join(jax.__version__.split(".")[:2])


class Form(NamedTuple):
    version: int  # Of XlaCallModule.
    stablehlo: str
    bytecode: int


# For each release of JAX, the models that it writes in each form.
PLANS = {
    "0.4": {Form(8, "0.9.0", 0): ["sorting", "fourier", "solvers", "decompositions"]},
    "0.10": {
        Form(4, "0.9.0", 0): ["dense", "control_flow"],
        Form(5, "0.10.0", 1): ["conv_net", "integers"],
        Form(6, "0.11.0", 2): ["arrays", "control_flow"],
        Form(7, "0.12.0", 3): ["indexing", "polymorphic"],
        Form(8, "0.14.0", 4): ["arrays", "platforms"],
        Form(9, "0.19.0", 5): ["conv_net", "narrow_types", "random"],
        Form(10, "1.13.0", 6): [
            *("floats", "indexing", "sorting", "polymorphic", "fourier"),
            *("solvers", "decompositions", "random_bits", "best_of_each"),
            *("not_numbers", "narrow_bits"),
        ],
    },
}


def export(model: Model, inputs: list[Any]) -> Any:
    if RELEASE == "0.4":
        from jax.experimental.export import export as exporter

        options = {"lowering_platforms": model.platforms}
        jax.config.update("jax_serialization_version", 8)
    else:
        exporter, options = jax.export, {"platforms": model.platforms}
    if model.polymorphic:
        shapes = [exporter.symbolic_shape(text) for text in model.polymorphic]
        inputs = [jax.ShapeDtypeStruct(shape, np.float32) for shape in shapes]
    return exporter.export(jax.jit(model.function), **options)(*inputs)


def in_form(text: str, form: Form) -> bytes:
    """No version of StableHLO chooses bytecode 2 or 5, so MLIR is asked to write it again."""
    module = serialize(text, form.stablehlo)
    if module[4] >> 1 == form.bytecode:
        return module
    with mlir.make_ir_context() as context:
        hlo.deserialize_portable_artifact(context, module)  # Loads VHLO.
        rewritten = io.BytesIO()
        ir.Module.parse(module).operation.write_bytecode(rewritten, desired_version=form.bytecode)
    return rewritten.getvalue()


def make_case(name: str, form: Form, folder: Path) -> None:
    model = MODELS[name]
    random = np.random.RandomState(sum(name.encode()))
    inputs = [random.normal(size=shape).astype(np.float32) for shape in model.shapes]
    # Printing leaves out the locations, which name the writer's files.
    with mlir.make_ir_context():
        text = str(ir.Module.parse(export(model, inputs).mlir_module()))
    outputs = [np.asarray(y) for y in jax.tree_util.tree_leaves(jax.jit(model.function)(*inputs))]
    platforms = [f'"{platform.upper()}"' for platform in model.platforms]
    first_sum = jax.grad(lambda *xs: jax.tree_util.tree_leaves(model.function(*xs))[0].sum())
    write_case(
        folder / f"{name}_v{form.version}",
        in_form(text, form),
        inputs,
        outputs,
        {"version": f"i: {form.version}", "platforms": listed("s", platforms)},
        gradient=np.asarray(first_sum(*inputs)) if model.has_gradient else None,
        about=model.function.__doc__,
        written_by=f"jax {jax.__version__}, StableHLO {form.stablehlo}, bytecode {form.bytecode}",
    )


def make_written_case(name: str, program: Program, folder: Path) -> None:
    write_case(
        folder / f"{name}_v{program.version}",
        serialize(program.text, program.stablehlo),
        program.inputs,
        program.outputs,
        {"version": f"i: {program.version}"} | program.attrs,
        program.library,
        about=program.about,
        written_by=f"jax_texts.py, through jaxlib {jax.__version__}, StableHLO {program.stablehlo}",
        **program.keys,
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for form, names in PLANS[RELEASE].items():
        for name in names:
            if name in (sys.argv[2:] or names):
                make_case(name, form, Path(sys.argv[1]) / f"graphs/jax{RELEASE}")
    for folder, programs in (("graphs/stablehlo", PROGRAMS), ("refused_modules", REFUSED)):
        for name, program in programs.items():
            if RELEASE == "0.10" and name in (sys.argv[2:] or programs):
                make_written_case(name, program, Path(sys.argv[1]) / folder)


if __name__ == "__main__":
    main()
