// IsotonicRegression along the last axis, by pooling adjacent violators. It computes in double.
#include <algorithm>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// While it works, the start of `fit` and of `segments` holds the sum and the length of each
// segment.
void FitFallingSequence(const double* row, int32 length, double* fit, int32* segments) {
  const auto mean = [&](int32 segment) { return fit[segment] / segments[segment]; };
  int32 last = -1;
  for (int32 i = 0; i < length; ++i) {
    fit[++last] = row[i];
    segments[last] = 1;
    for (; last > 0 && mean(last - 1) < mean(last); --last) {
      fit[last - 1] += fit[last];
      segments[last - 1] += segments[last];
    }
  }
  for (int32 end = length; last >= 0; --last) {
    const int32 begin = end - segments[last];
    std::fill(fit + begin, fit + end, mean(last));
    std::fill(segments + begin, segments + end, last);
    end = begin;
  }
}

Status IsotonicRegression(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Tensor input, ConvertedTo(context, context->input(0), DT_DOUBLE));
  const int64_t length = input.dims() == 0 ? 1 : input.shape().dim_sizes().back();
  if (length > std::numeric_limits<int32>::max()) {
    return errors::InvalidArgument("rows of ", length, " are too long for int32 segments");
  }
  Tensor fit;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, input.shape(), &fit));
  TF_ASSIGN_OR_RETURN(Tensor * segments, NewOutput(context, 1, input.shape()));
  const auto fit_rows = [&](int64_t begin, int64_t end) {
    for (int64_t start = begin * length; start < end * length; start += length) {
      FitFallingSequence(input.data<double>() + start, static_cast<int32>(length),
                         fit.data<double>() + start, segments->data<int32>() + start);
    }
  };
  if (length > 0) ParallelFor(input.NumElements() / length, 30.0 * length, fit_rows);
  return SetConvertedOutput(context, 0, fit);
}

REGISTER_CPU_FUNCTION(IsotonicRegression, "IsotonicRegression");

}  // namespace
}  // namespace graphrun
