// QuantizedBiasAdd and QuantizedConcat, which bring their inputs into one range by way of float.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/cpu/strided_copy.h"
#include "kernels/function_kernel.h"
#include "kernels/quantized/quantized_range.h"
#include "kernels/scalars.h"
#include "ops/array/concat_shapes.h"
#include "ops/quantized/quantization_shapes.h"

namespace graphrun {
namespace {

// The int32 tensor of the codes that have the same values in another range.
StatusOr<Tensor> Recoded(OpKernelContext* context, const Tensor& codes, const QuantizedRange& from,
                         const QuantizedRange& to) {
  const auto step =
      static_cast<float>((from.max - from.min) / static_cast<double>(from.codes.steps()));
  const float first = from.min == from.max ? from.min : std::round(from.min / step) * step;
  const float value_offset = first - static_cast<float>(from.codes.lowest) * step;
  const FloatCoder code_of(to);
  TF_ASSIGN_OR_RETURN(Tensor recoded, ConvertedTo(context, codes, DT_INT32));
  for (int32& code : recoded.values<int32>()) {
    code = code_of(value_offset + static_cast<float>(code) * step);
  }
  return recoded;
}

Status QuantizedBiasAdd(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  const Tensor& bias = context->input(1);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      QuantizedBiasAddShape(input.shape(), bias.shape()));
  TF_ASSIGN_OR_RETURN(const QuantizedRange input_range,
                      QuantizedRange::Read(context, 2, input.dtype()));
  TF_ASSIGN_OR_RETURN(const QuantizedRange bias_range,
                      QuantizedRange::Read(context, 4, bias.dtype()));
  constexpr float kHeadroom = 1 << 17;
  const float limit =
      kHeadroom * std::max({input_range.max, -input_range.min, bias_range.max, -bias_range.min});
  const QuantizedRange range = {Codes::Of(DT_QINT32), -limit, limit};
  const int64_t zero = range.codes.Clamp(range.CodeOf(0));
  TF_ASSIGN_OR_RETURN(const Tensor terms, Recoded(context, input, input_range, range));
  TF_ASSIGN_OR_RETURN(const Tensor shifts, Recoded(context, bias, bias_range, range));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  const int32* term = terms.data<int32>();
  const absl::Span<qint32> sums = output->values<qint32>();
  for (qint32* sum = sums.begin(); sum != sums.end();) {
    for (const int32 shift : shifts.values<int32>()) {
      *sum++ = static_cast<int32>(zero + shift + *term++);
    }
  }
  return range.Write(context);
}

// It holds all of the `ranges`, and zero. For signed codes it is symmetric.
QuantizedRange CommonRange(const std::vector<QuantizedRange>& ranges) {
  QuantizedRange common = {ranges[0].codes, 0, std::numeric_limits<float>::lowest()};
  for (const QuantizedRange& range : ranges) {
    common.min = std::min(common.min, range.min);
    common.max = std::max(common.max, range.max);
  }
  if (common.codes.lowest == 0) return common;
  const float limit = std::max(-common.min, std::abs(common.max));
  return {common.codes, -limit, limit};
}

Status QuantizedConcat(OpKernelContext* context) {
  const int count = (context->num_inputs() - 1) / 3;
  const IndexOperand given_axis = context->input(0);
  const auto shape_at = [context](int i) -> SymbolicShape { return context->input(1 + i).shape(); };
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ConcatShape(count, shape_at, given_axis));
  TF_RETURN_IF_ERROR(CheckIndexRange("concat_dim", {given_axis[0]}, context->input(1).dims()));
  const auto axis = static_cast<int>(given_axis[0]);

  const DataType dtype = context->input_dtype(1);
  std::vector<QuantizedRange> ranges;
  for (int i = 0; i < count; ++i) {
    const Tensor& min = context->input(1 + count + i);
    const Tensor& max = context->input(1 + 2 * count + i);
    TF_RETURN_IF_ERROR(RangeShape({}, kNoChannelAxis, min.shape(), max.shape()).status());
    ranges.push_back({Codes::Of(dtype), *min.data<float>(), *max.data<float>()});
  }
  const QuantizedRange common = CommonRange(ranges);

  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  int64_t start = 0;
  for (int i = 0; i < count; ++i) {
    Tensor codes = context->input(1 + i);
    if (ranges[i].min != common.min || ranges[i].max != common.max) {
      TF_ASSIGN_OR_RETURN(const Tensor recoded, Recoded(context, codes, ranges[i], common));
      TF_ASSIGN_OR_RETURN(codes, ConvertedTo(context, recoded, dtype));
    }
    const int64_t size = codes.dim_size(axis);
    CopyToView(codes, output, StridedView(output->shape()).Slice(axis, start, size));
    start += size;
  }
  return common.Write(context);
}

constexpr DataType kByteCodeTypes[] = {DT_QUINT8, DT_QINT8};

REGISTER_KERNEL_BUILDER(Name("QuantizedBiasAdd")
                            .Device(DEVICE_CPU)
                            .TypeConstraint("T1", kByteCodeTypes)
                            .TypeConstraint("T2", kByteCodeTypes)
                            .TypeConstraint<qint32>("out_type"),
                        FunctionKernel<QuantizedBiasAdd>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedConcat").Device(DEVICE_CPU).TypeConstraint("T", {DT_QUINT8, DT_QINT32}),
    FunctionKernel<QuantizedConcat>);

}  // namespace
}  // namespace graphrun
