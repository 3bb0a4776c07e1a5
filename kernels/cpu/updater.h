// Combining elements with those that a tensor already has, in place and for any dtype.
#ifndef GRAPHRUN_KERNELS_CPU_UPDATER_H_
#define GRAPHRUN_KERNELS_CPU_UPDATER_H_

#include "runtime/core/tensor.h"

namespace graphrun {

enum class Update { kAssign, kAdd, kSub, kMul, kDiv, kMin, kMax };

// target = target OP source. Booleans add as `or`, and strings by concatenation. Both tensors have
// the dtype that it was made for, and they do not overlap unless they are the same.
class Updater {
 public:
  // UNIMPLEMENTED if the dtype has no such operation.
  static StatusOr<Updater> Make(Update update, DataType dtype);

  // For tensors with equally many elements.
  Status Apply(const Tensor& source, Tensor* target) const;

  // Updates run `runs[i]` of `target` with run i of `source`, or with all its elements if `source`
  // is a scalar. It skips negative entries and trusts the others. A run that is named several times
  // gets its updates in order, whatever the number of threads.
  Status Scatter(const Tensor& source, DimsView runs, int64_t run_length, Tensor* target) const;

 private:
  // With `repeats`, one element of `source` serves for all.
  using Loop = void (*)(DataType dtype, const void* source, bool repeats, void* target, int64_t n);

  Updater(Update update, Loop loop) : update_(update), loop_(loop) {}

  Status CheckSource(const Tensor& source) const;

  Update update_;
  Loop loop_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_UPDATER_H_
