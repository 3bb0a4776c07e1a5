// What the CPU and GPU kernels of the random ops share.
#ifndef GRAPHRUN_KERNELS_RANDOM_RANDOM_OP_H_
#define GRAPHRUN_KERNELS_RANDOM_RANDOM_OP_H_

#include "kernels/outputs.h"
#include "kernels/random/random_source.h"
#include "kernels/scalars.h"
#include "ops/random/random_shapes.h"

namespace graphrun {

// How far a run moves its node's stream on, for each number that it makes.
inline constexpr uint64_t kBlocksPerNumber = 256;

class RandomOp : public OpKernel {
 public:
  explicit RandomOp(OpKernelConstruction* context) : OpKernel(context), source_(context) {}

 protected:
  StatusOr<Philox> StreamFor(OpKernelContext* context, uint64_t numbers) const {
    return source_.Take(context, numbers * kBlocksPerNumber);
  }

  const RandomSource source_;
};

// The base of the ops whose input `shape` spells that of their output.
class ShapedRandomOp : public RandomOp {
 public:
  explicit ShapedRandomOp(OpKernelConstruction* context) : RandomOp(context) {
    OP_REQUIRES_VALUE(const ArgRange range, context, node().InputRange("shape"));
    shape_input_ = range.begin;
  }

 protected:
  StatusOr<Tensor*> NewSamples(OpKernelContext* context) const {
    const Tensor& sizes = context->input(shape_input_);
    // Only the stateful ops are old enough to have been given a scalar.
    if (!node().registration->def.is_stateful)
      TF_RETURN_IF_ERROR(SymbolicShape(sizes.shape()).Expect("shape", {kUnknownDim}));
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape, RandomOutputShape(sizes));
    return NewOutput(context, 0, shape);
  }

 private:
  int shape_input_ = 0;
};

template <void (*kFill)(Philox, Tensor*)>
class DistributionOp final : public ShapedRandomOp {
 public:
  using ShapedRandomOp::ShapedRandomOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(Tensor * output, context, NewSamples(context));
    OP_REQUIRES_VALUE(const Philox stream, context, StreamFor(context, output->NumElements()));
    kFill(stream, output);
  }
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_RANDOM_RANDOM_OP_H_
