// The softmax of a row on the GPU.
#ifndef GRAPHRUN_KERNELS_GPU_NORMALIZER_H_
#define GRAPHRUN_KERNELS_GPU_NORMALIZER_H_

#include <cmath>

#include "kernels/formulas/reduction.h"
#include "kernels/gpu/launch.h"

namespace graphrun::gpu {

// What turns the logits of one row into probabilities. All lanes of the row construct it together.
template <typename T>
class Normalizer {
 public:
  GRAPHRUN_ON_GPU Normalizer(const T* logits, int64_t count, Lanes lanes) {
    for (int64_t i = lanes.first(); i < count; i += lanes.count()) {
      largest_ = formula::Max()(largest_, logits[i]);
    }
    largest_ = lanes.Fold(formula::Max(), largest_);
    for (int64_t i = lanes.first(); i < count; i += lanes.count()) {
      sum_ += std::exp(logits[i] - largest_);
    }
    sum_ = lanes.Fold(formula::Sum(), sum_);
    log_sum_ = std::log(sum_);
  }

  GRAPHRUN_ON_GPU T Probability(T logit) const { return std::exp(logit - largest_) / sum_; }
  GRAPHRUN_ON_GPU T LogProbability(T logit) const { return logit - largest_ - log_sum_; }

 private:
  T largest_ = formula::Max::Identity<T>();
  T sum_ = 0;
  T log_sum_;
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_NORMALIZER_H_
