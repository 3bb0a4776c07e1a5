#include "kernels/cpu/strided_product.h"

#include "kernels/cpu/matrix_product.h"
#include "kernels/cpu/matrix_views.h"
#include "kernels/cpu/packed_product.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

using ProductAxis = StridedProduct::Axis;

bool IsConsecutive(const ProductAxis& axis, int64_t ProductAxis::*step) {
  return axis.size == 1 || axis.*step == 1;
}

// The transpose of c is the product of those of b and a.
void TransposeProduct(StridedProduct* product) {
  std::swap(product->a, product->b);
  std::swap(product->rows, product->columns);
  for (ProductAxis* axis : {&product->rows, &product->depth, &product->columns}) {
    std::swap(axis->a_step, axis->b_step);
  }
  for (ProductAxis& axis : product->batch) std::swap(axis.a_step, axis.b_step);
}

struct MatricesOfProduct {
  MatricesOfProduct(const StridedProduct& product, int64_t index)
      : a(product.a), b(product.b), c(product.c) {
    for (const ProductAxis& axis : product.batch) {
      a += index % axis.size * axis.a_step;
      b += index % axis.size * axis.b_step;
      c += index % axis.size * axis.c_step;
      index /= axis.size;
    }
  }

  const float* a;
  const float* b;
  float* c;
};

onednn::GemmOperand GemmOperandOf(const float* data, const ProductAxis& down,
                                  const ProductAxis& across, int64_t ProductAxis::*step) {
  if (IsConsecutive(across, step)) return {data, std::max(down.*step, across.size), false};
  return {data, std::max(across.*step, down.size), true};
}

FactorView FactorOf(const StridedProduct& product, const float* b) {
  return {b, product.depth.size, product.columns.size, product.depth.b_step,
          product.columns.b_step};
}

// graphrun's own loops have less overhead than oneDNN's. They take a few rows with a b as it lies,
// and more rows with a b that fits in the cache, which is soon packed.
bool SuitsOwnLoops(const StridedProduct& product) {
  constexpr int64_t kMaxPackedFloats = 1 << 15;
  const FactorView b = FactorOf(product, product.b);
  // MultiplyFloatMatrices has loops for tiny products and for a single column.
  constexpr int64_t kTinyProducts = 1024;
  if (b.columns == 1 || product.rows.size * b.depth * b.columns <= kTinyProducts) return false;
  const bool reads_in_long_runs = b.column_step != 1 || b.columns <= 256;
  return IsConsecutive(product.depth, &ProductAxis::a_step) &&
         (b.PackedFloats() <= kMaxPackedFloats ||
          (!b.WantsPacking(product.rows.size) && reads_in_long_runs));
}

// `panels` is null if b does not want packing.
void MultiplyWithOwnLoops(const StridedProduct& product, const MatricesOfProduct& matrices,
                          float* panels) {
  const FactorView b = FactorOf(product, matrices.b);
  if (panels != nullptr) b.Pack(panels);
  b.Multiply(product.rows.size, {matrices.a, product.rows.a_step}, panels,
             {matrices.c, product.rows.c_step});
}

}  // namespace

bool StridedProduct::IsSupported() const {
  return (IsConsecutive(rows, &Axis::a_step) || IsConsecutive(depth, &Axis::a_step)) &&
         (IsConsecutive(depth, &Axis::b_step) || IsConsecutive(columns, &Axis::b_step)) &&
         (IsConsecutive(rows, &Axis::c_step) || IsConsecutive(columns, &Axis::c_step));
}

Status MultiplyStrided(StridedProduct product, BufferPool* scratch) {
  if (!IsConsecutive(product.columns, &ProductAxis::c_step)) TransposeProduct(&product);
  const MatMulShape shape = {
      .rows = product.rows.size, .depth = product.depth.size, .columns = product.columns.size};
  int64_t count = 1;
  for (const ProductAxis& axis : product.batch) count *= axis.size;
  const int workers = WorkersFor(static_cast<double>(count) * ProductCycles(shape));

  const auto multiply = [&](int64_t index) {
    const MatricesOfProduct matrices(product, index);
    MultiplyFloatMatrices(
        shape, GemmOperandOf(matrices.a, product.rows, product.depth, &ProductAxis::a_step),
        GemmOperandOf(matrices.b, product.depth, product.columns, &ProductAxis::b_step), matrices.c,
        std::max(product.rows.c_step, shape.columns));
  };
  // Too few products to go round are each shared among the threads instead.
  if (count < workers) {
    for (int64_t index = 0; index < count; ++index) multiply(index);
    return OkStatus();
  }
  const bool uses_own_loops = SuitsOwnLoops(product);
  Tensor panels;
  if (const FactorView b = FactorOf(product, product.b);
      uses_own_loops && b.WantsPacking(shape.rows)) {
    TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_FLOAT, {workers, b.PackedFloats()}, &panels));
  }
  const int64_t tasks = workers == 1 ? 1 : std::min(count, kTasksPerWorker * workers);
  RunTasks(tasks, workers, [&](int64_t task, int worker) {
    const Interval indices = PieceOf(count, tasks, task);
    float* const own_panels =
        panels.IsInitialized() ? panels.data<float>() + worker * panels.dim_size(1) : nullptr;
    for (int64_t index = indices.begin; index < indices.end; ++index) {
      uses_own_loops ? MultiplyWithOwnLoops(product, {product, index}, own_panels)
                     : multiply(index);
    }
  });
  return OkStatus();
}

}  // namespace graphrun
