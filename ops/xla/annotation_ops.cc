// The ops that advise XLA's compiler, or ask it about its devices. They change no value.
#include <algorithm>

#include "graphrun/proto/xla_data.pb.h"
#include "ops/xla/arguments.h"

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

Values SameAsFirstInput(Lowering& node) { return {node.input(0)}; }

REGISTER_OP("XlaSetBound")
    .Input("input: int32")
    .Input("bound: int32")
    .Output("output: int32")
    .Trait(LoweredBy<SameAsFirstInput>());

// XLA pads the axis to its bound, with any values. Our tensors have no bounds.
REGISTER_OP("XlaRemoveDynamicDimensionSize")
    .Input("input: T")
    .Input("dim_index: int32")
    .Output("output: T")
    .Attr("T: type")
    .Trait(LoweredBy<SameAsFirstInput>());

Values TheOnlyShard(Lowering& node) {
  const Dims parts =
      AsDims(MessageIn<proto::OpSharding>(node, "manual_sharding").tile_assignment_dimensions());
  if (std::ranges::all_of(parts, [](int64_t count) { return count == 1; })) return {node.input(0)};
  throw BuildError(errors::Unimplemented("it spreads a tensor over [", StrJoin(parts, ","),
                                         "] devices, and graphrun runs a graph as one"));
}

void ShardShapeSignature(OpDefBuilder& op) {
  op.Input("input: T")
      .Output("output: T")
      .Attr("T: type")
      .Attr("manual_sharding: string")
      .Attr("dim: int = -1")
      .Attr("unspecified_dims: list(int) = []")
      .Trait(LoweredBy<TheOnlyShard>());
}

REGISTER_OP("XlaSpmdFullToShardShape").Apply(ShardShapeSignature);
REGISTER_OP("XlaSpmdShardToFullShape").Apply(ShardShapeSignature).Attr("full_shape: shape");

Values TheOnlyReplica(Lowering& node) { return {node.builder().Scalar(0, DT_INT32)}; }

REGISTER_OP("XlaReplicaId").Output("id: int32").Trait(LoweredBy<TheOnlyReplica>());

}  // namespace
}  // namespace graphrun::hlo
