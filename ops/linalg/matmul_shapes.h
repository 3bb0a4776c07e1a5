// The shape arithmetic of matrix products. Sizes may be kUnknownDim.
#ifndef GRAPHRUN_OPS_LINALG_MATMUL_SHAPES_H_
#define GRAPHRUN_OPS_LINALG_MATMUL_SHAPES_H_

#include "runtime/registry/node_info.h"

namespace graphrun {

struct MatMulAttrs {
  // What the dimensions before the last two may be.
  enum class Batches { kNone, kEqual, kBroadcast };

  // For MatMul, SparseMatMul and the versions of BatchMatMul.
  static MatMulAttrs Parse(const NodeInfo& node);

  Batches batches = Batches::kNone;
  bool transpose_a = false;
  bool transpose_b = false;
  bool conjugate = false;  // Transposing a complex operand also conjugates it.
};

// [batch..., rows, depth] times [batch..., depth, columns], after any transposes.
struct MatMulShape {
  Dims OutputDims() const;

  Dims batch;
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t columns = 0;
};

StatusOr<MatMulShape> ProductShape(const MatMulAttrs& attrs, DimsView a, DimsView b);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_LINALG_MATMUL_SHAPES_H_
