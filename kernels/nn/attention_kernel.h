// What the CPU and GPU kernels of _Attention share.
#ifndef GRAPHRUN_KERNELS_NN_ATTENTION_KERNEL_H_
#define GRAPHRUN_KERNELS_NN_ATTENTION_KERNEL_H_

#include "kernels/cpu/attention.h"
#include "kernels/cpu/contraction_layout.h"
#include "kernels/fused_kernel.h"

namespace graphrun {

inline int64_t RowsOfLastMatrix(const TensorShape& shape) {
  return shape.dims() < 2 ? 1 : shape.dim_size(shape.dims() - 2);
}

class AttentionKernel : public FusedKernel {
 protected:
  explicit AttentionKernel(OpKernelConstruction* context);

  const ContractionLayout& scoring() const { return scoring_; }
  const ContractionLayout& weighing() const { return weighing_; }
  bool is_reduced() const;

  // Sets the steps of `attention`, and gives the shape that they leave the scores in. None if their
  // operands do not fit.
  std::optional<TensorShape> TakeSteps(const OpKernelContext& context, TensorShape scores,
                                       Attention* attention) const;

 private:
  DimsView Labels(const char* name) const { return node().attrs.at(name).ints(); }

  ContractionLayout scoring_;
  ContractionLayout weighing_;
  std::vector<ScoreStep> steps_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_ATTENTION_KERNEL_H_
