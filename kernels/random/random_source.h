// Where a random op gets its stream: from its node's state, a variable, a seed, or a key and a
// counter.
#ifndef GRAPHRUN_KERNELS_RANDOM_RANDOM_SOURCE_H_
#define GRAPHRUN_KERNELS_RANDOM_RANDOM_SOURCE_H_

#include <memory>

#include "kernels/random/philox.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

inline constexpr int32 kPhiloxAlgorithm = 1;

// Where the stream of a stateful op starts. Two zeros mean that it is not seeded.
Philox FirstPosition(uint64_t seed, uint64_t seed2);

// The stream that a stateless op's seed, two integers, stands for.
StatusOr<Philox> StreamOfSeed(const Tensor& seed);

// Thread-safe.
class RandomSource {
 public:
  explicit RandomSource(OpKernelConstruction* context);

  // The stream for this call. That of a stateful op then moves on by `blocks`.
  StatusOr<Philox> Take(OpKernelContext* context, uint64_t blocks) const;

 private:
  struct State;

  std::shared_ptr<State> state_;  // Null unless the node has a stream of its own.
  bool uses_variable_ = false;
  int seed_input_ = -1;
};

// A kernel that is no more than a function of its context and its source.
template <Status (*kCompute)(OpKernelContext*, const RandomSource&)>
class RandomKernel final : public OpKernel {
 public:
  explicit RandomKernel(OpKernelConstruction* context) : OpKernel(context), source_(context) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, kCompute(context, source_));
  }

 private:
  const RandomSource source_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_RANDOM_RANDOM_SOURCE_H_
