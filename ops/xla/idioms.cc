#include "ops/xla/idioms.h"

#include <algorithm>

#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/registry/op_forms.h"

namespace graphrun::hlo {
namespace {

const Node& NodeOf(Value x) { return *x.output().node; }

// None unless `x` comes from this op.
Value InputOf(Value x, std::string_view op, int index = 0) {
  return x && NodeOf(x).op() == op ? Value(&x.builder(), NodeOf(x).input(index)) : Value();
}

Output BehindRearrangements(Output x) {
  for (int steps = 0; steps < 8; ++steps) {
    if (x.node->op() != "Transpose" && x.node->trait<trait::Reshapes>() == nullptr) break;
    x = x.node->input(0);
  }
  return x;
}

// A checksum of the ops and constants that compute `tensor` from `x` alone, and of their order.
// Absent if that takes more than `room` nodes, counted once for each use, or other tensors.
std::optional<uint32_t> ChecksumOfFormula(Output tensor, Output x, int& room) {
  const Node& node = *tensor.node;
  if (tensor == x) return 0;
  if (--room < 0 || (node.num_inputs() == 0 && node.constant() == nullptr)) return std::nullopt;
  if (const Constant* constant = node.constant()) {
    if (constant->dtype() != DT_FLOAT || constant->shape().dims() != 0) return std::nullopt;
    return Crc32c(OrThrow(constant->Load()).tensor_data());
  }
  std::string formula = node.op();
  for (const Output input : node.inputs()) {
    const std::optional<uint32_t> part = ChecksumOfFormula(input, x, room);
    if (!part) return std::nullopt;
    StrAppend(&formula, " ", *part);
  }
  return Crc32c(formula);
}

}  // namespace

Value AsSoftmax(Value numerator, Value denominator) {
  const Value shifted = InputOf(numerator, "Exp");
  const Value x = InputOf(shifted, "Sub");
  const Value summed = InputOf(denominator, "Sum");
  if (!x || !summed || summed.output() != numerator.output() || !DataTypeIsFloating(x.dtype()))
    return {};
  const int last = x.rank() - 1;
  const Value shift = InputOf(shifted, "Sub", 1);
  if (last < 0 || denominator.rank() != x.rank() || shift.rank() != x.rank() ||
      InputOf(denominator, "Sum", 1).integers() != Dims{last} ||
      shift.shape().dim_size(last) != 1) {
    return {};
  }
  // Any shift cancels out. That it is a maximum of `x` shows that it has no further rows.
  const Node& maximum = *BehindRearrangements(shift.output()).node;
  const bool is_of_x = maximum.op() == "Max" && x.shape() == shifted.shape() &&
                       BehindRearrangements(maximum.input(0)) == BehindRearrangements(x.output());
  return is_of_x ? Op("Softmax", {x}) : Value();
}

// The expansion has some 70 operations and 30 coefficients, so it is known by its checksum. Others
// are computed as they stand.
Value AsErfc(Value chosen) {
  constexpr uint32_t kChecksumOfExpansion = 0x78322a20;
  const Value x = InputOf(InputOf(InputOf(chosen, "SelectV2"), "Less"), "Abs");
  int room = 1024;
  const bool is_it =
      x && ChecksumOfFormula(chosen.output(), x.output(), room) == kChecksumOfExpansion;
  return is_it ? Op("Erfc", {x}) : Value();
}

Value AsKeptReduction(Value reduced, DimsView axes, int rank) {
  const Node& node = NodeOf(reduced);
  if (node.trait<trait::Reduction>() == nullptr || node.attrs().Find("keep_dims") == nullptr)
    return {};
  const Value input(&reduced.builder(), node.input(0));
  const Value listed(&reduced.builder(), node.input(1));
  if (input.rank() != rank || !std::ranges::is_sorted(axes) ||
      listed.integers() != OtherAxes(axes, rank)) {
    return {};
  }
  return Op(node.op(), {input, listed}, {{"keep_dims", true}});
}

}  // namespace graphrun::hlo
