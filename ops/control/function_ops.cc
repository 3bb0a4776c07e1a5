// Ops that run functions. Their shapes come from the bodies: see runtime/graph/function_shapes.h.
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

using shape_inference::UnknownShape;

void CallSignature(OpDefBuilder& op) {
  op.Input("args: Tin")
      .Output("output: Tout")
      .Attr("Tin: list(type) >= 0")
      .Attr("Tout: list(type) >= 0")
      .Attr("f: func")
      .Attr("config: string = ''")
      .Attr("config_proto: string = ''")
      .Attr("executor_type: string = ''")
      .Trait(FunctionUse::kCall)
      .SetShapeFn(UnknownShape);
}

REGISTER_OP("PartitionedCall").Apply(CallSignature);
REGISTER_OP("StatefulPartitionedCall").Apply(CallSignature).SetIsStateful();

void IfSignature(OpDefBuilder& op) {
  op.Input("cond: Tcond")
      .Input("input: Tin")
      .Output("output: Tout")
      .Attr("Tcond: type")
      .Attr("Tin: list(type) >= 0")
      .Attr("Tout: list(type) >= 0")
      .Attr("then_branch: func")
      .Attr("else_branch: func")
      .Attr("output_shapes: list(shape) = []")
      .Trait(FunctionUse::kIf)
      .SetShapeFn(UnknownShape);
}

REGISTER_OP("StatelessIf").Apply(IfSignature);
REGISTER_OP("If").Apply(IfSignature).SetIsStateful();

void CaseSignature(OpDefBuilder& op) {
  op.Input("branch_index: int32")
      .Input("input: Tin")
      .Output("output: Tout")
      .Attr("Tin: list(type) >= 0")
      .Attr("Tout: list(type) >= 0")
      .Attr("branches: list(func) >= 1")
      .Attr("output_shapes: list(shape) = []")
      .Trait(FunctionUse::kCase)
      .SetShapeFn(UnknownShape);
}

REGISTER_OP("StatelessCase").Apply(CaseSignature);
REGISTER_OP("Case").Apply(CaseSignature).SetIsStateful();

void WhileSignature(OpDefBuilder& op) {
  op.Input("input: T")
      .Output("output: T")
      .Attr("T: list(type) >= 0")
      .Attr("cond: func")
      .Attr("body: func")
      .Attr("output_shapes: list(shape) = []")
      .Attr("parallel_iterations: int = 10")
      .Trait(FunctionUse::kWhile)
      .SetShapeFn(UnknownShape);
}

REGISTER_OP("StatelessWhile").Apply(WhileSignature);
REGISTER_OP("While").Apply(WhileSignature).SetIsStateful();

// The forms that TensorFlow has for XLA alone.
REGISTER_OP("XlaIf")
    .Input("cond: Tcond")
    .Input("inputs: Tin")
    .Output("output: Tout")
    .Attr("Tcond: type")
    .Attr("then_branch: func")
    .Attr("else_branch: func")
    .Attr("Tin: list(type) >= 0")
    .Attr("Tout: list(type) >= 0")
    .SetIsStateful()
    .Trait(FunctionUse::kIf)
    .SetShapeFn(UnknownShape);

REGISTER_OP("XlaWhile")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: list(type) >= 0")
    .Attr("cond: func")
    .Attr("body: func")
    .SetIsStateful()
    .Trait(FunctionUse::kWhile)
    .SetShapeFn(UnknownShape);

REGISTER_OP("For")
    .Input("start: int32")
    .Input("limit: int32")
    .Input("delta: int32")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: list(type) >= 0")
    .Attr("body: func")
    .SetShapeFn(UnknownShape);

// Takes the arguments of `f` and a gradient for each of its results, and gives one for each
// argument.
REGISTER_OP("SymbolicGradient")
    .Input("input: Tin")
    .Output("output: Tout")
    .Attr("Tin: list(type) >= 1")
    .Attr("Tout: list(type) >= 1")
    .Attr("f: func")
    .SetShapeFn([](shape_inference::InferenceContext* c) {
      for (int i = 0; i < std::min(c->num_inputs(), c->num_outputs()); ++i) {
        if (c->node().input_types[i] != DT_RESOURCE) c->set_output(i, c->input(i));
      }
      return OkStatus();
    });

// Stands in for a value of the other branch, which nothing reads. Its shape is not to be relied on.
REGISTER_OP("FakeParam")
    .Output("output: dtype")
    .Attr("dtype: type")
    .Attr("shape: shape")
    .SetShapeFn(shape_inference::ExplicitShape);

}  // namespace
}  // namespace graphrun
