// The ops that advise XLA's compiler, and change no value.
#include "runtime/graph/lowering.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun::hlo {
namespace {

std::vector<build::Value> SameAsInputs(build::Lowering& node) {
  std::vector<build::Value> inputs;
  for (int i = 0; i < node.num_inputs(); ++i) inputs.push_back(node.input(i));
  return inputs;
}

REGISTER_OP("XlaSharding")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: type")
    .Attr("sharding: string = ''")
    .Attr("unspecified_dims: list(int) = []")
    .Trait(build::LoweredBy<SameAsInputs>());

REGISTER_OP("XlaOptimizationBarrier")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: list(type) >= 0")
    .Trait(build::LoweredBy<SameAsInputs>());

}  // namespace
}  // namespace graphrun::hlo
