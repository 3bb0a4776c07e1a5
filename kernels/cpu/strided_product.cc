#include "kernels/cpu/strided_product.h"

#include "kernels/cpu/direct_convolution.h"
#include "kernels/cpu/matrix_product.h"
#include "kernels/cpu/packed_product.h"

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

// A b that fits in the cache is soon packed, and then the product has less overhead than oneDNN's.
bool IsWorthPacking(const StridedProduct& product) {
  constexpr int64_t kAlwaysPackedFloats = 1 << 10;
  constexpr int64_t kMaxPackedFloats = 1 << 15;
  const int64_t floats = product.depth.size * PaddedToPanels(product.columns.size);
  return IsConsecutive(product.depth, &ProductAxis::a_step) &&
         floats <= (product.rows.size < packed::kTileRows ? kAlwaysPackedFloats : kMaxPackedFloats);
}

void PackAndMultiply(const StridedProduct& product, const MatricesOfProduct& matrices,
                     float* panels) {
  const int64_t depth = product.depth.size;
  const int64_t columns = product.columns.size;
  const int64_t panel = packed::PanelColumns();
  for (int64_t first = 0; first < columns; first += panel) {
    packed::PackRows({.data = matrices.b + first * product.columns.b_step,
                      .rows = depth,
                      .columns = std::min(panel, columns - first),
                      .row_step = product.depth.b_step,
                      .column_step = product.columns.b_step},
                     panels + first * depth);
  }
  const float* sources[packed::kMaxRows];
  float* results[packed::kMaxRows];
  const int64_t blocks = CeilDivide(product.rows.size, packed::kMaxRows);
  for (int64_t block = 0; block < blocks; ++block) {
    const Interval rows = PieceOf(product.rows.size, blocks, block, packed::kTileRows);
    for (int64_t r = 0; r < rows.size(); ++r) {
      sources[r] = matrices.a + (rows.begin + r) * product.rows.a_step;
      results[r] = matrices.c + (rows.begin + r) * product.rows.c_step;
    }
    const int64_t start = 0;
    packed::Multiply({.rows = rows.size(),
                      .columns = columns,
                      .sources = sources,
                      .segments = {&start, 1},
                      .segment_length = depth,
                      .panels = panels,
                      .panel_stride = panel * depth,
                      .results = results});
  }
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
  Tensor panels;
  if (IsWorthPacking(product)) {
    TF_RETURN_IF_ERROR(scratch->AllocateTemporary(
        DT_FLOAT, {workers, shape.depth * PaddedToPanels(shape.columns)}, &panels));
  }
  const int64_t tasks = workers == 1 ? 1 : std::min(count, kTasksPerWorker * workers);
  RunTasks(tasks, workers, [&](int64_t task, int worker) {
    const Interval indices = PieceOf(count, tasks, task);
    for (int64_t index = indices.begin; index < indices.end; ++index) {
      if (!panels.IsInitialized()) {
        multiply(index);
        continue;
      }
      PackAndMultiply(product, {product, index},
                      panels.data<float>() + worker * panels.dim_size(1));
    }
  });
  return OkStatus();
}

}  // namespace graphrun
