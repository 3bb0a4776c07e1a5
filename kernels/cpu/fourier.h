// Discrete Fourier transforms along one axis of an array, in O(n log n) for every length.
#ifndef GRAPHRUN_KERNELS_CPU_FOURIER_H_
#define GRAPHRUN_KERNELS_CPU_FOURIER_H_

#include <cstdint>

namespace graphrun {

// From an array of [outer, input_size, inner] to one of [outer, output_size(), inner]. Lines of the
// input are cut, or padded with zeros, to what the transform reads.
struct FourierLines {
  static constexpr int64_t kMaxLength = int64_t{1} << 28;

  // The spectrum of a real signal is kept up to its middle.
  int64_t spectrum_size() const { return is_real ? length / 2 + 1 : length; }
  int64_t output_size() const { return is_inverse ? length : spectrum_size(); }

  int64_t length = 1;       // In [1, kMaxLength].
  bool is_inverse = false;  // It divides by the length.
  bool is_real = false;     // Of the signal. The spectrum is always complex.
  int64_t outer = 1;
  int64_t input_size = 1;
  int64_t inner = 1;
};

// `T` is float or double, and a complex number is two of them. The arrays do not overlap. It uses
// as many of ThreadCount() threads as pay, and throws if its scratch memory is above the limit.
template <typename T>
void TransformLines(const FourierLines& lines, const T* input, T* output);

// A rough cost of one line.
double FourierCycles(int64_t length);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FOURIER_H_
