#include "kernels/cpu/matrix_product.h"

#include <vector>

#include "kernels/cpu/block_product.h"
#include "kernels/formulas/formula.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Each worker gets a block of the result, and reads the rows and columns that meet in it. So the
// blocks are as nearly square as they can be.
template <typename T>
void MultiplyInBlocks(const MatMulShape& shape, Factor<T> a, Factor<T> b, T* c,
                      int64_t c_row_stride) {
  constexpr int64_t kColumnUnit = 16;  // A cache line of floats.
  const int workers = WorkersFor(ProductCycles(shape));
  if (workers == 1) {
    return BlockProduct<T>{shape.rows, shape.depth, shape.columns, a, b, c, c_row_stride}.Run();
  }
  const auto largest_block = [&](int down) {
    const int64_t rows = PieceOf(shape.rows, down, 0).size();
    const int64_t columns = PieceOf(shape.columns, workers / down, 0, kColumnUnit).size();
    constexpr int64_t kProductsPerRead = 16;
    return rows * columns + kProductsPerRead * (rows + columns);
  };
  int down = 1;
  for (int candidate = 2; candidate <= workers; ++candidate) {
    if (largest_block(candidate) <= largest_block(down)) down = candidate;
  }
  const int across = workers / down;
  RunTasks(int64_t{down} * across, workers, [&](int64_t block, int /*worker*/) {
    const Interval rows = PieceOf(shape.rows, down, block / across);
    const Interval columns = PieceOf(shape.columns, across, block % across, kColumnUnit);
    if (rows.size() <= 0 || columns.size() <= 0) return;
    BlockProduct<T>{rows.size(),
                    shape.depth,
                    columns.size(),
                    {a.At(rows.begin, 0), a.row_stride, a.is_transposed},
                    {b.At(0, columns.begin), b.row_stride, b.is_transposed},
                    c + rows.begin * c_row_stride + columns.begin,
                    c_row_stride}
        .Run();
  });
}

// A dense operand of [rows, columns]. If it must be conjugated, that happens in `storage`.
template <typename T>
Factor<T> FactorOf(const void* data, int64_t rows, int64_t columns, bool is_transposed,
                   bool conjugates, std::vector<T>* storage) {
  Factor<T> factor = {static_cast<const T*>(data), is_transposed ? rows : columns, is_transposed};
  if constexpr (formula::kIsComplex<T>) {
    if (is_transposed && conjugates) {
      storage->assign(factor.data, factor.data + rows * columns);
      for (T& value : *storage) value = std::conj(value);
      factor.data = storage->data();
    }
  }
  return factor;
}

// Products that wrap around have the same bits with a sign as without.
DataType WithoutSign(DataType dtype) {
  if (dtype == DT_INT16) return DT_UINT16;
  if (dtype == DT_INT32) return DT_UINT32;
  return dtype == DT_INT64 ? DT_UINT64 : dtype;
}

}  // namespace

void MultiplyFloatMatrices(const MatMulShape& shape, onednn::GemmOperand a, onednn::GemmOperand b,
                           float* c, int64_t c_row_stride) {
  MultiplyInBlocks<float>(shape, {a.data, a.row_stride, a.is_transposed},
                          {b.data, b.row_stride, b.is_transposed}, c, c_row_stride);
}

void MultiplyMatrices(DataType dtype, const MatMulAttrs& attrs, const MatMulShape& shape,
                      const void* a, const void* b, void* c) {
  DispatchType<JoinTypes<InexactTypes, UnsignedTypes>>(WithoutSign(dtype), [&]<typename T>() {
    std::vector<T> a_storage;
    std::vector<T> b_storage;
    MultiplyInBlocks(
        shape, FactorOf(a, shape.rows, shape.depth, attrs.transpose_a, attrs.conjugate, &a_storage),
        FactorOf(b, shape.depth, shape.columns, attrs.transpose_b, attrs.conjugate, &b_storage),
        static_cast<T*>(c), shape.columns);
  });
}

double ProductCycles(const MatMulShape& shape) {
  constexpr double kProductsPerCycle = 8;
  return static_cast<double>(shape.rows) * static_cast<double>(shape.depth * shape.columns) /
         kProductsPerCycle;
}

}  // namespace graphrun
