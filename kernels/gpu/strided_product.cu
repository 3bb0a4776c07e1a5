#include "kernels/gpu/strided_product.h"

#include <algorithm>

#include "kernels/gpu/loop_nest.h"

namespace graphrun::gpu {
namespace {

// As the library sees a matrix whose first index has `size` and `step`, and its second the others.
Gemm::Operand OperandOf(int64_t size, int64_t step, int64_t second_size, int64_t second_step) {
  const bool is_transposed = size > 1 && step != 1;
  const int64_t leading = is_transposed ? std::max(step, second_size) : std::max(second_step, size);
  return {nullptr, is_transposed, LibraryInt(leading), 0};
}

}  // namespace

void MultiplyStrided(Backend& gpu, StridedProduct product, const Tensor& a, const Tensor& b,
                     Tensor* c, bool may_use_tf32) {
  const float* left = Elements<const float>(a);
  const float* right = Elements<const float>(b);
  StridedProduct::Axis rows = product.rows;
  StridedProduct::Axis depth = product.depth;
  StridedProduct::Axis columns = product.columns;
  auto& batch = product.batch;
  // The library's result must be consecutive along its first index, which is then our columns.
  if (columns.size > 1 && columns.c_step != 1) {
    std::swap(left, right);
    std::swap(rows, columns);
    for (StridedProduct::Axis* axis : {&rows, &depth, &columns})
      std::swap(axis->a_step, axis->b_step);
    for (StridedProduct::Axis& axis : batch) std::swap(axis.a_step, axis.b_step);
  }
  // One call takes the longest axis of the batch.
  LoopNest<3> nest;
  for (const StridedProduct::Axis& axis : batch)
    AddOuterLoop<3>({axis.size, {axis.a_step, axis.b_step, axis.c_step}}, &nest);
  if (nest.empty()) nest.emplace_back();
  std::swap(nest.front(), *std::ranges::max_element(nest, {}, &Loop<3>::count));

  Gemm gemm{.dtype = DT_FLOAT,
            .m = LibraryInt(columns.size),
            .n = LibraryInt(rows.size),
            .k = LibraryInt(depth.size),
            .count = LibraryInt(nest.front().count),
            .a = OperandOf(columns.size, columns.b_step, depth.size, depth.b_step),
            .b = OperandOf(depth.size, depth.a_step, rows.size, rows.a_step),
            .c_leading = LibraryInt(std::max(rows.c_step, columns.size)),
            .c_stride = nest.front().steps[2],
            .may_use_tf32 = may_use_tf32};
  gemm.a.stride = nest.front().steps[1];
  gemm.b.stride = nest.front().steps[0];
  ForEachOuterOffset<3>(nest, 1, [&](const Offsets<3>& at) {
    gemm.a.data = right + at[1];
    gemm.b.data = left + at[0];
    gemm.c = Elements<float>(*c) + at[2];
    OrThrow(gpu.Multiply(gemm));
  });
}

}  // namespace graphrun::gpu
