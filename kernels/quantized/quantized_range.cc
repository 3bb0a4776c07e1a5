#include "kernels/quantized/quantized_range.h"

#include <cmath>

#include "kernels/scalars.h"
#include "ops/quantized/quantization_shapes.h"

namespace graphrun {
namespace {

double CountOf(const Codes& codes) { return static_cast<double>(codes.steps() + 1); }

// The width of the range with one step added.
double PaddedWidth(const QuantizedRange& range) {
  return (range.max - range.min) * (CountOf(range.codes) / (CountOf(range.codes) - 1));
}

}  // namespace

Codes Codes::Of(DataType dtype) {
  const int64_t count = int64_t{1} << (8 * DataTypeSize(dtype));
  const int64_t lowest = dtype == DT_QUINT8 || dtype == DT_QUINT16 ? 0 : -count / 2;
  return {lowest, lowest + count - 1};
}

StatusOr<QuantizedRange> QuantizedRange::Read(OpKernelContext* context, int min_index,
                                              DataType dtype) {
  const Tensor& min = context->input(min_index);
  const Tensor& max = context->input(min_index + 1);
  TF_RETURN_IF_ERROR(RangeShape({}, kNoChannelAxis, min.shape(), max.shape()).status());
  return QuantizedRange{Codes::Of(dtype), *min.data<float>(), *max.data<float>()};
}

Status QuantizedRange::Write(OpKernelContext* context) const {
  TF_RETURN_IF_ERROR(SetScalarOutput(context, context->num_outputs() - 2, min));
  return SetScalarOutput(context, context->num_outputs() - 1, max);
}

double QuantizedRange::CodeOf(float value) const {
  const auto lowest = static_cast<double>(codes.lowest);
  if (min == max) return lowest;
  const double scale = CountOf(codes) / PaddedWidth(*this);
  return std::round(value * scale) - std::round(min * scale) + lowest;
}

float QuantizedRange::ValueOf(int32 code) const {
  if (min == max) return min;
  const double step = PaddedWidth(*this) / CountOf(codes);
  const float first = std::round(min / static_cast<float>(step)) * static_cast<float>(step);
  return static_cast<float>(first + static_cast<double>(code - codes.lowest) * step);
}

FloatCoder::FloatCoder(const QuantizedRange& range) : codes_(range.codes) {
  const float width = range.max - range.min;
  if (width != 0) scale_ = static_cast<float>(static_cast<double>(codes_.steps()) / width);
  offset_ = std::round(range.min * scale_) - static_cast<float>(codes_.lowest);
}

}  // namespace graphrun
