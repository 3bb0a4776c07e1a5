#include "ops/array/sequence_shapes.h"

#include <cmath>
#include <limits>

#include "runtime/core/float16.h"

namespace graphrun {
namespace {

template <typename T>
Status CheckDirection(T start, T limit, T delta) {
  if (delta == 0) return errors::InvalidArgument("delta must not be 0");
  if ((delta > 0 && start <= limit) || (delta < T() && start >= limit)) return OkStatus();
  return errors::InvalidArgument("steps of ", delta, " do not lead from ", start, " to ", limit);
}

template <typename T>
Status TooLong(T start, T limit, T delta) {
  return errors::InvalidArgument("there are too many steps of ", delta, " from ", start, " to ",
                                 limit);
}

template <typename T>
StatusOr<int64_t> IntegerLength(T start, T limit, T delta) {
  TF_RETURN_IF_ERROR(CheckDirection(start, limit, delta));
  const auto distance = [](T a, T b) {
    return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
  };
  const uint64_t span = distance(start, limit);
  const uint64_t length = span == 0 ? 0 : (span - 1) / distance(delta, 0) + 1;
  if (length > std::numeric_limits<int64_t>::max()) return TooLong(start, limit, delta);
  return static_cast<int64_t>(length);
}

StatusOr<int64_t> FloatLength(DataType dtype, double start, double limit, double delta) {
  TF_RETURN_IF_ERROR(CheckDirection(start, limit, delta));
  const double length = std::ceil(RoundToType(dtype, RoundToType(dtype, limit - start) / delta));
  if (!(length < 0x1p63)) return TooLong(start, limit, delta);
  return static_cast<int64_t>(length);
}

}  // namespace

Status CheckRangeOperand(std::string_view name, const PartialTensorShape& shape) {
  if (shape.dims() == 0 || shape.IsCompatibleWith({1})) return OkStatus();
  return errors::InvalidArgument(name, " must be a scalar, but has shape ", shape);
}

StatusOr<int64_t> RangeLength(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  TF_RETURN_IF_ERROR(CheckRangeOperand("start", start.shape()));
  TF_RETURN_IF_ERROR(CheckRangeOperand("limit", limit.shape()));
  TF_RETURN_IF_ERROR(CheckRangeOperand("delta", delta.shape()));
  if (start.dtype() == DT_UINT64) {
    return IntegerLength(*start.data<uint64>(), *limit.data<uint64>(), *delta.data<uint64>());
  }
  if (DataTypeIsInteger(start.dtype())) {
    return IntegerLength(IntegerValues(start)[0], IntegerValues(limit)[0], IntegerValues(delta)[0]);
  }
  return FloatLength(start.dtype(), FirstFloat(start), FirstFloat(limit), FirstFloat(delta));
}

double FirstFloat(const Tensor& tensor) {
  if (tensor.dtype() == DT_DOUBLE) return *tensor.data<double>();
  if (tensor.dtype() == DT_FLOAT) return *tensor.data<float>();
  float value = 0;
  WidenToFloat(tensor.dtype(), tensor.data(), &value, 1);
  return value;
}

double RoundToType(DataType dtype, double value) {
  if (dtype == DT_DOUBLE) return value;
  float rounded = static_cast<float>(value);
  if (IsFloat16Type(dtype)) {
    uint16 bits = 0;
    NarrowFromFloat(dtype, &rounded, &bits, 1);
    WidenToFloat(dtype, &bits, &rounded, 1);
  }
  return rounded;
}

StatusOr<SymbolicShape> LinSpaceShape(const SymbolicShape& start, const SymbolicShape& stop,
                                      const IndexOperand& count) {
  TF_RETURN_IF_ERROR(start.Expect("start", {}));
  TF_RETURN_IF_ERROR(stop.Expect("stop", {}));
  TF_RETURN_IF_ERROR(count.ExpectScalar("num"));
  TF_ASSIGN_OR_RETURN(const int64_t length, count.SizeAt("num", 0, /*minimum=*/1));
  return SymbolicShape(Dims{length});
}

}  // namespace graphrun
