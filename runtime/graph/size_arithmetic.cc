#include "runtime/graph/size_arithmetic.h"

#include <limits>

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

// Whether the low bits of the result follow from those of the operands.
bool CommutesWithWrapping(SizeOperation operation, DataType from, DataType to) {
  using enum SizeOperation;
  if (operation == kCast) return to == DT_INT32 || to == from;
  return operation == kNegate || operation == kAdd || operation == kSubtract ||
         operation == kMultiply || operation == kSelect;
}

// Strictly within int64_t, whose extremes mean that there is no bound.
SizeBounds RangeOfDtype(DataType dtype) {
  if (dtype == DT_INT32)
    return {std::numeric_limits<int32>::min(), std::numeric_limits<int32>::max()};
  return {std::numeric_limits<int64_t>::min() + 1, std::numeric_limits<int64_t>::max() - 1};
}

SizeExpr ApplySizeOperation(SizeOperation operation, DimsView x, DataType to, SizeAlgebra& sizes) {
  const auto negation = [&sizes](SizeExpr truth) { return sizes.Subtract(1, truth); };
  switch (operation) {
    case SizeOperation::kCast:
      return to == DT_BOOL ? negation(sizes.Equal(x[0], 0)) : x[0];
    case SizeOperation::kNegate:
      return sizes.Subtract(0, x[0]);
    case SizeOperation::kNot:
      return negation(x[0]);
    case SizeOperation::kAdd:
      return sizes.Add(x[0], x[1]);
    case SizeOperation::kSubtract:
      return sizes.Subtract(x[0], x[1]);
    case SizeOperation::kMultiply:
      return sizes.Multiply(x[0], x[1]);
    case SizeOperation::kFloorDiv:
      return sizes.FloorDiv(x[0], x[1]);
    case SizeOperation::kFloorMod:
      return sizes.FloorMod(x[0], x[1]);
    case SizeOperation::kMin:
      return sizes.Min(x[0], x[1]);
    case SizeOperation::kMax:
      return sizes.Max(x[0], x[1]);
    case SizeOperation::kLess:
      return sizes.Less(x[0], x[1]);
    case SizeOperation::kLessEqual:
      return negation(sizes.Less(x[1], x[0]));
    case SizeOperation::kGreater:
      return sizes.Less(x[1], x[0]);
    case SizeOperation::kGreaterEqual:
      return negation(sizes.Less(x[0], x[1]));
    case SizeOperation::kEqual:
      return sizes.Equal(x[0], x[1]);
    case SizeOperation::kNotEqual:
      return negation(sizes.Equal(x[0], x[1]));
    case SizeOperation::kSelect:
      return sizes.Add(x[2], sizes.Multiply(x[0], sizes.Subtract(x[1], x[2])));
  }
  return kUnknownDim;
}

}  // namespace

bool AllFit(const shape_inference::PartialValue& values, DataType dtype,
            const SizeAlgebra& algebra) {
  return absl::c_all_of(values, [&](shape_inference::DimensionHandle value) {
    return value.expression() == kUnknownDim ||
           algebra.BoundsOf(value.expression()).IsWithin(RangeOfDtype(dtype));
  });
}

std::optional<SizeElements> CombineSizes(SizeOperation operation,
                                         absl::Span<const SizeElements> operands, int64_t count,
                                         DataType from, DataType to, SizeAlgebra* algebra) {
  const bool commutes = CommutesWithWrapping(operation, from, to);
  for (const SizeElements& operand : operands) {
    if (operand.may_have_wrapped && !commutes) return std::nullopt;
    if (std::ssize(operand.values) != count && operand.values.size() != 1) return std::nullopt;
  }
  SizeElements result;
  for (int64_t i = 0; i < count; ++i) {
    Dims arguments;
    for (const SizeElements& operand : operands) {
      arguments.push_back(operand.values[operand.values.size() == 1 ? 0 : i].expression());
    }
    result.values.emplace_back(ApplySizeOperation(operation, arguments, to, *algebra));
  }
  result.may_have_wrapped = commutes && !AllFit(result.values, to, *algebra);
  return result;
}

std::optional<SizeElements> ReduceSizes(SizeOperation operation, const SizeElements& operand,
                                        DataType dtype, SizeAlgebra* algebra) {
  std::optional<SizeElements> total;
  for (const shape_inference::DimensionHandle value : operand.values) {
    const SizeElements next = {{value}, operand.may_have_wrapped};
    total = total ? CombineSizes(operation, {*total, next}, 1, dtype, dtype, algebra) : next;
    if (!total) break;
  }
  return total;
}

}  // namespace graphrun
