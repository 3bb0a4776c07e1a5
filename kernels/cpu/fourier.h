// The discrete Fourier transform, in O(n log n) for every length.
#ifndef GRAPHRUN_KERNELS_CPU_FOURIER_H_
#define GRAPHRUN_KERNELS_CPU_FOURIER_H_

#include <memory>

#include "runtime/core/data_type.h"

namespace graphrun {

// It holds scratch memory, so each thread needs its own.
class FourierTransform {
 public:
  static constexpr int64_t kMaxLength = int64_t{1} << 28;

  // `length` is in [1, kMaxLength]. Throws if the scratch memory would be above the limit.
  explicit FourierTransform(int64_t length);
  ~FourierTransform();

  // Each transforms `length` values in place. The inverse divides by the length.
  void Forward(complex128* values);
  void Inverse(complex128* values);

  // A rough cost of either.
  static double Cycles(int64_t length);

 private:
  class Plan;

  int64_t length_;
  std::unique_ptr<Plan> plan_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FOURIER_H_
