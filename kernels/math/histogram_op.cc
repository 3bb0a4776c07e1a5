// Counts values in bins of equal width. Those outside the range count in the outermost bins.
#include <cmath>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/math/reduction_shapes.h"

namespace graphrun {
namespace {

Status CountInBins(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      HistogramShape(context->input(1).shape(), context->input(2)));
  TF_ASSIGN_OR_RETURN(const Tensor values, ConvertedTo(context, context->input(0), DT_DOUBLE));
  TF_ASSIGN_OR_RETURN(const Tensor range, ConvertedTo(context, context->input(1), DT_DOUBLE));
  const double low = range.data<double>()[0];
  const double high = range.data<double>()[1];
  if (!(low < high)) {
    return errors::InvalidArgument("value_range must increase, found [", low, ", ", high, "]");
  }
  const auto bins = static_cast<double>(shape[0]);
  const double width = (high - low) / bins;
  Tensor counts;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT64, shape.ToTensorShape(), &counts));
  const absl::Span<int64> totals = counts.values<int64>();
  std::ranges::fill(totals, 0);
  for (const double value : values.values<double>()) {
    if (std::isnan(value)) return errors::InvalidArgument("values must not hold NaN");
    const double bin = value <= low ? 0 : (value - low) / width;
    ++totals[static_cast<int64_t>(bin < bins - 1 ? bin : bins - 1)];
  }
  return SetConvertedOutput(context, 0, counts);
}

REGISTER_CPU_FUNCTION(CountInBins, "HistogramFixedWidth");

}  // namespace
}  // namespace graphrun
