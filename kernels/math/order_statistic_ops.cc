// NthElement and InTopK, which rank the elements of each row without sorting them.
#include <algorithm>
#include <cmath>

#include "kernels/function_kernel.h"
#include "kernels/math/sort_key.h"
#include "kernels/scalars.h"
#include "kernels/via_float.h"
#include "ops/math/reduction_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

Status NthElement(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  const IndexOperand n = context->input(1);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, NthElementShape(input.shape(), n));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  const int64_t length = input.dim_size(input.dims() - 1);
  const int64_t rank = AttrOf(*context, "reverse").b() ? length - 1 - n[0] : n[0];
  const auto select = [&](int64_t begin, int64_t end) {
    std::vector<std::pair<int64_t, int64_t>> keyed_positions(length);
    for (int64_t row = begin; row < end; ++row) {
      DispatchType<RealTypes>(input.dtype(), [&]<typename T>() {
        const T* const values = input.data<T>() + row * length;
        for (int64_t i = 0; i < length; ++i) keyed_positions[i] = {SortKey(values[i]), i};
      });
      std::ranges::nth_element(keyed_positions, keyed_positions.begin() + rank);
      CopyRun(input, row * length + keyed_positions[rank].second, output, row);
    }
  };
  ParallelFor(output->NumElements(), 20 * static_cast<double>(length), select);
  return OkStatus();
}

bool IsInTop(absl::Span<const float> scores, float score, int64_t k) {
  constexpr size_t kBlock = 256;
  int64_t higher = 0;
  for (size_t start = 0; start < scores.size() && higher < k; start += kBlock) {
    int above = 0;
    int not_finite = 0;
    const absl::Span<const float> block = scores.subspan(start, kBlock);
#pragma omp simd reduction(+ : above, not_finite)
    for (size_t i = 0; i < block.size(); ++i) {
      above += block[i] > score;
      not_finite += !std::isfinite(block[i]);
    }
    if (not_finite > 0) return false;
    higher += above;
  }
  return higher < k;
}

// All classes that tie for place k are in. A row that is not finite has none in, and neither is a
// target that is no class.
Status InTopK(OpKernelContext* context) {
  const Tensor& predictions = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      InTopKShape(predictions.shape(), context->input(1).shape()));
  TF_ASSIGN_OR_RETURN(const int64_t k, context->num_inputs() > 2
                                           ? ScalarInput<int64>(context, 2, "k")
                                           : AttrOf(*context, "k").i());
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  const Dims targets = IntegerValues(context->input(1));
  const int64_t classes = predictions.dim_size(1);
  for (int64_t i = 0; i < shape[0]; ++i) {
    const auto row = predictions.values<float>().subspan(i * classes, classes);
    const int64_t target = targets[i];
    output->data<bool>()[i] = target >= 0 && target < classes && IsInTop(row, row[target], k);
  }
  return OkStatus();
}

REGISTER_CPU_KERNEL_WITH_FLOAT16("NthElement", RealTypes, FunctionKernel<NthElement>);
REGISTER_CPU_FUNCTION(InTopK, "InTopK", "InTopKV2");

}  // namespace
}  // namespace graphrun
