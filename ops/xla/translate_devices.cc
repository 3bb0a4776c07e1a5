// The operations that concern several devices, of which there is one here.
#include <algorithm>

#include "ops/xla/arithmetic.h"
#include "ops/xla/instruction.h"

namespace graphrun::hlo {
namespace {

// The devices that an attribute lists, of which -1 only fills a table.
Dims DevicesIn(const Instruction& in, std::string_view name) {
  const bool is_listed = in.attribute(name).kind == Attribute::Kind::kTensor;
  const Dims devices = is_listed ? in.Ints(name) : Dims();
  if (is_listed && std::ranges::all_of(devices, [](int64_t id) { return id <= 0; })) return devices;
  throw BuildError(errors::Unimplemented(
      "it needs several devices, and graphrun runs a module on one; export it for one device"));
}

// A reduction may give a wider type.
Arrays TranslateCollective(const Instruction& in) {
  DevicesIn(in, "replica_groups");
  Arrays results;
  for (const stablehlo::Type* type : TensorTypes(in.operation().result_types)) {
    results.emplace_back(Convert(in.input(results.size()), CarrierOf(*type)));
  }
  return results;
}

// A device that nobody sends to gets zeros.
Arrays TranslatePermute(const Instruction& in) {
  const Value x = in.input(0);
  return {DevicesIn(in, "source_target_pairs").empty() ? build::ZerosLike(x) : x};
}

Arrays TranslateDeviceNumber(const Instruction& in) { return {in.builder().Scalar(0, in.dtype())}; }

// That of shard_map. With several devices, the shapes within would not be the operands'.
Arrays TranslateManualComputation(const Instruction& in) {
  return in.translator().Run(in.operation().regions.at(0), in.operands());
}

}  // namespace

Handlers DeviceHandlers() {
  return {
      {"all_gather", {TranslateCollective}},
      {"all_reduce", {TranslateCollective}},
      {"all_to_all", {TranslateCollective}},
      {"collective_broadcast", {TranslateCollective}},
      {"collective_permute", {TranslatePermute}},
      {"collective_reduce", {TranslateCollective}},
      {"cross-replica-sum", {TranslateCollective}},
      {"partition_id", {TranslateDeviceNumber}},
      {"reduce_scatter", {TranslateCollective}},
      {"replica_id", {TranslateDeviceNumber}},
      {"sdy.manual_computation", {TranslateManualComputation}},
      {"sdy.propagation_barrier", {PassOperandsOn}},
      {"sdy.reshard", {PassOperandsOn}},
      {"sdy.sharding_constraint", {PassOperandsOn}},
  };
}

}  // namespace graphrun::hlo
