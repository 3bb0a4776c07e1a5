// The kernel of Einsum, for any device.
#ifndef GRAPHRUN_KERNELS_LINALG_EINSUM_OP_H_
#define GRAPHRUN_KERNELS_LINALG_EINSUM_OP_H_

#include "kernels/cpu/row_sums.h"
#include "ops/linalg/einsum_shapes.h"
#include "ops/linalg/matmul_shapes.h"

namespace graphrun {

// The two steps that compute. The rest only moves elements.
struct EinsumEngine {
  decltype(&SumRowsOfView) sum_rows;

  // `c` is [products, rows, columns], and `a` and `b` hold as many matrices. None is empty.
  Status (*multiply)(OpKernelContext* context, const MatMulAttrs& attrs, const MatMulShape& shape,
                     const Tensor& a, const Tensor& b, Tensor* c);
};

class EinsumKernel : public OpKernel {
 public:
  EinsumKernel(OpKernelConstruction* context, EinsumEngine engine);

  void Compute(OpKernelContext* context) override;

 private:
  EinsumEngine engine_;
  EinsumEquation equation_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_LINALG_EINSUM_OP_H_
