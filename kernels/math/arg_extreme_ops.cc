// The CPU kernels of ArgMax and ArgMin. Of equal extremes the first wins. As in TensorFlow, the
// search starts from the worst finite value at index 0, so NaN never wins, nor the infinity beyond.
#include <algorithm>
#include <limits>

#include "kernels/cpu/convert.h"
#include "kernels/formulas/binary.h"
#include "kernels/via_float.h"
#include "ops/math/reduction_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

using SearchableTypes = JoinTypes<RealTypes, TypeList<bool>>;

// The most columns that are searched side by side.
constexpr int64_t kTile = 128;

// For each of `columns` columns, finds the best of `rows` elements that lie `stride` apart.
template <typename IsBetter, typename T>
void Search(const void* input, int64_t rows, int64_t columns, int64_t stride, int64_t* out) {
  using Limits = std::numeric_limits<T>;
  constexpr T kWorst =
      std::is_same_v<IsBetter, formula::Greater> ? Limits::lowest() : Limits::max();
  const T* const in = static_cast<const T*>(input);
  if (columns == 1) {
    T best = kWorst;
    *out = 0;
    for (int64_t row = 0; row < rows; ++row) {
      if (!IsBetter()(in[row * stride], best)) continue;
      best = in[row * stride];
      *out = row;
    }
    return;
  }
  T best[kTile];
  std::fill_n(best, columns, kWorst);
  std::fill_n(out, columns, 0);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < columns; ++i) {
      if (!IsBetter()(in[row * stride + i], best[i])) continue;
      best[i] = in[row * stride + i];
      out[i] = row;
    }
  }
}

template <typename IsBetter>
class ArgExtremeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const Tensor& dimension = context->input(1);
    OP_REQUIRES(context, dimension.dims() == 0,
                errors::InvalidArgument("dimension must be a scalar, but is ", dimension));
    OP_REQUIRES_VALUE(const int axis, context,
                      SearchedAxis(input.shape().dim_sizes(), IntegerValues(dimension)[0]));
    TensorShape shape = input.shape();
    shape.RemoveDim(axis);
    Tensor* output = nullptr;
    Tensor indices;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape, &output));
    if (output->NumElements() == 0) return;
    OP_REQUIRES_OK(context, context->allocate_temp(DT_INT64, shape, &indices));
    SearchAxis(input, axis, indices.data<int64>());
    ConvertElements(indices, output);
  }

 private:
  static void SearchAxis(const Tensor& input, int axis, int64_t* indices) {
    const auto search = DispatchType<SearchableTypes>(
        input.dtype(), []<typename T>() { return &Search<IsBetter, T>; });
    const int64_t bytes = DataTypeSize(input.dtype());
    const int64_t length = input.dim_size(axis);
    const int64_t inner = TensorShape(input.shape().dim_sizes().subspan(axis + 1)).num_elements();
    const int64_t outer = input.NumElements() / (length * inner);
    const int64_t tiles = (inner + kTile - 1) / kTile;
    const double cycles = 2.0 * length * std::min(inner, kTile);
    ParallelFor(outer * tiles, cycles, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t matrix = task / tiles;
        const int64_t column = task % tiles * kTile;
        const int64_t first = matrix * length * inner + column;
        search(static_cast<const std::byte*>(input.data()) + first * bytes, length,
               std::min(kTile, inner - column), inner, indices + matrix * inner + column);
      }
    });
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("ArgMax", SearchableTypes, ArgExtremeOp<formula::Greater>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("ArgMin", SearchableTypes, ArgExtremeOp<formula::Less>);

}  // namespace
}  // namespace graphrun
